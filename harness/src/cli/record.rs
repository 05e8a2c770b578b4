//! `mcacheck record`

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Instant;

use crate::error::Result;
use crate::output::Destinations;
use crate::results::{Entry, Problem, Results, Run, Status};
use crate::shard::Shard;

const LINES_KEPT: usize = 80;

#[derive(clap::Args)]
pub(super) struct Options {
    /// What the results call it
    title: String,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    /// Which part of the work the command does
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    shard: Shard,
    #[command(flatten)]
    destinations: Destinations,
}

impl Options {
    pub fn run(self) -> Result<ExitCode> {
        let mut run = Run { title: self.title, shard: self.shard, ..Run::default() };
        run.description = shell_words::join(self.command.iter().map(|word| word.to_string_lossy()));
        let mut entry = Entry::new(run.heading());
        let start = Instant::now();
        let command = duct::cmd(&self.command[0], &self.command[1..]);
        match command.stderr_to_stdout().stdout_capture().unchecked().run() {
            Ok(output) if output.status.success() => {}
            Ok(output) => {
                let text = String::from_utf8_lossy(&output.stdout);
                let lines: Vec<_> = text.lines().collect();
                let mut problem = Problem::new(format!("{}: {}", run.description, output.status));
                problem.details.push(lines[lines.len().saturating_sub(LINES_KEPT)..].join("\n"));
                entry.add_problem(Status::Failed, problem);
            }
            Err(error) => {
                entry.add_problem(
                    Status::Error,
                    Problem::new(format!("{}: {error}", run.description)),
                );
            }
        }
        entry.seconds = start.elapsed().as_secs_f64();
        run.entries.push(entry);
        self.destinations.publish(&Results::new(vec![run]))
    }
}
