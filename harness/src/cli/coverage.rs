//! `mcacheck coverage`

use std::path::PathBuf;
use std::process::ExitCode;

use crate::authoring::coverage::Coverage;
use crate::authoring::{Selection, Side, Workload};
use crate::error::Result;
use crate::output::tables::Formats;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Cases, or a corpus of assembly or BHive rows
    #[arg(value_name = "PATH", default_value = "cases")]
    paths: Vec<PathBuf>,
    /// A model file, a source tree or PATH@REVISION [default: the CPU's built-in model]
    #[arg(long)]
    model: Option<String>,
    /// How many classes to show
    #[arg(long, value_name = "N", default_value_t = 25)]
    top: usize,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    formats: Formats,
}

impl Options {
    pub fn run(self) -> Result<ExitCode> {
        let side = Side::open_model(self.model, &self.selection)?;
        let workload = Workload::read(&self.paths, &self.selection, &side.target)?;
        self.formats.publish(&Coverage::of(&side, &workload, self.top))?;
        Ok(ExitCode::SUCCESS)
    }
}
