use serde::{Deserialize, Serialize};

use super::{Machine, SchedClass};
use crate::isa::{Decision, Features, Instruction};
use crate::pack::Table;

/// A machine, and how each opcode of one instruction set uses it.
pub struct Model {
    machine: Machine,
    classes: Table<SchedClass>,
    /// By opcode.
    rules: Table<OpcodeRule>,
}

/// All that a model says about one opcode.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct OpcodeRule {
    /// An index into the model's classes.
    pub class: Decision<Result<u32, Unmodelled>>,
    pub idiom: Decision<Option<Idiom>>,
    pub is_eliminable_move: Decision<bool>,
}

/// An instruction whose result does not depend on some of its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Idiom {
    pub writes_zero: bool,
    /// A bit per read operand; 0 stands for every explicit one.
    pub independent_reads: u64,
}

/// Why a model has no class for an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Unmodelled {
    Unsupported,
    /// None of the class's variants applies to these operands.
    NoVariant,
}

impl Model {
    pub(crate) fn new(
        machine: Machine,
        classes: Table<SchedClass>,
        rules: Table<OpcodeRule>,
    ) -> Self {
        Self { machine, classes, rules }
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    pub(crate) fn class(&self, index: u32) -> &SchedClass {
        &self.classes[index as usize]
    }

    pub(crate) fn class_index(
        &self,
        instruction: &Instruction,
        features: &Features,
    ) -> Result<u32, Unmodelled> {
        let opcode = instruction.scheduled_as.unwrap_or(instruction.opcode);
        *self.rules[opcode.0.into()].class.decide(instruction, features)
    }

    pub(crate) fn idiom(&self, instruction: &Instruction, features: &Features) -> Option<Idiom> {
        *self.rules[instruction.opcode.0.into()].idiom.decide(instruction, features)
    }

    pub(crate) fn is_eliminable_move(
        &self,
        instruction: &Instruction,
        features: &Features,
    ) -> bool {
        *self.rules[instruction.opcode.0.into()].is_eliminable_move.decide(instruction, features)
    }
}
