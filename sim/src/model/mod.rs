//! A scheduling model: the machine, and how each opcode uses it.

mod builder;
mod class;
mod error;
mod machine;
mod rules;
mod validate;

pub use builder::{ClassId, ModelBuilder};
pub use class::{ReadAdvance, ResourceUse, SchedClass, WriteLatency};
pub use error::ModelError;
pub use machine::{Counter, Machine, RegisterCost, RegisterFile, Resource, ResourceId};
#[doc(hidden)]
pub use rules::{Idiom, OpcodeRule};
pub use rules::{Model, Unmodelled};
