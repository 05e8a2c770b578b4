//! What the built-in assembler and `llvm-mc` have in common.

use super::log::{Log, Stop};
use super::script::Statement;
use super::syntax::Parsed;

/// Turns the statements of a script into instructions. It is shown them in order, each with its
/// index, though it may not be shown every instruction.
pub(super) trait FrontEnd {
    /// Defines a label, and gives the name by which instructions refer to it.
    fn label(&mut self, index: usize, name: &str) -> String;

    /// Reads an instruction, a directive or an assignment.
    fn read(
        &mut self,
        index: usize,
        statement: Statement,
        log: &mut Log,
        output: &mut Vec<Encoded>,
    ) -> Result<(), Stop>;
}

pub(super) struct Encoded {
    pub parsed: Parsed,
    /// Empty unless encodings were asked for.
    pub encoding: Vec<u8>,
}
