//! Renders results: for a terminal, and as JSON, JUnit XML, Markdown and HTML.

pub(crate) mod html;
mod junit;
pub(crate) mod markdown;
pub(crate) mod tables;
pub mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Error, Result};
use crate::files;
use crate::results::Results;

/// The files that a command writes its results to.
#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Destinations {
    /// Write the results as JSON, which `mcacheck merge` reads
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a summary in Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write one self-contained page with side-by-side diffs
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// List the cases that pass, too
    #[arg(long, short)]
    verbose: bool,
}

impl Destinations {
    /// Prints the results, writes each file that was asked for, and gives the command's exit code.
    pub fn publish(&self, results: &Results) -> Result<ExitCode> {
        for run in &results.runs {
            terminal::print(&terminal::run(run, self.verbose));
        }
        let write = |path: &Option<PathBuf>, render: fn(&Results) -> Result<String>| {
            path.as_ref().map_or(Ok(()), |path| files::write(path, &render(results)?))
        };
        let written = [
            write(&self.json, |results| {
                serde_json::to_string_pretty(results).map_err(Error::other)
            }),
            write(&self.junit, junit::render),
            write(&self.markdown, |results| Ok(markdown::render(results))),
            write(&self.html, |results| Ok(html::render(results))),
        ];
        written.into_iter().collect::<Result<()>>().map(|()| results.exit_code())
    }
}

/// A bar on standard error, drawn only if that is a terminal.
pub(crate) fn progress_bar(length: u64, unit: &str) -> ProgressBar {
    let template = format!("{{elapsed:>4}} [{{bar:30}}] {{pos}}/{{len}} {unit} {{wide_msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(length).with_style(style.progress_chars("=> "))
}
