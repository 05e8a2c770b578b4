use crate::isa::Instruction;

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
}
