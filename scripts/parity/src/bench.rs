//! `parity bench`. docs/performance.md has the method.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use mcasim::engine::{Lowering, Options};
use mcasim::{Target, asm};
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

const BLOCKS: usize = 1000;
const ROUNDS: usize = 3;
/// mcasim's runs are short, so each round takes the mean of several.
const OWN_RUNS: u32 = 5;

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
        blocks_per_process: BLOCKS,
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
    let sources = |triple| if triple == X86 { &x86 } else { &aarch64 };
    let supported = CPUS.iter().map(|&(triple, cpu)| supported(sources(triple), triple, cpu));
    let supported = supported.collect::<Result<Vec<_>>>()?;

    println!("| Work | {} | Geometric mean |", CPUS.map(|(_, cpu)| cpu).join(" | "));
    println!("|{}", " --- |".repeat(CPUS.len() + 2));
    let mut differences = BTreeSet::new();
    for work in &WORK {
        print!("| {} |", work.name);
        let mut product = 1.0;
        for ((triple, cpu), blocks) in CPUS.into_iter().zip(&supported) {
            let (mut theirs, mut ours) = (0.0, 0.0);
            for batch in blocks.chunks(work.blocks_per_process).take(work.processes) {
                let (input, flags) = (as_regions(batch, 0), flags(triple, cpu, work.flags));
                let own_flags = work.own_flags.iter().map(|&flag| flag.into());
                let own_flags: Vec<_> = flags.iter().cloned().chain(own_flags).collect();
                // The two take turns, so that a busy spell of the machine slows both.
                for _ in 0..ROUNDS {
                    let (expected, their_seconds) = time(&upstream, &flags, &input, 1)?;
                    let (actual, our_seconds) = time(&mcasim, &own_flags, &input, OWN_RUNS)?;
                    (theirs, ours) = (theirs + their_seconds, ours + our_seconds);
                    differences.extend((actual != expected).then_some((work.name, cpu)));
                }
            }
            product *= theirs / ours;
            print!(
                " {:.0}x ({:.1} ms) |",
                theirs / ours,
                1e3 * ours / (work.processes * ROUNDS) as f64
            );
        }
        println!(" **{:.1}x** |", product.powf(1.0 / CPUS.len() as f64));
    }
    print_growth(&mcasim, &supported[1])?;
    differences.iter().for_each(|(work, cpu)| eprintln!("the reports differ on {cpu}: {work}"));
    Ok(differences.is_empty())
}

/// The first blocks of which the CPU's model has every instruction.
fn supported(blocks: &[Block], triple: &str, cpu: &str) -> Result<Vec<Block>> {
    let target = Target::new(triple, cpu, "")?;
    let mut lowering = Lowering::new(&target, &Options::default());
    let is_supported = |block: &&Block| {
        let program = asm::assemble(&target, "block.s", block, &asm::Options::default());
        program.is_ok_and(|program| lowering.lower(&program.regions[0].instructions).is_ok())
    };
    let blocks: Vec<_> = blocks.iter().filter(is_supported).take(BLOCKS).cloned().collect();
    ensure!(blocks.len() == BLOCKS, "fewer than {BLOCKS} of the blocks run on {cpu}");
    Ok(blocks)
}

fn flags(triple: &str, cpu: &str, others: &[&str]) -> Vec<String> {
    let target = [format!("-mtriple={triple}"), format!("-mcpu={cpu}")];
    target.into_iter().chain(others.iter().map(|&flag| flag.into())).collect()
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
                1e3 * time(mcasim, &flags(X86, "skylake", &[]), &input(count), 1)?.1
            );
        }
        println!();
    }
    Ok(())
}

/// The output, and the mean CPU seconds of all threads.
fn time(tool: &Tool, flags: &[String], input: &str, runs: u32) -> Result<(Vec<u8>, f64)> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, input)?;
    let command = tool.command(flags).stdin_path(file.path()).stdout_capture().stderr_null();
    let (before, mut output) = (seconds_of_children()?, Vec::new());
    for _ in 0..runs {
        output = command.run()?.stdout;
    }
    Ok((output, (seconds_of_children()? - before) / f64::from(runs)))
}

fn seconds_of_children() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}
