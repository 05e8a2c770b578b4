//! Prints the reports on all regions of one job, as each is ready.

use std::num::NonZero;
use std::thread;

use super::job::{Job, Messages, Workspace};
use super::settings::Format;
use super::{Error, parallel};
use crate::asm::Region;
use crate::report::{Analysis, Json, Place, Printer, Text};

/// Instructions of the input in one thread's turn: some milliseconds of work.
const BATCH_INSTRUCTIONS: usize = 400;
/// A thread holds its reports in memory, so larger ones are printed as they are made.
const MAX_HELD_INSTRUCTIONS: usize = 5_000;
const MAX_HELD_TIMELINE_CELLS: u64 = 10_000;
/// A line of the chart is built in memory.
const MAX_CHART_CYCLES: u64 = 100_000_000;

type Batch = Vec<(usize, Region)>;

pub(super) struct Document<'a> {
    job: &'a Job<'a>,
    renderer: Renderer<'a>,
}

enum Renderer<'a> {
    Text(Text<'a>),
    Json(Json<'a>),
}

impl<'a> Document<'a> {
    pub fn new(job: &'a Job<'a>, place: Place) -> Self {
        let renderer = match job.settings.format {
            Format::Text => Renderer::Text(Text::new(job.layout(), place)),
            format => Renderer::Json(Json {
                layout: job.layout(),
                options: &job.settings.engine,
                is_full: format == Format::FullJson,
                place,
            }),
        };
        Self { job, renderer }
    }

    /// Prints regions that are not empty. Without `kept` it may use threads.
    pub fn print(
        &self,
        out: &mut Printer,
        messages: &mut Messages,
        regions: Vec<Region>,
        mut kept: Option<&mut Vec<Analysis>>,
    ) -> Result<(), Error> {
        match &self.renderer {
            Renderer::Text(text) => text.begin(out),
            Renderer::Json(json) => {
                // Half a document is of no use, so this failure must come before any of it.
                self.job.check_modelled(&regions)?;
                json.begin(out);
            }
        }
        let threads = if kept.is_none() { self.threads_for(&regions) } else { 1 };
        if threads > 1 {
            self.print_in_parallel(out, messages, batches(regions), threads)?;
        } else {
            self.print_in_turn(
                out,
                messages,
                &mut self.job.workspace(),
                regions.into_iter().enumerate(),
                |analysis| kept.iter_mut().zip([analysis]).for_each(|(kept, it)| kept.push(it)),
            )?;
        }
        if let Renderer::Json(json) = &self.renderer {
            json.end(out);
        }
        Ok(())
    }

    fn print_in_turn(
        &self,
        out: &mut Printer,
        messages: &mut Messages,
        workspace: &mut Workspace,
        regions: impl IntoIterator<Item = (usize, Region)>,
        mut when_printed: impl FnMut(Analysis),
    ) -> Result<(), Error> {
        for (number, region) in regions {
            let analysis = self.job.analyse(workspace, region, messages)?;
            match &self.renderer {
                Renderer::Text(text) => text.region(out, number, check_chart_width(&analysis)?),
                Renderer::Json(json) => json.region(out, number, &analysis),
            }
            stop_if_failed(out)?;
            when_printed(analysis);
        }
        Ok(())
    }

    fn print_in_parallel(
        &self,
        out: &mut Printer,
        messages: &mut Messages,
        batches: Vec<Batch>,
        threads: usize,
    ) -> Result<(), Error> {
        let new_printer = || {
            let mut workspace = self.job.workspace();
            let mut last_size = 0;
            move |batch: Batch| {
                // Regions go back to be freed: memory that changes threads slows the allocator.
                let (mut said, mut spent) = (Vec::new(), Vec::with_capacity(batch.len()));
                let (printed, result) = Printer::capture_with(|out| {
                    out.reserve(last_size + last_size / 2);
                    let give_back = |analysis: Analysis| spent.push(analysis.region);
                    self.print_in_turn(
                        out,
                        &mut Messages(&mut said),
                        &mut workspace,
                        batch,
                        give_back,
                    )
                });
                last_size = printed.len();
                (printed, said, result, spent)
            }
        };
        parallel::map_in_order(batches, threads, new_printer, |(printed, said, result, _)| {
            messages.relay(&said);
            stop_if_failed(out.lines(printed))?;
            result
        })
    }

    fn threads_for(&self, regions: &[Region]) -> usize {
        let lengths = || regions.iter().map(|region| region.instructions.len());
        let batches = (lengths().sum::<usize>() / BATCH_INSTRUCTIONS).min(regions.len());
        let views = &self.job.views;
        let cells = views.timeline_iterations(u64::MAX).saturating_mul(views.timeline_max_cycles);
        let is_small = lengths().all(|length| length <= MAX_HELD_INSTRUCTIONS)
            && (!views.timeline || (1..=MAX_HELD_TIMELINE_CELLS).contains(&cells));
        if batches < 2 || !is_small {
            return 1;
        }
        thread::available_parallelism().map_or(1, NonZero::get).min(batches)
    }
}

fn batches(regions: Vec<Region>) -> Vec<Batch> {
    let mut batches: Vec<Batch> = Vec::new();
    let mut room = 0usize;
    for (number, region) in regions.into_iter().enumerate() {
        let length = region.instructions.len();
        match batches.last_mut() {
            Some(batch) if room > 0 => batch.push((number, region)),
            _ => {
                batches.push(vec![(number, region)]);
                room = BATCH_INSTRUCTIONS;
            }
        }
        room = room.saturating_sub(length);
    }
    batches
}

fn stop_if_failed(out: &mut Printer) -> Result<(), Error> {
    if out.has_failed() { out.flush().map_err(Error::output) } else { Ok(()) }
}

fn check_chart_width(analysis: &Analysis) -> Result<&Analysis, Error> {
    match &analysis.report.timeline {
        Some(timeline) if timeline.last_cycle > MAX_CHART_CYCLES => Err(Error::new(format_args!(
            "the timeline would be {} cycles wide, and the limit is {MAX_CHART_CYCLES}; \
             lower -timeline-max-cycles",
            timeline.last_cycle
        ))),
        _ => Ok(analysis),
    }
}
