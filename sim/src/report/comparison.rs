use super::{Analysis, Layout, Printer, Reason};

/// One region on each of several CPUs.
pub(crate) struct Comparison<'a> {
    /// Never empty.
    pub rows: Vec<(Layout<'a>, &'a Analysis)>,
}

impl Comparison<'_> {
    /// The headings, then the cells of each CPU.
    pub fn table(&self) -> Vec<Vec<String>> {
        let rows = self.rows.iter().map(|&(layout, analysis)| {
            let mut figures = vec![("CPU", layout.target.cpu().to_owned())];
            figures.extend(headline_figures(layout, analysis));
            figures
        });
        let mut table: Vec<Vec<String>> = Vec::new();
        for row in rows {
            if table.is_empty() {
                table.push(row.iter().map(|(heading, _)| (*heading).to_owned()).collect());
            }
            table.push(row.into_iter().map(|(_, cell)| cell).collect());
        }
        table
    }
}

/// The figures that sum a region up, named and rounded as in the text report.
pub(super) fn headline_figures(layout: Layout, analysis: &Analysis) -> Vec<(&'static str, String)> {
    let summary = analysis.summary();
    let rounded = |value, decimals| Printer::string(|out| _ = out.rounded(value, decimals));
    let mut figures = vec![
        ("Total Cycles", summary.total_cycles.to_string()),
        ("Total uOps", summary.total_micro_ops.to_string()),
        ("Dispatch Width", summary.dispatch_width.to_string()),
        ("IPC", rounded(summary.ipc, 2)),
        ("Block RThroughput", rounded(summary.block_reciprocal_throughput, 1)),
    ];
    if let Some(state) = &analysis.report.steady_state {
        let pace = rounded(state.cycles_per_iteration(), 2);
        let caveat = if state.warm_up.is_none() { " (estimate)" } else { "" };
        figures.push(("Cycles Per Iteration", pace + caveat));
        figures.push(("Bound By", Reason::of_pace(layout, state).to_string()));
    }
    figures
}
