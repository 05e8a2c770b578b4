//! A scheduling model: the machine, and how each opcode uses it.

mod class;
mod machine;
mod rules;

pub use class::{ReadAdvance, ResourceUse, SchedClass, WriteLatency};
pub use machine::{Machine, RegisterCost, RegisterFile, Resource, ResourceId};
#[doc(hidden)]
pub use rules::{Idiom, OpcodeRule};
pub use rules::{Model, Unmodelled};
