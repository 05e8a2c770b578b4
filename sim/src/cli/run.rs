//! The steps of one run of the command.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::document::Document;
use super::file::OutputFile;
use super::job::{Input, Job, Messages};
use super::settings::{Action, Format};
use super::{Error, Settings, help};
use crate::Target;
use crate::asm::{self, Region};
use crate::isa::InstructionSet;
use crate::report::{Analysis, Comparison, Place, Printer, Tables, print_comparison};

pub(super) const STANDARD_INPUT: &str = "<stdin>";

/// What differs between the process and a call from a library.
pub(super) struct Run<'a> {
    pub messages: Messages<'a>,
    /// Stands in for standard input.
    pub input: Option<Input>,
    /// Stands in for the one that the flags select.
    pub target: Option<Target>,
    /// Takes every analysis that is printed.
    pub kept: Option<&'a mut Vec<Analysis>>,
}

impl Run<'_> {
    /// Gives the exit code.
    pub fn finish(mut self, settings: Result<Settings, Error>, stdout: &mut dyn Write) -> u8 {
        match settings.and_then(|settings| self.run(&settings, stdout)) {
            Err(error) if !error.is_closed_pipe() => {
                self.messages.say(error);
                1
            }
            _ => 0,
        }
    }

    fn run(&mut self, settings: &Settings, stdout: &mut dyn Write) -> Result<(), Error> {
        match settings.action {
            Action::Help => return print_to(stdout, |out| Ok(help::help(out))),
            Action::Version => return print_to(stdout, |out| Ok(help::version(out))),
            Action::Analyse | Action::DumpModel => {}
        }
        if settings.cpus.as_deref() == Some("help") {
            let isa = InstructionSet::of(settings.select_triple()?.architecture());
            self.messages.say(isa.help().trim_end());
            return Ok(());
        }
        let targets = match self.target.take() {
            Some(target) => vec![target],
            None => settings.load_targets()?,
        };
        for warning in targets.iter().flat_map(Target::warnings) {
            self.messages.say(warning.trim_end());
        }
        let mut print = |out: &mut Printer| match (settings.action, &targets[..]) {
            (Action::DumpModel, [target]) => Ok(_ = out.lines(target.dump_model())),
            (Action::DumpModel, _) => Err(Error::new("-dump-model takes one CPU")),
            _ => self.analyse(settings, &targets, out),
        };
        let Some(path) = named_file(&settings.output) else { return print_to(stdout, print) };
        let failure = |error| Error::at(path.display(), error);
        let mut file = OutputFile::create(path).map_err(failure)?;
        print_to(file.writer(), &mut print)?;
        file.commit().map_err(failure)
    }

    fn read_input(&mut self, settings: &Settings) -> Result<Input, Error> {
        let (name, text) = match (named_file(&settings.input), self.input.take()) {
            (Some(path), _) => (path.display().to_string(), File::open(path).and_then(asm::read)),
            (None, Some(input)) => return Ok(input),
            (None, None) => (STANDARD_INPUT.into(), asm::read(io::stdin().lock())),
        };
        let text = text.map_err(|error| Error::at(&name, error))?;
        Ok(Input { name, text })
    }

    fn analyse(
        &mut self,
        settings: &Settings,
        targets: &[Target],
        out: &mut Printer,
    ) -> Result<(), Error> {
        let input = self.read_input(settings)?;
        let assemble = |target| Job::assemble(settings, target, &input, &mut self.messages);
        let assembled: Result<Vec<_>, _> = targets.iter().map(assemble).collect();
        let (jobs, regions): (Vec<_>, Vec<_>) = assembled?.into_iter().unzip();
        let positions: Vec<_> = regions.iter().map(|regions| filled_positions(regions)).collect();

        let is_table =
            jobs.len() > 1 && settings.format == Format::Text && settings.tables == Tables::None;
        let keeps = is_table || settings.html.is_some() || self.kept.is_some();
        let mut analyses = vec![Vec::new(); jobs.len()];
        let print_reports = |out: &mut Printer| {
            let documents = jobs.iter().zip(regions).zip(&mut analyses).enumerate();
            documents.into_iter().try_for_each(|(index, ((job, regions), kept))| {
                let place = Place { index, count: jobs.len() };
                Document::new(job, place).print(
                    out,
                    &mut self.messages,
                    regions,
                    keeps.then_some(kept),
                )
            })
        };
        let mut held_reports = Vec::new();
        if is_table {
            let mut result = Ok(());
            held_reports = Printer::capture(|out| result = print_reports(out));
            result?;
        } else {
            print_reports(out)?;
        }
        jobs.iter().for_each(|job| job.note_upstream_bugs(&mut self.messages));
        if is_table {
            for (number, comparison) in compare(&jobs, &positions, &analyses).enumerate() {
                print_comparison(out, number, &comparison);
            }
            if !settings.view_choices.is_empty() {
                out.lines(held_reports);
            }
        }
        if let Some(kept) = &mut self.kept {
            kept.extend(analyses.into_iter().flatten());
        }
        Ok(())
    }
}

/// `-` stands for a standard stream.
fn named_file(path: &Option<impl AsRef<Path>>) -> Option<&Path> {
    path.as_ref().map(AsRef::as_ref).filter(|path| !matches!(path.to_str(), Some("" | "-")))
}

/// What was printed before a failure is still written.
fn print_to(
    sink: &mut dyn Write,
    print: impl FnOnce(&mut Printer) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut out = Printer::to(sink);
    let result = print(&mut out);
    result.and(out.flush().map_err(Error::output))
}

fn filled_positions(regions: &[Region]) -> Vec<usize> {
    (0..regions.len()).filter(|&position| !regions[position].instructions.is_empty()).collect()
}

/// Matches regions by position, since skipping may empty one on some CPUs only.
fn compare<'a>(
    jobs: &'a [Job],
    positions: &[Vec<usize>],
    analyses: &'a [Vec<Analysis>],
) -> impl Iterator<Item = Comparison<'a>> {
    let mut regions: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for ((job, positions), analyses) in jobs.iter().zip(positions).zip(analyses) {
        for (&position, analysis) in positions.iter().zip(analyses) {
            regions.entry(position).or_default().push((job.layout(), analysis));
        }
    }
    regions.into_values().map(|rows| Comparison { rows })
}
