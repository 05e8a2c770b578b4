//! Assembly text to regions of instructions.

mod region;
mod syntax;

mod aarch64;
#[doc(hidden)]
pub mod forms;
mod riscv;
mod x86;

pub use region::{Line, Region};
