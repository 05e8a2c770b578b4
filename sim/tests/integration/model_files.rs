//! Model files as the command reads and writes them.

use std::fs;
use std::path::Path;

use mcasim::cli::Command;

/// Has a zero idiom, an eliminable move, a read-advance, a variant class and a locked instruction.
const CODE: &str = "xorl %eax, %eax\nmovq %rax, %rbx\nimull (%rdi), %ebx\nleaq 4(%rbx,%rcx), %rdx\n\
                    lock cmpxchgl %ebx, (%rsi)\nandnl %ebx, %ebx, %ecx\nimull %ecx, %ecx\n";

fn output(flags: &[&str]) -> String {
    let output = Command::new(["-mtriple=x86_64"].iter().chain(flags)).input(CODE).run();
    assert_eq!((output.exit_code, output.stderr.as_str()), (0, ""));
    output.stdout
}

fn report_under(model: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, model).unwrap();
    output(&["-all-views", "-sched-model", file.path().to_str().unwrap()])
}

#[test]
fn a_dumped_model_gives_the_same_report() {
    let dump = output(&["-mcpu=btver2", "-dump-model"]);
    assert_eq!(report_under(&dump), output(&["-mcpu=btver2", "-all-views"]));
}

#[test]
fn each_example_in_the_manual_changes_the_report() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/model-files.md");
    let page = fs::read_to_string(page).unwrap();
    let examples: Vec<_> = page.split("```").filter_map(|part| part.strip_prefix("yaml")).collect();
    assert_eq!(examples.len(), 2);
    for example in examples {
        assert_ne!(report_under(example), output(&["-mcpu=btver2", "-all-views"]));
    }
}
