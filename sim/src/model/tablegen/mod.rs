//! Models from TableGen: an LLVM source tree, or a stand-alone `.td` file.
//!
//! `input` finds the files and `processor` the model. `bindings` gives each instruction its list of
//! writes and reads, `operands` follows those through aliases, sequences and variants, and `classes`
//! adds up what they cost. `condition` turns whatever depends on operands into decision trees.

mod bindings;
mod classes;
mod condition;
mod findings;
mod helpers;
mod idioms;
mod input;
mod instructions;
mod machine;
mod operands;
mod pattern;
mod predicate;
mod processor;
mod renames;
mod rules;
mod scope;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use input::Input;
pub(super) use input::is_tablegen;
use mcasim_tablegen::Error;
use processor::Processor;

use super::Loaded;
use crate::target::Triple;

type Result<T, E = Error> = std::result::Result<T, E>;

/// Without a `cpu` it is the only one that a stand-alone file has, or else the host's.
pub(super) fn load(
    path: &Path,
    include_folders: &[PathBuf],
    triple: &Triple,
    cpu: Option<&str>,
) -> Result<Loaded> {
    let input = Input::find(path, include_folders, triple.architecture())?;
    input.read(|records| rules::build(&input, &Processor::choose(records, &input, cpu)?))
}

/// Each model that a CPU of the source has, with one such CPU.
pub(super) fn load_each(path: &Path, triple: &Triple) -> Result<Vec<Loaded>> {
    let input = Input::find(path, &[], triple.architecture())?;
    input.read(|records| {
        let processors = Processor::one_per_model(records)?;
        processors.iter().map(|processor| rules::build(&input, processor)).collect()
    })
}
