//! The steps of one run of the command.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::document::Document;
use super::file::{OutputFile, write_atomically};
use super::findings::{self, Findings};
use super::job::{Input, Job, Messages};
use super::settings::{Action, Format};
use super::{Error, Settings, help};
use crate::Target;
use crate::asm::{self, Region};
use crate::isa::InstructionSet;
use crate::report::{Analysis, Place, Printer, Tables};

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
            Action::Help => {
                return stdout.write_all(&Printer::capture(help::help)).map_err(Error::output);
            }
            Action::Version => {
                return stdout.write_all(&Printer::capture(help::version)).map_err(Error::output);
            }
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
        for target in &targets {
            target.warnings().iter().for_each(|warning| self.messages.say(warning));
            for note in target.model().notes() {
                self.messages.say(format_args!("warning: {note}"));
            }
        }
        let mut print = |out: &mut Printer| match (settings.action, &targets[..]) {
            (Action::DumpModel, [target]) => {
                out.lines(target.dump_model());
                Ok(())
            }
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
        let views = settings.views(&targets[0]);
        if settings.format == Format::Json && (views.steady_state || views.explain) {
            self.messages.say("warning: -steady-state and -explain appear only in -json=full");
        }
        let is_table =
            targets.len() > 1 && settings.format == Format::Text && settings.tables == Tables::None;
        if !is_table && settings.html.is_none() {
            let keeps = self.kept.is_some();
            let findings = self.print_reports(settings, targets, &input, out, keeps)?;
            self.keep(findings.into_iter().flat_map(|findings| findings.analyses));
            return Ok(());
        }
        // The table comes before the reports, and the page must not depend on their reader.
        let (reports, findings) =
            Printer::capture_with(|out| self.print_reports(settings, targets, &input, out, true));
        let findings = findings?;
        self.keep(findings.iter().flat_map(|findings| findings.analyses.iter().cloned()));
        let tables =
            is_table.then(|| Printer::capture(|out| findings::print_tables(out, &findings)));
        if settings.html.is_some() {
            let page = findings::page(&input.name, findings)?;
            let Some(path) = named_file(&settings.html) else {
                out.lines(page);
                return Ok(());
            };
            write_atomically(path, page).map_err(|error| Error::at(path.display(), error))?;
        }
        out.lines(tables.unwrap_or_default());
        if !is_table || !settings.view_choices.is_empty() {
            out.lines(reports);
        }
        Ok(())
    }

    fn keep(&mut self, analyses: impl Iterator<Item = Analysis>) {
        if let Some(kept) = &mut self.kept {
            kept.extend(analyses);
        }
    }

    /// The findings have no analyses unless `keeps` is set, which takes memory and rules threads out.
    fn print_reports<'a>(
        &mut self,
        settings: &'a Settings,
        targets: &'a [Target],
        input: &Input,
        out: &mut Printer,
        keeps: bool,
    ) -> Result<Vec<Findings<'a>>, Error> {
        let assemble = |target| Job::assemble(settings, target, input, &mut self.messages);
        let jobs: Vec<_> = targets.iter().map(assemble).collect::<Result<_, _>>()?;
        let print = |(index, (job, mut regions)): (usize, (Job<'a>, Vec<Region>))| {
            let positions =
                (0..regions.len()).filter(|&at| !regions[at].lines.is_empty()).collect();
            regions.retain(|region| !region.lines.is_empty());
            let mut analyses = Vec::new();
            let document = Document::new(&job, Place { index, count: targets.len() });
            document.print(out, &mut self.messages, regions, keeps.then_some(&mut analyses))?;
            job.note_upstream_bugs(&mut self.messages);
            Ok(Findings { job, analyses, positions })
        };
        jobs.into_iter().enumerate().map(print).collect()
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
