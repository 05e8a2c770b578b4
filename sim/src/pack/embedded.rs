use super::Pack;
use crate::isa::Architecture;

/// The packs that every architecture has.
pub(crate) struct Embedded {
    pub(crate) isa: Pack,
    pub(crate) models: Pack,
}

macro_rules! embed {
    ($folder:literal) => {{
        static PACKS: Embedded = Embedded {
            isa: Pack::new(include_bytes!(concat!("../../packs/", $folder, "/isa.pack"))),
            models: Pack::new(include_bytes!(concat!("../../packs/", $folder, "/models.pack"))),
        };
        &PACKS
    }};
}

impl Embedded {
    pub(crate) fn of(architecture: Architecture) -> &'static Self {
        match architecture {
            Architecture::X86 => embed!("x86"),
            Architecture::AArch64 => embed!("aarch64"),
            Architecture::RiscV => embed!("riscv"),
            Architecture::Arm => embed!("arm"),
            Architecture::PowerPc => embed!("powerpc"),
            Architecture::SystemZ => embed!("systemz"),
            Architecture::Mips => embed!("mips"),
        }
    }
}
