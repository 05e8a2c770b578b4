//! What `-mtriple`, `-mcpu` and `-mattr` select.

use std::sync::Arc;

use crate::isa::{Architecture, Features, InstructionSet};
use crate::model::Model;

/// The object file format of a triple, which decides some of the assembly syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ObjectFormat {
    Elf,
    MachO,
    Coff,
}

/// A CPU: its instruction set, its features and its scheduling model. Cheap to clone.
#[derive(Clone)]
pub struct Target {
    architecture: Architecture,
    triple: String,
    object_format: ObjectFormat,
    pointer_bits: u8,
    cpu: String,
    attributes: String,
    features: Features,
    isa: &'static InstructionSet,
    model: Arc<Model>,
}

impl Target {
    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    pub fn triple(&self) -> &str {
        &self.triple
    }

    pub fn cpu(&self) -> &str {
        &self.cpu
    }

    pub fn isa(&self) -> &'static InstructionSet {
        self.isa
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn object_format(&self) -> ObjectFormat {
        self.object_format
    }

    pub(crate) fn pointer_bits(&self) -> u8 {
        self.pointer_bits
    }

    /// The `-mattr` list as given.
    pub(crate) fn attributes(&self) -> &str {
        &self.attributes
    }

    pub(crate) fn features(&self) -> &Features {
        &self.features
    }
}
