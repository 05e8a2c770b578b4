//! `parity slope`. docs/parity.md has the method.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use mcasim::cli::Command;
use parity::batch::{self, Knobs};
use parity::blocks::{self, as_regions};
use parity::tool::Tool;

#[derive(Args)]
pub struct Arguments {
    /// BHive's .csv files, binaries, or folders of either
    #[arg(required = true)]
    sources: Vec<PathBuf>,
    /// The triple that the code is for
    #[arg(long, default_value = "x86_64-linux-gnu")]
    triple: String,
    #[arg(long, default_value_t = 1000)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

const BATCH: usize = 10;
/// Past any warm-up.
const FEW: u64 = 1000;
/// The iterations between the two runs: a multiple of most periods.
const GAP: u64 = 5040;
/// A pace with a larger denominator would take llvm-mca too long to confirm exactly.
const LONGEST_PERIOD: u64 = 100;

/// Whether every block has llvm-mca's slope, to the two decimals that are printed.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let upstream = Tool::llvm("llvm-mca")?;
    let models = batch::models(&arguments.triple, &[])?;
    let mut blocks = blocks::load(&arguments.sources, arguments.seed)?;
    blocks.truncate(arguments.count);
    let mut rng = fastrand::Rng::with_seed(arguments.seed);
    let (mut compared, mut near, mut exact) = (0, 0, 0);
    for ((index, blocks), model) in blocks.chunks(BATCH).enumerate().zip(models.iter().cycle()) {
        let mut flags = model.draw_flags(Knobs::None, &mut rng);
        flags.push("-skip-unsupported-instructions=any".into());
        let input = as_regions(blocks, index * BATCH);
        let [few, many] =
            [FEW, FEW + GAP].map(|count| total_cycles(&upstream, &flags, count, &input));
        let (few, many) = (few?, many?);
        let own_flags = flags.iter().map(String::as_str).chain(["-steady-state"]);
        let regions = Command::new(own_flags).input(input).run().regions;
        ensure!(regions.len() == few.len(), "the programs keep different regions: {flags:?}");

        for (region, (few, many)) in regions.iter().zip(few.into_iter().zip(many)) {
            let pace = region.report.steady_state.as_ref().expect("it was asked for");
            let (mut cycles, mut iterations) = (many - few, GAP);
            if cycles * pace.iterations != pace.cycles * GAP && pace.iterations <= LONGEST_PERIOD {
                // The slope is exact only across whole periods.
                iterations *= pace.iterations;
                let alone: String =
                    region.region.lines.iter().map(|line| format!("{}\n", line.text)).collect();
                cycles = total_cycles(&upstream, &flags, FEW + iterations, &alone)?[0] - few;
            }
            let (slope, ours) = (cycles as f64 / iterations as f64, pace.cycles_per_iteration());
            compared += 1;
            exact += usize::from(cycles * pace.iterations == pace.cycles * iterations);
            if (slope - ours).abs() < 0.005 {
                near += 1;
            } else {
                let name = &region.region.name;
                println!("{name}: {ours:.4}, llvm-mca {slope:.4}: {}", flags.join(" "));
            }
        }
    }
    println!("{near} of {compared} equal to two decimals, {exact} as fractions");
    Ok(compared > 0 && near == compared)
}

fn total_cycles(tool: &Tool, flags: &[String], iterations: u64, input: &str) -> Result<Vec<u64>> {
    let flags = [flags, &[format!("-iterations={iterations}")]].concat();
    let report = tool.run(&flags, input)?.map_err(|failure| anyhow!("llvm-mca: {failure}"))?;
    let totals = report.lines().filter_map(|line| line.strip_prefix("Total Cycles:"));
    totals.map(|total| Ok(total.trim().parse()?)).collect()
}
