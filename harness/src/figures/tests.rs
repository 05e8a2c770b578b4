use super::*;

/// llvm-mca 22's report on two regions, with every view.
const REPORT: &str = include_str!("sample-report.txt");

fn check(key: &str, expected: &str) {
    let figures = Figures::read(REPORT);
    assert_eq!(figures.get(&key.parse().unwrap()).unwrap().to_string(), expected, "{key}");
}

#[test]
fn reads_every_view() {
    check("total_cycles", "604");
    check("ipc", "0.66");
    check("backend_pressure", "87.91");
    check("bottleneck.critical_sequence[0]", "`1. vhaddps %xmm2, %xmm2, %xmm0`");
    check("info.latency[1]", "4");
    check("info.may_load[3]", "`*`");
    check("info.instruction[2]", "`movq %rax, %rbx`");
    check("dispatch.stalls.scheduler", "431");
    check("dispatch.histogram[2]", "113");
    check("scheduler.max_used[JFPU01]", "18");
    check("average_used_rob", "36");
    check("max_mappings", "50");
    check("max_mappings[JFpuPRF]", "20");
    check("pressure.per_iteration[JFPM]", "1.0");
    check("pressure.by_instruction[3, JLAGU]", "1.0");
    check("timeline.issued[1,0]", "7");
    check("timeline.retired[1,3]", "15");
    check("waits.before_retire[total]", "2.5");
    check("region[1].bottleneck.resource[JMul]", "53.75");
    check("region[1].info.uops[0]", "1");
}

#[test]
fn names_only_what_differs() {
    let edited =
        REPORT.replacen("Max Used ROB Entries:             40", "Max Used ROB Entries: 38", 1);
    let differences = Figures::read(REPORT).differences(&Figures::read(&edited));
    let [difference] = &differences[..] else { panic!("{differences:?}") };
    assert_eq!(difference.key.to_string(), "retire.max_used_rob");
    assert_eq!(difference.values("upstream"), "40, upstream 38");
}

#[test]
fn a_report_cut_at_any_line_has_fewer_figures() {
    let whole = Figures::read(REPORT).values.len();
    let end = REPORT.trim_end().rfind('\n').unwrap();
    for (cut, _) in REPORT[..end].match_indices('\n') {
        assert!(Figures::read(&REPORT[..cut]).values.len() < whole);
    }
}

#[test]
fn reads_json_by_path() {
    let figures = Figures::read(r#"{"CodeRegions": [{"SummaryView": {"IPC": 0.5}}]}"#);
    let key = "json[/CodeRegions/0/SummaryView/IPC]".parse().unwrap();
    assert_eq!(figures.get(&key), Some(&Value::Decimal(0.5)));
}

#[test]
fn a_wrong_name_gets_the_nearest_right_one() {
    assert!("cycles".parse::<Key>().unwrap_err().contains("`total_cycles`?"));
    assert!("histogram[0]".parse::<Key>().unwrap_err().contains("retire.histogram"));
}
