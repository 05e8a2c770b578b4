//! Runs another program, for a limited time.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::interrupt;
use crate::subject::{Fault, Outcome, Output};

const INTERRUPT_POLL: Duration = Duration::from_millis(100);

/// LLVM's tools exit with 0 or 1. Any other end is a crash, which a shell script passes on as a
/// code above 128.
pub(crate) fn run(program: &Path, arguments: &[String], stdin: &str, timeout: Duration) -> Outcome {
    let not_started =
        |error: io::Error| Fault::NotStarted(format!("{}: {error}", program.display()));
    let command = duct::cmd(program, arguments)
        // Symbolising a crash takes seconds, and only its cause is shown.
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .stdin_bytes(stdin)
        .stdout_capture()
        .stderr_capture()
        .unchecked();
    let handle = group::start(command).map_err(not_started)?;
    let start = Instant::now();
    while handle.wait_timeout(INTERRUPT_POLL.min(timeout)).map_err(not_started)?.is_none() {
        if interrupt::requested() || start.elapsed() >= timeout {
            group::kill(&handle);
            return Err(if interrupt::requested() {
                Fault::Interrupted
            } else {
                Fault::TimedOut(timeout)
            });
        }
    }
    let output = handle.into_output().map_err(not_started)?;
    match output.status.code() {
        Some(code @ (0 | 1)) => Ok(Output {
            exit_code: code as u8,
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }),
        _ => Err(Fault::Crashed(output.status.to_string())),
    }
}

/// In a process group of its own, a wrapper script dies together with what it has started, and
/// Ctrl-C does not look like a crash.
#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;

    use nix::sys::signal::{Signal, killpg};
    use nix::unistd::Pid;

    pub fn start(command: duct::Expression) -> std::io::Result<duct::Handle> {
        let command = command.before_spawn(|command| {
            command.process_group(0);
            Ok(())
        });
        command.start()
    }

    pub fn kill(handle: &duct::Handle) {
        for id in handle.pids() {
            // It fails only if the group has just ended by itself.
            let _ = killpg(Pid::from_raw(id.cast_signed()), Signal::SIGKILL);
        }
    }
}

#[cfg(not(unix))]
mod group {
    pub fn start(command: duct::Expression) -> std::io::Result<duct::Handle> {
        command.start()
    }

    pub fn kill(handle: &duct::Handle) {
        // It fails only if the program has just ended by itself.
        let _ = handle.kill();
    }
}
