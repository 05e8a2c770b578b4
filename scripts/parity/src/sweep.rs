//! `parity sweep`.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};
use parity::batch::{self, Batch, Knobs};
use parity::blocks;
use parity::compare::{Rivals, Verdict, first_differing_view};
use parity::tool::Tool;
use rayon::prelude::*;

#[derive(Args)]
pub struct Arguments {
    /// BHive's .csv files, binaries, or folders of either
    #[arg(required = true)]
    sources: Vec<PathBuf>,
    /// The triple that the code is for
    #[arg(long, default_value = "x86_64-linux-gnu")]
    triple: String,
    /// Only these CPUs, instead of every model
    #[arg(long, value_delimiter = ',')]
    cpu: Vec<String>,
    /// Only this many blocks; a smaller sweep is the start of a larger one
    #[arg(long)]
    count: Option<usize>,
    #[arg(long, default_value = "all-views")]
    report: Report,
    #[arg(long, default_value = "usual")]
    knobs: Knobs,
    /// A flag for both programs, such as --flag=-mattr=+v
    #[arg(long)]
    flag: Vec<String>,
    /// A flag for mcasim alone, such as --own-flag=-check-invariants
    #[arg(long)]
    own_flag: Vec<String>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Blocks that share one process, one CPU and one set of flags
    #[arg(long, default_value = "25")]
    batch: NonZero<usize>,
    #[arg(long, default_value_t = 1)]
    jobs: usize,
    /// The program to test [default: the mcasim beside this program]
    #[arg(long)]
    mcasim: Option<PathBuf>,
    /// Keeps llvm-mca's output in cache/, and the blocks that differ in different/
    #[arg(long, default_value = "target/parity")]
    folder: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Report {
    Default,
    AllViews,
    Json,
    Tables,
    FullTables,
}

impl Report {
    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Default => &[],
            Self::AllViews => &["-all-views"],
            Self::Json => &["-all-views", "-json"],
            Self::Tables => &["-instruction-tables"],
            Self::FullTables => &["-instruction-tables=full"],
        }
    }
}

/// A batch takes well under a second, unless llvm-mca hangs on it.
const HANG: Duration = Duration::from_secs(10);

/// Whether every block that llvm-mca has a report for got the same one from mcasim.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let rivals = Rivals {
        upstream: Tool::llvm("llvm-mca")?
            .with_timeout(HANG)
            .cached_in(&arguments.folder.join("cache"))?,
        mcasim: Tool::mcasim(arguments.mcasim.as_deref())?,
        own_flags: arguments.own_flag.clone(),
    };
    let models = batch::models(&arguments.triple, &arguments.cpu)?;
    let mut blocks = blocks::load(&arguments.sources, arguments.seed)?;
    blocks.truncate(arguments.count.unwrap_or(usize::MAX));
    let saved = arguments.folder.join("different");
    if saved.exists() {
        fs::remove_dir_all(&saved)?;
    }
    fs::create_dir_all(&saved)?;

    let size = arguments.batch.get();
    let compare = |(index, blocks): (usize, &[String])| {
        let model = &models[index % models.len()];
        let mut rng = fastrand::Rng::with_seed(arguments.seed.rotate_left(32) ^ index as u64);
        let mut flags = model.draw_flags(arguments.knobs, &mut rng);
        flags.push("-skip-unsupported-instructions=any".into());
        flags.extend(arguments.report.flags().iter().map(|&flag| flag.into()));
        flags.extend_from_slice(&arguments.flag);
        let batch = Batch { first: index * size, blocks, flags: &flags };
        let verdicts = rivals.compare(batch)?.into_iter().enumerate();
        let kinds =
            verdicts.map(|(at, verdict)| record(&rivals, batch.part(at, at + 1), verdict, &saved));
        Ok((&model.name, kinds.collect::<Result<Vec<_>>>()?))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs).build()?;
    let batches: Result<Vec<_>> =
        pool.install(|| blocks.par_chunks(size).enumerate().map(compare).collect());
    Ok(print_totals(batches?, &saved))
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Identical,
    Different(String),
    NotCompared(&'static str),
}

/// Lists and saves a block that differs, or that llvm-mca fails on.
fn record(rivals: &Rivals, block: Batch, verdict: Verdict, folder: &Path) -> Result<Kind> {
    let (name, flags) = (format!("b{}", block.first), block.flags.join(" "));
    let save = |extension, text| fs::write(folder.join(&name).with_extension(extension), text);
    let input = format!("# flags: {flags}\n{}", block.input());
    match verdict {
        Verdict::Identical => Ok(Kind::Identical),
        Verdict::Unsupported => Ok(Kind::NotCompared("no instruction is supported")),
        Verdict::UpstreamFailed(failure) => {
            save("s", input)?;
            save("failure", failure)?;
            Ok(Kind::NotCompared("llvm-mca fails"))
        }
        Verdict::Different { expected, actual } => {
            let mut view = first_differing_view(&expected, &actual).to_owned();
            if ["Critical sequence", "BottleneckAnalysis"].contains(&view.as_str())
                && has_tied_producers(block)
            {
                view += ", with tied producers";
            }
            if rivals.compare(block)? == [Verdict::Identical] {
                view += ", but not when the block runs alone";
            }
            println!("{name} differs in {view}: {flags}");
            save("s", input)?;
            save("expected", expected)?;
            save("actual", actual)?;
            Ok(Kind::Different(view))
        }
    }
}

/// Whether llvm-mca's critical sequence depends on the layout of its heap.
fn has_tied_producers(block: Batch) -> bool {
    let regions = mcasim::cli::Command::new(block.flags).input(block.input()).run().regions;
    regions
        .iter()
        .flat_map(|region| &region.report.bottlenecks)
        .any(|found| found.has_tied_producers)
}

fn print_totals(batches: Vec<(&String, Vec<Kind>)>, saved: &Path) -> bool {
    let mut by_model = BTreeMap::<_, (usize, usize)>::new();
    let mut by_kind = BTreeMap::<_, usize>::new();
    for (model, kinds) in batches {
        let (identical, compared) = by_model.entry(model).or_default();
        for kind in kinds {
            *identical += usize::from(kind == Kind::Identical);
            *compared += usize::from(!matches!(kind, Kind::NotCompared(_)));
            *by_kind.entry(kind).or_default() += 1;
        }
    }
    for (model, (identical, compared)) in &by_model {
        println!("{identical:7} of {compared:6} on {model}");
    }
    for (kind, count) in by_kind {
        match kind {
            Kind::Identical => {}
            Kind::Different(view) => println!("{count:7} differ in {view}"),
            Kind::NotCompared(reason) => println!("{count:7} not compared: {reason}"),
        }
    }
    let identical: usize = by_model.values().map(|(identical, _)| identical).sum();
    let compared: usize = by_model.values().map(|(_, compared)| compared).sum();
    let percent = 100.0 * identical as f64 / compared.max(1) as f64;
    println!("{identical} of {compared} identical ({percent:.3}%) on {} models", by_model.len());
    if identical < compared {
        println!("inputs and both reports are in {}", saved.display());
    }
    compared > 0 && identical == compared
}
