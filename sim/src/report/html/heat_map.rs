use std::fmt::{self, Formatter};

use super::{Escaped, label, rows};
use crate::report::{Analysis, Layout, Printer, ResourcePressure};

pub(super) fn write(
    output: &mut Formatter,
    layout: Layout,
    analysis: &Analysis,
    pressure: &ResourcePressure,
) -> fmt::Result {
    let totals = pressure.totals();
    // Idle units would make most of the table.
    let used = layout.units().enumerate().filter(|&(unit, _)| totals[unit] > 0);
    let (units, names): (Vec<_>, Vec<_>) = used.map(|(unit, about)| (unit, about.name())).unzip();
    let longest_name = names.iter().map(String::len).max().unwrap_or(0);
    let cells = |output: &mut Formatter, row: &[u64], hottest: u64| {
        let cycles = units.iter().map(|&unit| row[unit]).enumerate();
        for (column, cycles) in cycles.filter(|&(_, cycles)| cycles > 0) {
            let heat = cycles as f64 / hottest as f64;
            let value = pressure.per_iteration(cycles, analysis.report.iterations);
            let value = Printer::string(|out| _ = out.rounded(value, 2));
            write!(output, "<i style=\"--at:{column};--heat:{heat:.2}\">{value}</i>")?;
        }
        output.write_str("</div>\n")
    };
    let hottest = |cycles: &[u64]| cycles.iter().copied().max().unwrap_or(0);

    output
        .write_str("<h3>Port pressure <span class=\"muted\">cycles per iteration</span></h3>\n")?;
    let style = format!("--columns:{};--name:{longest_name}", units.len());
    write!(
        output,
        "<div class=\"panel heat\" style=\"{style}\"><div class=\"head\"><code></code>"
    )?;
    for (column, name) in names.iter().enumerate() {
        write!(output, "<i style=\"--at:{column}\">{}</i>", Escaped(name))?;
    }
    output.write_str("</div>\n")?;
    let (hottest_total, hottest_cell) = (hottest(&totals), hottest(&pressure.cycles));
    rows(output, 1 + analysis.block.len(), |output, row| match row.checked_sub(1) {
        None => {
            output.write_str("<div class=\"total\"><code>Total</code>")?;
            cells(output, &totals, hottest_total)
        }
        Some(index) => {
            write!(output, "<div>{}", label(index, analysis.text(index)))?;
            cells(output, pressure.row(index), hottest_cell)
        }
    })?;
    output.write_str("</div>\n")
}
