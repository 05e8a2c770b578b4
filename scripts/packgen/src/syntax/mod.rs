//! Learns how each native instruction set is written. See docs/syntax.md.

mod oracle;
mod riscv;
mod x86;

use anyhow::Result;
use mcasim::isa::Architecture;

use crate::output::Output;

pub fn generate(architecture: Architecture, output: Output) -> Result<()> {
    let pack = match architecture {
        Architecture::X86 => x86::learn()?,
        Architecture::RiscV => riscv::learn()?,
        _ => return Ok(()),
    };
    output.write(architecture, "syntax.pack", &pack)
}
