use crate::report::{Comparison, Printer};

const GAP: usize = 2;

pub(crate) fn print_comparison(out: &mut Printer, number: usize, comparison: &Comparison) {
    let (_, first) = comparison.rows[0];
    super::region_heading(out, number, first);
    out.text("Iterations:        ").number(first.report.iterations).lines("\n\n");
    let table = comparison.table();
    let width = |column: usize| table.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..table[0].len()).map(width).collect();
    for row in &table {
        let mut start = 0;
        for (cell, width) in row.iter().zip(&widths) {
            if start > 0 {
                out.pad(start);
            }
            out.text(cell);
            start += width + GAP;
        }
        out.end_line();
    }
}
