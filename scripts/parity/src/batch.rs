//! Spreads blocks over the models of an instruction set, with random flags.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use fastrand::Rng;
use mcasim::isa::InstructionSet;
use mcasim::{Target, Triple};

use crate::blocks::{Block, as_regions};

/// Blocks that run as regions of one input.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The number of the first block among all.
    pub first: usize,
    pub blocks: &'a [Block],
    pub flags: &'a [String],
}

impl Batch<'_> {
    pub fn input(&self) -> String {
        as_regions(self.blocks, self.first)
    }

    pub fn part(self, start: usize, end: usize) -> Self {
        Self { first: self.first + start, blocks: &self.blocks[start..end], ..self }
    }
}

/// The CPUs that share a model, each as the flags that select it.
pub struct Model {
    pub name: String,
    cpus: Vec<Vec<String>>,
}

/// Every model of the triple's instruction set, or those of `only` if that names CPUs.
pub fn models(triple: &str, only: &[String]) -> Result<Vec<Model>> {
    let isa = InstructionSet::of(Triple::parse(triple)?.architecture());
    let mut models = BTreeMap::<_, Vec<_>>::new();
    // Some RISC-V models have only CPUs of no width, or of 32 bits.
    let narrow = triple.replace("riscv64", "riscv32");
    for (triple, attribute) in [(triple, None), (&narrow, None), (triple, Some("+64bit"))] {
        let mut found = BTreeMap::<_, Vec<_>>::new();
        for cpu in isa.cpus().filter(|cpu| only.is_empty() || only.contains(&cpu.name)) {
            let runs = Target::new(triple, &cpu.name, attribute.unwrap_or_default()).is_ok();
            if let Some(model) = cpu.model.clone().filter(|_| runs) {
                let mut flags = vec![format!("-mtriple={triple}"), format!("-mcpu={}", cpu.name)];
                flags.extend(attribute.map(|attribute| format!("-mattr={attribute}")));
                found.entry(model).or_default().push(flags);
            }
        }
        found.append(&mut models);
        models = found;
    }
    ensure!(!models.is_empty(), "no such CPU has a model");
    Ok(models.into_iter().map(|(name, cpus)| Model { name, cpus }).collect())
}

/// Which flags are drawn at random.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Knobs {
    None,
    /// -dispatch, -register-file-size, -lqueue, -squeue, -noalias and -iterations
    Usual,
    /// Also the micro-op queue, the limits of the timeline and the ways of printing
    All,
}

impl Model {
    /// The flags that select one of the CPUs and set the knobs.
    pub fn draw_flags(&self, knobs: Knobs, rng: &mut Rng) -> Vec<String> {
        let mut flags = self.cpus[rng.usize(..self.cpus.len())].clone();
        for (level, name, percent, values) in KNOBS {
            if *level <= knobs && rng.u32(..100) < *percent {
                flags.push(format!("-{name}={}", rng.u32(values.clone())));
            }
        }
        flags
    }
}

/// Each with how often it is set. Of two for one flag, the later wins.
const KNOBS: &[(Knobs, &str, u32, RangeInclusive<u32>)] = &[
    (Knobs::Usual, "dispatch", 50, 1..=10),
    (Knobs::Usual, "register-file-size", 30, 1..=96),
    (Knobs::Usual, "lqueue", 30, 1..=24),
    (Knobs::Usual, "squeue", 30, 1..=24),
    (Knobs::Usual, "noalias", 50, 0..=0),
    (Knobs::Usual, "iterations", 60, 1..=150),
    (Knobs::Usual, "iterations", 30, 1..=20),
    (Knobs::All, "micro-op-queue-size", 40, 1..=16),
    (Knobs::All, "decoder-throughput", 30, 1..=6),
    (Knobs::All, "call-latency", 30, 0..=40),
    (Knobs::All, "timeline-max-iterations", 40, 1..=15),
    (Knobs::All, "timeline-max-cycles", 50, 0..=120),
    (Knobs::All, "show-barriers", 30, 1..=1),
    (Knobs::All, "print-imm-hex", 30, 1..=1),
    (Knobs::All, "disable-cb", 20, 1..=1),
];
