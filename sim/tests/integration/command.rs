//! Runs the command in this process.

use mcasim::cli::{Command, Output};

pub const BTVER2: &str = "-mtriple=x86_64-linux-gnu -mcpu=btver2";

pub const DOT_PRODUCT: &str = "vmulps %xmm0, %xmm1, %xmm2
vhaddps %xmm2, %xmm2, %xmm3
vhaddps %xmm3, %xmm3, %xmm4
";

/// Runs on btver2, unless `flags` choose otherwise.
pub fn run(flags: &str, input: &str) -> Output {
    Command::new(BTVER2.split(' ').chain(flags.split_whitespace())).input(input).run()
}

/// The standard output of a run that must succeed.
#[track_caller]
pub fn report(flags: &str, input: &str) -> String {
    let output = run(flags, input);
    assert_eq!(output.exit_code, 0, "{}", output.stderr);
    output.stdout
}

/// The standard error of a run that must fail.
#[track_caller]
pub fn failure(flags: &str, input: &str) -> String {
    let output = run(flags, input);
    assert_eq!(output.exit_code, 1, "{}", output.stdout);
    output.stderr
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no '{part}' in:\n{text}");
    }
}
