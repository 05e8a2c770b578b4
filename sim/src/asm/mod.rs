//! Assembly text to regions of instructions.

mod cursor;
mod diagnostic;
mod expr;
mod limits;
mod options;
mod region;
mod sampler;
mod source;
mod symbols;
mod syntax;

mod aarch64;
#[doc(hidden)]
pub mod forms;
mod riscv;
mod x86;

pub use diagnostic::{Diagnostic, Errors, Location, Severity};
pub use options::{Assembler, Options};
pub use region::{Line, Program, Region};
pub use sampler::{Sample, Sampler};
pub use source::read;

use crate::Target;
use crate::isa::Architecture;
use syntax::{Instruments, Style, Syntax};

/// Reads `text` as assembly for `target`. Messages call the input `name`.
///
/// # Errors
/// If a statement, a marker or an instrument is wrong, or there is no instruction.
pub fn assemble(
    _target: &Target,
    name: &str,
    _text: &str,
    _options: &Options,
) -> Result<Program, Errors> {
    Err(Errors::plain(format!("no assembler can read {name}")))
}

/// The built-in syntax of the target, if it has one.
fn native_syntax<'a>(target: &'a Target, style: &Style) -> Option<Box<dyn Syntax + 'a>> {
    match target.architecture() {
        Architecture::X86 => None,

        Architecture::AArch64 => None,

        Architecture::RiscV => None,

        _ => None,
    }
}

fn target_instruments(target: &Target) -> Option<Box<dyn Instruments + '_>> {
    match target.architecture() {
        Architecture::RiscV => None,
        _ => None,
    }
}
