use super::diagnostic::{Diagnostic, Severity};
use super::source::{Place, Sources};
use crate::isa::Instruction;

/// An assembled input.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Program {
    /// In the order they begin. Some may be empty, but not all.
    pub regions: Vec<Region>,
    /// Warnings, and the errors of statements that were skipped.
    pub diagnostics: Vec<Diagnostic>,
    pub(super) sources: Sources,
}

impl Program {
    /// A message that points at one of this program's instructions.
    pub fn diagnostic(
        &self,
        severity: Severity,
        message: impl Into<String>,
        line: &Line,
    ) -> Diagnostic {
        Diagnostic::new(severity, message, self.sources.locate(line.place))
    }
}

/// A run of instructions that is simulated as the body of a loop.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Region {
    pub name: String,
    pub instructions: Vec<Instruction>,
    /// One for each instruction.
    pub lines: Vec<Line>,
}

/// How an instruction is shown, and where it came from.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Line {
    /// As LLVM prints it, without the leading white space.
    pub text: String,
    /// Empty unless encodings were asked for.
    pub encoding: Vec<u8>,
    pub(super) place: Place,
}
