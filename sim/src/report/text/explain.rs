use crate::report::{Analysis, InstructionWaits, Layout, Printer, Reason, WaitCause};

const COLUMNS: [usize; 4] = [4, 14, 29, 46];

pub(super) fn print(
    out: &mut Printer,
    layout: Layout,
    analysis: &Analysis,
    waits: &[InstructionWaits],
) {
    let (target, iterations) = (layout.target, analysis.report.iterations);
    out.lines("\n\nWhat each instruction waited for:\n");
    out.text("Model: ").text(&layout.machine().name);
    if let Some(owner) = target.borrowed_from() {
        out.text(" (").text(target.cpu()).text(" borrows the model of ").text(owner).text(")");
    }
    out.lines("\n\n");
    for (column, heading) in COLUMNS.into_iter().zip(["Cycles", "Per iteration", "When", "For"]) {
        out.pad(column).text(heading);
    }
    out.end_line();

    let wait = |out: &mut Printer, cycles: u64, when: &str| {
        out.pad(COLUMNS[0]).number(cycles);
        out.pad(COLUMNS[1]).rounded(cycles as f64 / iterations as f64, 2);
        out.pad(COLUMNS[2]).text(when).pad(COLUMNS[3]);
    };
    for (index, waits) in waits.iter().enumerate() {
        super::numbered_instruction(out.end_line(), analysis, index).end_line();
        out.text("    Scheduling class: ").text(&analysis.block.instructions()[index].class().name);
        if let Some(source) = layout.class_source(&analysis.region.instructions[index]) {
            out.text(" (").text(source).text(")");
        }
        out.end_line();
        for &(cause, cycles) in &waits.causes {
            let is_early =
                matches!(cause, WaitCause::Stall(_)) && layout.machine().is_out_of_order();
            wait(out, cycles, if is_early { "before dispatch" } else { "before issue" });
            let reason = Reason::of_wait(layout, cause);
            out.text(reason.to_string());
            if let Some(producer) = reason.producer {
                out.text(" ").text(analysis.text(producer));
            }
            out.end_line();
        }
        if waits.before_retire > 0 {
            wait(out, waits.before_retire, "before retiring");
            out.lines("older instructions\n");
        }
    }
}
