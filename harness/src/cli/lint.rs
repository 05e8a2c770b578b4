//! `mcacheck lint`

use std::process::ExitCode;

use crate::authoring::lint::Lint;
use crate::authoring::{Selection, Side};
use crate::error::Result;
use crate::output::tables::Formats;

#[derive(clap::Args)]
pub(super) struct Options {
    /// A model file, a source tree or PATH@REVISION [default: the CPU's built-in model]
    #[arg(value_name = "MODEL")]
    model: Option<String>,
    /// The same as MODEL
    #[arg(long = "model", value_name = "MODEL", conflicts_with = "model")]
    named_model: Option<String>,
    /// Leave out these kinds of finding
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    allow: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    formats: Formats,
}

impl Options {
    pub fn run(self) -> Result<ExitCode> {
        let mut lint =
            Lint::of(&Side::open_model(self.model.or(self.named_model), &self.selection)?)?;
        lint.allow(&self.allow);
        self.formats.publish(&lint)?;
        Ok(ExitCode::from(u8::from(!lint.is_clean())))
    }
}
