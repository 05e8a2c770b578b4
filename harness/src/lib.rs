//! The differential testing harness of mcasim.
//!
//! The product is the `mcacheck` command. This library exists so that the command and the
//! project's tests share one runner, and it has no stable interface.

#![doc(hidden)]

pub mod case;
pub mod cli;
pub mod corpus;
pub mod error;
pub mod golden;
pub mod output;
pub mod results;
pub mod runner;
pub mod subject;
pub mod suite;

mod authoring;
mod compare;
mod figures;
mod files;
mod fuzz;
mod import;
mod interrupt;
mod process;
mod shard;
