//! One input on one CPU: from text to an analysis of each region.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use super::{Error, Settings};
use crate::Target;
use crate::asm::{self, Diagnostic, Line, Program, Region, Severity};
use crate::engine::{Block, LowerErrorKind, Lowering, Note};
use crate::isa::Instruction;
use crate::report::{self, Analysis, Layout, Report, Series, Tables, UpstreamBug, Views};

/// Each takes some tens of bytes until the region is printed.
const MAX_TIMELINE_ROWS: u64 = 10_000_000;

/// Assembly text, with the name by which messages call it.
#[derive(Clone, Debug)]
pub(super) struct Input {
    pub name: String,
    pub text: String,
}

/// Standard error. A failure to write to it has nowhere to be reported.
pub(super) struct Messages<'a>(pub &'a mut dyn Write);

impl Messages<'_> {
    pub fn say(&mut self, message: impl Display) {
        self.relay(format!("{message}\n").as_bytes());
    }

    pub fn relay(&mut self, lines: &[u8]) {
        _ = self.0.write_all(lines);
    }
}

pub(super) struct Job<'a> {
    pub settings: &'a Settings,
    pub target: &'a Target,
    pub views: Views,
    /// Without its regions.
    program: Program,
    /// Those that changed a report so far.
    upstream_bugs: Mutex<Vec<UpstreamBug>>,
}

/// What one thread keeps from region to region.
pub(super) struct Workspace<'a> {
    lowering: Lowering,
    series: Series<'a>,
}

impl<'a> Job<'a> {
    /// Gives the job and all regions of the input, the empty ones too.
    pub fn assemble(
        settings: &'a Settings,
        target: &'a Target,
        input: &Input,
        messages: &mut Messages,
    ) -> Result<(Self, Vec<Region>), Error> {
        let mut program = asm::assemble(target, &input.name, &input.text, &settings.assembly)
            .map_err(Error::assembly)?;
        program.diagnostics.iter().for_each(|diagnostic| messages.say(diagnostic));
        let mut regions = std::mem::take(&mut program.regions);
        let views = settings.views(target);
        let job = Self { settings, target, views, program, upstream_bugs: Mutex::default() };
        if settings.skip_unmodelled {
            job.drop_unmodelled(&mut regions, messages);
        } else {
            asm::schedule_thread_local_adds(target, &mut regions);
        }
        if regions.iter().all(|region| region.instructions.is_empty()) {
            return Err(Error::new("no assembly instructions found."));
        }
        Ok((job, regions))
    }

    pub fn layout(&self) -> Layout<'_> {
        let Settings { tables, columns, .. } = *self.settings;
        Layout { target: self.target, program: &self.program, views: &self.views, tables, columns }
    }

    fn lowering(&self) -> Lowering {
        Lowering::new(self.target, &self.settings.engine)
    }

    pub fn workspace(&self) -> Workspace<'_> {
        let series = Series::new(&self.settings.engine, &self.views);
        Workspace { lowering: self.lowering(), series }
    }

    fn drop_unmodelled(&self, regions: &mut [Region], messages: &mut Messages) {
        let mut lowering = self.lowering();
        for region in regions {
            let all = region.instructions.drain(..).zip(region.lines.drain(..));
            (region.instructions, region.lines) = all
                .filter(|(instruction, line)| {
                    let Err(kind) = lowering.check(instruction) else { return true };
                    messages.say(self.unmodelled(Severity::Warning, kind, (instruction, line)));
                    false
                })
                .collect();
        }
    }

    /// Fails as the analysis of one of the regions would on an instruction without a model.
    pub fn check_modelled(&self, regions: &[Region]) -> Result<(), Error> {
        let mut lowering = self.lowering();
        let mut all = regions.iter().flat_map(|r| r.instructions.iter().zip(&r.lines));
        all.try_for_each(|culprit @ (instruction, _)| {
            let checked = lowering.check(instruction);
            checked
                .map_err(|kind| Error::diagnostic(self.unmodelled(Severity::Error, kind, culprit)))
        })
    }

    fn unmodelled(
        &self,
        severity: Severity,
        kind: LowerErrorKind,
        (instruction, line): (&Instruction, &Line),
    ) -> Diagnostic {
        let opcode = &self.target.isa().opcode(instruction.opcode).name;
        let (cpu, model) = (self.target.cpu(), &self.target.model().machine().name);
        let advice = match severity {
            Severity::Error => "use -skip-unsupported-instructions=lack-sched to leave it out",
            _ => "it is left out, so the report is less accurate",
        };
        let message = format!("{kind}: {opcode} in {model}, the model of {cpu}");
        let mut diagnostic = self.program.diagnostic(severity, message, line);
        diagnostic.notes.push(Diagnostic::new(Severity::Note, advice, None));
        diagnostic
    }

    pub fn analyse(
        &self,
        Workspace { lowering, series }: &mut Workspace,
        region: Region,
        messages: &mut Messages,
    ) -> Result<Analysis, Error> {
        let block = lowering.lower(&region.instructions).map_err(|error| {
            let culprit = (&region.instructions[error.index], &region.lines[error.index]);
            Error::diagnostic(self.unmodelled(Severity::Error, error.kind, culprit))
        })?;
        self.warn(&block, messages);
        let report = match self.settings.tables {
            Tables::None => {
                self.check_timeline_size(&block, &self.views)?;
                series.simulate(&block).map_err(Error::new)?
            }
            Tables::Normal | Tables::Full => {
                let pressure = || report::instruction_tables(&block);
                let resource_pressure = self.views.resource_pressure.then(pressure);
                Report { iterations: 1, resource_pressure, ..Report::default() }
            }
        };
        if !report.upstream_bugs.is_empty() {
            let mut bugs = self.upstream_bugs.lock().unwrap_or_else(PoisonError::into_inner);
            bugs.extend(&report.upstream_bugs);
        }
        let dispatch_width = self.settings.engine.dispatch_width_on(self.target.model().machine());
        Ok(Analysis { region, block, report, dispatch_width })
    }

    pub fn simulate(&self, block: &Block, views: &Views) -> Result<Report, Error> {
        self.check_timeline_size(block, views)?;
        report::simulate(block, &self.settings.engine, views).map_err(Error::new)
    }

    fn check_timeline_size(&self, block: &Block, views: &Views) -> Result<(), Error> {
        let iterations = views.timeline_iterations(self.settings.engine.iteration_count());
        let rows = iterations * block.len() as u64;
        if views.timeline && rows > MAX_TIMELINE_ROWS {
            return Err(Error::new(format_args!(
                "the timeline would have {rows} rows, and the limit is {MAX_TIMELINE_ROWS}; \
                 lower -timeline-max-iterations"
            )));
        }
        Ok(())
    }

    fn warn(&self, block: &Block, messages: &mut Messages) {
        for note in block.notes() {
            match note {
                Note::Call => messages.say(format_args!(
                    "warning: found a call in the input assembly sequence.\n\
                     note: call instructions are not correctly modeled. Assume a latency of {}cy.",
                    self.settings.engine.call_latency
                )),
                Note::Return => messages.say(
                    "warning: found a return instruction in the input assembly sequence.\n\
                     note: program counter updates are ignored.",
                ),
            }
        }
        if self.views.bottleneck_analysis && !self.target.model().machine().is_out_of_order() {
            let cpu = self.target.cpu();
            messages.say(format_args!(
                "warning: bottleneck analysis is not supported for in-order CPU '{cpu}'."
            ));
        }
    }

    /// A line for each known bug of llvm-mca that was reproduced.
    pub fn note_upstream_bugs(&self, messages: &mut Messages) {
        let bugs = self.upstream_bugs.lock().unwrap_or_else(PoisonError::into_inner);
        let notes: BTreeSet<_> = bugs.iter().map(|bug| format!("note: {bug}")).collect();
        notes.iter().for_each(|note| messages.say(note));
    }
}
