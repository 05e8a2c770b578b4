use serde::{Deserialize, Serialize};

use super::{Decision, Register};

/// What an opcode reads and writes, whatever the CPU.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpcodeInfo {
    pub name: String,
    /// How many of the leading register operands are written.
    pub definitions: u8,
    pub operands: Vec<OperandInfo>,
    pub implicit_reads: Vec<Register>,
    pub implicit_writes: Vec<Register>,
    pub is_variadic: bool,
    pub variadic_operands_are_written: bool,
    pub has_optional_definition: bool,
    pub is_pseudo: bool,
    pub is_branch: bool,
    pub may_load: bool,
    pub may_store: bool,
    pub has_side_effects: bool,
    pub is_call: Decision<bool>,
    pub is_return: Decision<bool>,
    /// A bit per write, explicit ones first, that also zeroes the enclosing registers.
    pub clears_super_registers: Decision<u32>,
    /// From the target's post-processor, which `-disable-cb` turns off, as are the next two.
    pub is_load_barrier: bool,
    pub is_store_barrier: bool,
    /// The stack pointer, where a stack engine makes writing it free.
    pub dropped_write: Option<Register>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OperandInfo {
    pub register_class: Option<u16>,
    pub is_optional_definition: bool,
    /// Part of the condition under which the instruction runs.
    pub is_predicate: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RegisterInfo {
    pub name: String,
    /// As assembly spells it, by output variant.
    pub printed: Vec<String>,
    /// All of them, at any depth, in LLVM's order.
    pub sub_registers: Vec<Register>,
    /// All of them, at any depth, in LLVM's order.
    pub super_registers: Vec<Register>,
    pub is_constant: bool,
    /// A part that no instruction can name, such as the upper half of `eax`.
    pub is_artificial: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RegisterClass {
    pub name: String,
    pub members: Vec<Register>,
}
