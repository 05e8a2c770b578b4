//! A CPU pipeline simulator with the flags and reports of llvm-mca.

pub mod asm;
pub mod cli;
pub mod engine;
pub mod isa;
pub mod model;
pub mod report;

#[doc(hidden)]
pub mod pack;
mod target;

pub use target::Target;
