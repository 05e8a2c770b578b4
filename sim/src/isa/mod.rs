//! Registers, opcodes, and an instruction with its operands, all numbered as LLVM 22 numbers them.

mod decision;
mod instruction;
mod instruction_set;

#[doc(hidden)]
pub use decision::{Decision, Test};
pub use instruction::{Instruction, Opcode, Operand, Register};
pub use instruction_set::{Architecture, Features, InstructionSet};
#[doc(hidden)]
pub use instruction_set::{OpcodeInfo, OperandInfo, RegisterClass, RegisterInfo};
