use serde::{Deserialize, Serialize};

use super::{Features, Instruction, Operand, Register};

/// A value that may depend on an instruction's operands, as a tree of tests.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Decision<T> {
    Always(T),
    If { test: Test, then: Box<Decision<T>>, otherwise: Box<Decision<T>> },
}

/// A question about an instruction. It is false when the operand is missing or of another kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Test {
    RegisterIs { operand: u8, register: Register },
    SameRegister { first: u8, second: u8 },
    ImmediateIs { operand: u8, value: i64 },
    ImmediateAtMost { operand: u8, value: i64 },
    ImmediateBits { operand: u8, mask: i64, value: i64 },
    IsExpression { operand: u8 },
    OperandCount(u8),
    Feature(u16),
}

impl<T> Decision<T> {
    pub fn decide(&self, instruction: &Instruction, features: &Features) -> &T {
        let mut node = self;
        loop {
            match node {
                Self::Always(value) => return value,
                Self::If { test, then, otherwise } => {
                    node = if test.holds(instruction, features) { then } else { otherwise };
                }
            }
        }
    }
}

impl Test {
    pub fn holds(&self, instruction: &Instruction, features: &Features) -> bool {
        let register_at = |operand: u8| instruction.register(operand.into());
        let immediate_at = |operand: u8| instruction.immediate(operand.into());
        match *self {
            Self::RegisterIs { operand, register } => register_at(operand) == Some(register),
            Self::SameRegister { first, second } => {
                register_at(first).is_some() && register_at(first) == register_at(second)
            }
            Self::ImmediateIs { operand, value } => immediate_at(operand) == Some(value),
            Self::ImmediateAtMost { operand, value } => {
                immediate_at(operand).is_some_and(|found| found <= value)
            }
            Self::ImmediateBits { operand, mask, value } => {
                immediate_at(operand).is_some_and(|found| found & mask == value)
            }
            Self::IsExpression { operand } => {
                instruction.operands.get(usize::from(operand)) == Some(&Operand::Expression)
            }
            Self::OperandCount(count) => instruction.operands.len() == usize::from(count),
            Self::Feature(feature) => features.has(feature),
        }
    }
}
