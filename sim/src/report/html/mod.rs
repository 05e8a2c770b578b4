//! Reports as one self-contained page. It is static but for hovering, so the browser can search it.

mod heat_map;
mod page;
mod timeline;

use std::fmt::{self, Display, Formatter};

pub use page::{Escaped, Page};

use super::comparison::headline_figures;
use super::{Analysis, Comparison, Layout, Views};
use crate::asm::Loop;

/// The timeline of a longer block covers fewer iterations, so that the page stays quick to open.
const MAX_TIMELINE_ROWS: u64 = 100_000;
/// Rows are laid out in groups of this many, as each comes into sight.
const GROUP_ROWS: usize = 100;

/// The views that the page shows for a block, given those that were asked for.
pub(crate) fn views(asked: &Views, block_length: usize) -> Views {
    let most_iterations = (MAX_TIMELINE_ROWS / block_length as u64).max(1);
    Views {
        resource_pressure: true,
        timeline: true,
        trace: true,
        steady_state: true,
        timeline_max_iterations: asked.timeline_iterations(most_iterations),
        timeline_max_cycles: 0,
        ..Views::none()
    }
}

/// The page on regions that were simulated with [`views`].
pub(crate) fn page(input_name: &str, regions: &[Comparison]) -> String {
    let body = fmt::from_fn(|output| {
        writeln!(output, "<h1>{}</h1>", Escaped(input_name))?;
        regions.iter().enumerate().try_for_each(|(number, cpus)| region(output, number, cpus))
    });
    let page = Page {
        title: &format!("mcasim: {input_name}"),
        style: include_str!("report.css"),
        body: &body.to_string(),
        script: include_str!("report.js"),
    };
    page.to_string()
}

fn region(output: &mut Formatter, number: usize, cpus: &Comparison) -> fmt::Result {
    let (_, Analysis { region, .. }) = cpus.rows[0];
    if region.is_marked {
        writeln!(output, "<h2>[{number}] {}</h2>", Escaped(&region.name))?;
    }
    for note in region.found_loop.iter().flat_map(Loop::notes) {
        writeln!(output, "<p class=\"muted\">{}</p>", Escaped(note))?;
    }
    if cpus.rows.len() > 1 {
        table(output, &cpus.table())?;
    }
    for &(layout, analysis) in &cpus.rows {
        cards(output, layout, analysis)?;
        let report = &analysis.report;
        if let Some(pressure) = &report.resource_pressure {
            heat_map::write(output, layout, analysis, pressure)?;
        }
        if let (Some(timeline), Some(trace)) = (&report.timeline, &report.trace) {
            timeline::write(output, layout, analysis, timeline, trace)?;
        }
    }
    Ok(())
}

fn table(output: &mut Formatter, rows: &[Vec<String>]) -> fmt::Result {
    output.write_str("<table>\n")?;
    for (number, row) in rows.iter().enumerate() {
        let tag = if number == 0 { "th" } else { "td" };
        output.write_str("<tr>")?;
        row.iter().try_for_each(|cell| write!(output, "<{tag}>{}</{tag}>", Escaped(cell)))?;
        output.write_str("</tr>\n")?;
    }
    output.write_str("</table>\n")
}

fn cards(output: &mut Formatter, layout: Layout, analysis: &Analysis) -> fmt::Result {
    let (cpu, model) = (Escaped(layout.target.cpu()), Escaped(&layout.machine().name));
    let iterations = analysis.report.iterations;
    writeln!(
        output,
        "<h3>{cpu} <span class=\"muted\">{model}, {iterations} iterations</span></h3>"
    )?;
    output.write_str("<div class=\"cards\">")?;
    for (label, value) in headline_figures(layout, analysis) {
        write!(output, "<div>{label} <b>{}</b></div>", Escaped(value))?;
    }
    output.write_str("</div>\n")
}

/// Writes `count` rows of a panel.
fn rows(
    output: &mut Formatter,
    count: usize,
    mut row: impl FnMut(&mut Formatter, usize) -> fmt::Result,
) -> fmt::Result {
    for start in (0..count).step_by(GROUP_ROWS) {
        let group = start..count.min(start + GROUP_ROWS);
        writeln!(output, "<div class=\"rows\" style=\"--count:{}\">", group.len())?;
        group.into_iter().try_for_each(|index| row(output, index))?;
        output.write_str("</div>\n")?;
    }
    Ok(())
}

/// The start of a row, which stays in sight when the panel scrolls sideways.
fn label(place: impl Display, text: &str) -> impl Display {
    fmt::from_fn(move |output| write!(output, "<code>[{place}] {}</code>", Escaped(text)))
}
