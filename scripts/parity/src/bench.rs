//! `parity bench`. docs/performance.md has the method.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use parity::blocks::{self, Block, as_regions};
use parity::tool::Tool;

#[derive(Args)]
pub struct Arguments {
    /// x86-64 code: BHive's .csv files, binaries, or folders of either
    #[arg(long, required = true, num_args = 1..)]
    x86: Vec<PathBuf>,
    /// AArch64 code: binaries, or folders of them
    #[arg(long, required = true, num_args = 1..)]
    aarch64: Vec<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The program to time [default: the mcasim beside this program]
    #[arg(long)]
    mcasim: Option<PathBuf>,
}

const X86: &str = "x86_64-linux-gnu";
const AARCH64: &str = "aarch64-linux-gnu";
const CPUS: [(&str, &str); 5] = [
    (X86, "btver2"),
    (X86, "skylake"),
    (X86, "znver4"),
    (AARCH64, "neoverse-v2"),
    (AARCH64, "cortex-a55"),
];

struct Work {
    name: &'static str,
    processes: usize,
    blocks_per_process: usize,
    flags: &'static [&'static str],
    own_flags: &'static [&'static str],
}

const WORK: [Work; 5] = [
    Work {
        name: "One block, whole process",
        processes: 50,
        blocks_per_process: 1,
        flags: &[],
        own_flags: &[],
    },
    Work {
        name: "1,000 blocks as regions",
        processes: 1,
        blocks_per_process: 1000,
        flags: &[],
        own_flags: &[],
    },
    Work {
        name: "1,000 iterations, no fast-forward",
        processes: 1,
        blocks_per_process: 100,
        flags: &["-iterations=1000"],
        own_flags: &["-fast-forward=false"],
    },
    Work {
        name: "The same with `-all-views`",
        processes: 1,
        blocks_per_process: 100,
        flags: &["-iterations=1000", "-all-views"],
        own_flags: &["-fast-forward=false"],
    },
    Work {
        name: "100,000 iterations",
        processes: 1,
        blocks_per_process: 10,
        flags: &["-iterations=100000"],
        own_flags: &[],
    },
];

/// Prints Markdown tables, and returns whether all reports were identical.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let (upstream, mcasim) = (Tool::llvm("llvm-mca")?, Tool::mcasim(arguments.mcasim.as_deref())?);
    let x86 = blocks::load(&arguments.x86, arguments.seed)?;
    let aarch64 = blocks::load(&arguments.aarch64, arguments.seed)?;
    ensure!(x86.len().min(aarch64.len()) >= 1000, "each instruction set needs 1,000 blocks");

    println!("| Work | {} | Geometric mean |", CPUS.map(|(_, cpu)| cpu).join(" | "));
    println!("|{}", " --- |".repeat(CPUS.len() + 2));
    let mut differences = Vec::new();
    for work in &WORK {
        print!("| {} |", work.name);
        let mut product = 1.0;
        for (triple, cpu) in CPUS {
            let blocks = if triple == X86 { &x86 } else { &aarch64 };
            let (mut theirs, mut ours) = (0.0, 0.0);
            for batch in blocks.chunks(work.blocks_per_process).take(work.processes) {
                let (input, flags) = (as_regions(batch, 0), flags(triple, cpu, work.flags));
                let (expected, their_seconds) = time(&upstream, &flags, &input)?;
                let own_flags =
                    flags.into_iter().chain(work.own_flags.iter().map(|&flag| flag.into()));
                let (actual, our_seconds) = time(&mcasim, &own_flags.collect::<Vec<_>>(), &input)?;
                (theirs, ours) = (theirs + their_seconds, ours + our_seconds);
                differences.extend((actual != expected).then_some((work.name, cpu)));
            }
            product *= theirs / ours;
            print!(" {:.0}x ({:.1} ms) |", theirs / ours, 1e3 * ours / work.processes as f64);
        }
        println!(" **{:.0}x** |", product.powf(1.0 / CPUS.len() as f64));
    }
    print_growth(&mcasim, &x86)?;
    differences.iter().for_each(|(work, cpu)| eprintln!("the reports differ on {cpu}: {work}"));
    Ok(differences.is_empty())
}

fn flags(triple: &str, cpu: &str, others: &[&str]) -> Vec<String> {
    let target = [format!("-mtriple={triple}"), format!("-mcpu={cpu}")];
    let others = others.iter().chain(&["-skip-unsupported-instructions=any"]);
    target.into_iter().chain(others.map(|&flag| flag.into())).collect()
}

/// mcasim alone, as llvm-mca's cost grows with the square of the regions.
fn print_growth(mcasim: &Tool, blocks: &[Block]) -> Result<()> {
    let regions =
        |count| as_regions(&blocks.iter().cycle().take(count).cloned().collect::<Vec<_>>(), 0);
    let one_block = |count| {
        blocks.iter().cycle().flat_map(|block| block.split_inclusive('\n')).take(count).collect()
    };
    let inputs: [(&str, &dyn Fn(usize) -> String); 2] =
        [("Regions", &regions), ("Instructions in one block", &one_block)];
    println!("\n| On skylake | 10,000 | 100,000 |\n| --- | --- | --- |");
    for (name, input) in inputs {
        print!("| {name} |");
        for count in [10_000, 100_000] {
            print!(
                " {:.0} ms |",
                1e3 * time(mcasim, &flags(X86, "skylake", &[]), &input(count))?.1
            );
        }
        println!();
    }
    Ok(())
}

/// The output and the CPU seconds, of all threads. A short run is repeated, and the median counts.
fn time(tool: &Tool, flags: &[String], input: &str) -> Result<(Vec<u8>, f64)> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, input)?;
    let command = tool.command(flags).stdin_path(file.path()).stdout_capture().stderr_null();
    let mut samples = Vec::new();
    loop {
        let before = seconds_of_children()?;
        let output = command.run()?.stdout;
        samples.push(seconds_of_children()? - before);
        if samples.len() == 5 || samples.iter().sum::<f64>() > 0.5 {
            samples.sort_by(f64::total_cmp);
            return Ok((output, samples[samples.len() / 2]));
        }
    }
}

fn seconds_of_children() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}
