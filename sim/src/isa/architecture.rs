use std::fmt;

/// A family of instruction sets that share opcodes, registers and models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Architecture {
    X86,
    AArch64,
    RiscV,
    Arm,
    PowerPc,
    SystemZ,
    Mips,
}

impl Architecture {
    pub const ALL: &[Self] = &[
        Self::X86,
        Self::AArch64,
        Self::RiscV,
        Self::Arm,
        Self::PowerPc,
        Self::SystemZ,
        Self::Mips,
    ];

    /// The name that model files use, such as `aarch64`.
    pub fn name(self) -> &'static str {
        match self {
            Self::X86 => "x86",
            Self::AArch64 => "aarch64",
            Self::RiscV => "riscv",
            Self::Arm => "arm",
            Self::PowerPc => "powerpc",
            Self::SystemZ => "systemz",
            Self::Mips => "mips",
        }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
