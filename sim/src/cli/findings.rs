//! Output that needs every region on every CPU at once: the table of CPUs and the page.

use std::collections::BTreeMap;

use super::Error;
use super::job::Job;
use crate::report::{Analysis, Comparison, Printer, html, print_comparison};

/// What one job found.
pub(super) struct Findings<'a> {
    pub job: Job<'a>,
    pub analyses: Vec<Analysis>,
    /// Of each analysis among all regions, since skipping may empty one on some CPUs only.
    pub positions: Vec<usize>,
}

pub(super) fn print_tables(out: &mut Printer, findings: &[Findings]) {
    for (number, comparison) in by_region(findings).iter().enumerate() {
        print_comparison(out, number, comparison);
    }
}

/// The page has views of its own, so each block is simulated again.
pub(super) fn page(input_name: &str, mut findings: Vec<Findings>) -> Result<String, Error> {
    for Findings { job, analyses, .. } in &mut findings {
        for Analysis { block, report, .. } in analyses {
            *report = job.simulate(block, &html::views(&job.views, block.len()))?;
        }
    }
    Ok(html::page(input_name, &by_region(&findings)))
}

fn by_region<'a>(findings: &'a [Findings]) -> Vec<Comparison<'a>> {
    let mut regions: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for Findings { job, analyses, positions } in findings {
        for (&position, analysis) in positions.iter().zip(analyses) {
            regions.entry(position).or_default().push((job.layout(), analysis));
        }
    }
    regions.into_values().map(|rows| Comparison { rows }).collect()
}
