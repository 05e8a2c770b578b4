//! A scheduling model: the machine, and how each opcode uses it.

mod builder;
mod class;
mod effects;
mod enclosing;
mod error;
mod file;
mod machine;
mod provenance;
mod rules;
mod source;
mod tablegen;
mod validate;

pub use builder::{ClassId, ModelBuilder};
pub use class::{ReadAdvance, ResourceUse, SchedClass, WriteLatency};
#[doc(hidden)]
pub use effects::Effects;
pub use error::ModelError;
pub(crate) use file::dump;
pub use machine::{Counter, Machine, RegisterCost, RegisterFile, Resource, ResourceId};
pub use provenance::{Finding, FindingKind, Location, Origin, Provenance};
#[doc(hidden)]
pub use rules::{Idiom, OpcodeRule};
pub use rules::{Model, Unmodelled};
pub(crate) use source::Loaded;
pub use source::ModelSource;
