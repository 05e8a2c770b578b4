use serde::{Deserialize, Serialize};

use super::{Decision, Opcode, Register};
use crate::pack::{NameIndex, Table};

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

/// A set of subtarget features, by LLVM's bit numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Features([u64; 8]);

impl Features {
    #[doc(hidden)]
    pub fn has(&self, feature: u16) -> bool {
        self.0[usize::from(feature / 64)] >> (feature % 64) & 1 == 1
    }

    #[doc(hidden)]
    pub fn set(&mut self, feature: u16, enabled: bool) {
        let word = &mut self.0[usize::from(feature / 64)];
        *word = *word & !(1 << (feature % 64)) | u64::from(enabled) << (feature % 64);
    }
}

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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RegisterInfo {
    pub name: String,
    /// All of them, at any depth, in LLVM's order.
    pub sub_registers: Vec<Register>,
    /// All of them, at any depth, in LLVM's order.
    pub super_registers: Vec<Register>,
    pub is_constant: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RegisterClass {
    pub name: String,
    pub members: Vec<Register>,
}

/// The opcodes and registers of one architecture.
pub struct InstructionSet {
    opcodes: Table<OpcodeInfo>,
    registers: Table<RegisterInfo>,
    register_classes: Table<RegisterClass>,
    opcode_names: NameIndex,
    register_names: NameIndex,
}

impl InstructionSet {
    #[doc(hidden)]
    pub fn opcodes(&self) -> &Table<OpcodeInfo> {
        &self.opcodes
    }

    #[doc(hidden)]
    pub fn registers(&self) -> &Table<RegisterInfo> {
        &self.registers
    }

    #[doc(hidden)]
    pub fn register_classes(&self) -> &Table<RegisterClass> {
        &self.register_classes
    }

    #[doc(hidden)]
    pub fn opcode(&self, opcode: Opcode) -> &OpcodeInfo {
        &self.opcodes[opcode.0.into()]
    }

    #[doc(hidden)]
    pub fn register(&self, register: Register) -> &RegisterInfo {
        &self.registers[register.0.into()]
    }

    /// Finds an opcode by LLVM's name for it, such as `ADD64rr`.
    pub fn opcode_named(&self, name: &str) -> Option<Opcode> {
        self.opcode_names.get(name).map(|number| Opcode(number as u16))
    }

    /// Finds a register by LLVM's name for it, such as `RAX`.
    pub fn register_named(&self, name: &str) -> Option<Register> {
        self.register_names.get(name).map(|number| Register(number as u16))
    }
}
