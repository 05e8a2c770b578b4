//! Compares mcasim with llvm-mca on real code. docs/parity.md has the method.

mod bench;
mod slope;
mod sweep;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(about)]
enum Command {
    /// Spreads blocks over every model with random flags, and lists those whose reports differ
    Sweep(sweep::Arguments),
    /// Compares -steady-state's cycles per iteration with the growth of llvm-mca's total cycles
    Slope(slope::Arguments),
    /// Times both programs on the same blocks, and prints the ratios of their CPU time
    Bench(bench::Arguments),
}

fn main() -> ExitCode {
    let agrees = match Command::parse() {
        Command::Sweep(arguments) => sweep::run(&arguments),
        Command::Slope(arguments) => slope::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
    };
    match agrees {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
