//! A CPU pipeline simulator with the flags and reports of llvm-mca.

pub mod asm;
pub mod cli;
pub mod engine;
pub mod isa;
pub mod model;
pub mod report;

#[doc(hidden)]
pub mod pack;
mod suggest;
mod target;

#[doc(hidden)]
pub use suggest::nearest;
pub use target::{Target, TargetError, Triple};
