//! What only the real process does: streams, files and threads.

use std::fs;
use std::io::Read;
use std::path::Path;

use crate::command::{BTVER2, DOT_PRODUCT, report};

fn mcasim(flags: &str, input: &str) -> duct::Expression {
    let arguments = BTVER2.split(' ').chain(flags.split_whitespace());
    duct::cmd(env!("CARGO_BIN_EXE_mcasim"), arguments).stdin_bytes(input).stderr_capture()
}

/// Enough for several threads.
fn many_regions() -> String {
    let region = |number: usize| {
        let body = "addl %eax, %ebx\n".repeat(number % 7) + DOT_PRODUCT;
        format!("# LLVM-MCA-BEGIN r{number}\n{body}# LLVM-MCA-END\n")
    };
    (0..300).map(region).collect()
}

fn file_names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn threads_print_what_one_thread_does() {
    for flags in ["-iterations=2", "-iterations=2 -json"] {
        let printed = mcasim(flags, &many_regions()).read().unwrap();
        assert_eq!(printed, report(flags, &many_regions()).trim_end_matches('\n'));
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let mut reader = mcasim("-iterations=2", &many_regions());
    let (mut pipe, writer) = std::io::pipe().unwrap();
    reader = reader.stdout_file(writer);
    let running = reader.start().unwrap();
    drop(reader);
    pipe.read_exact(&mut [0; 10]).unwrap();
    drop(pipe);
    assert_eq!(running.wait().unwrap().stderr, b"");
}

#[test]
fn an_output_file_is_replaced_only_by_a_whole_report() {
    let folder = tempfile::tempdir().unwrap();
    let write = |input| mcasim("-o report", input).dir(folder.path()).run();
    let written = || fs::read_to_string(folder.path().join("report")).unwrap();
    write(DOT_PRODUCT).unwrap();
    assert_eq!(written(), report("", DOT_PRODUCT));

    let fails_late = many_regions() + "# LLVM-MCA-BEGIN\nvaddps %zmm0, %zmm1, %zmm2\n";
    write(&fails_late).unwrap_err();
    assert_eq!(written(), report("", DOT_PRODUCT));
    assert_eq!(file_names(folder.path()), ["report"]);
}

#[cfg(unix)]
#[test]
fn output_goes_through_links_and_to_devices() {
    let folder = tempfile::tempdir().unwrap();
    let (link, real) = (folder.path().join("link"), folder.path().join("real"));
    fs::write(&real, "old").unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    mcasim("-o link", DOT_PRODUCT).dir(folder.path()).run().unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(real).unwrap(), report("", DOT_PRODUCT));

    let piped = mcasim("-o /dev/stdout", DOT_PRODUCT).read().unwrap();
    assert_eq!(piped, report("", DOT_PRODUCT).trim_end());
}
