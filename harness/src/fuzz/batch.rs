//! Compares many blocks in one run of each program, as regions of one input.

use std::collections::HashMap;

use super::{Cpu, screen};
use crate::subject::{Binary, Fault, Input, Job, Outcome, Output, Subject};

/// Lines of assembly.
pub(super) type Block = Vec<String>;

/// All of a job but its input.
#[derive(Clone)]
pub(super) struct Setup<'a> {
    pub cpu: &'a Cpu,
    pub iterations: u32,
    /// Flags that may be left out.
    pub knobs: Vec<String>,
}

pub(super) struct Batch<'a> {
    pub setup: Setup<'a>,
    pub blocks: Vec<Block>,
}

pub(super) enum Verdict {
    Same,
    BothRefuse,
    Differs(Mismatch),
    /// Upstream gave no answer, or the run was cut short.
    NotCompared(Fault),
    /// It was kept from both programs, since upstream is likely to hang on it.
    Withheld,
}

pub(super) struct Mismatch {
    pub ours: Outcome,
    pub theirs: Output,
}

#[derive(Clone, Copy)]
pub(super) struct Comparer<'a> {
    pub subject: &'a Subject,
    pub upstream: &'a Binary,
}

impl Setup<'_> {
    pub fn job(&self, asm: String) -> Job {
        let mut flags = vec![format!("-iterations={}", self.iterations), "-all-views".into()];
        let attributes = self.cpu.target.attributes();
        flags.extend((!attributes.is_empty()).then(|| format!("-mattr={attributes}")));
        flags.extend(self.knobs.iter().cloned());
        let (triple, cpu) = (self.cpu.target.triple().into(), self.cpu.name.clone());
        Job { triple, cpu, model: None, flags, input: Input::Text(asm.into()) }
    }
}

impl Comparer<'_> {
    /// A verdict per block.
    pub fn compare(&self, setup: &Setup, blocks: &[Block]) -> Vec<Verdict> {
        let hangs = screen::hangs(setup, blocks);
        let safe = blocks.iter().zip(&hangs).filter(|(_, hangs)| !**hangs);
        let safe: Vec<_> = safe.map(|(block, _)| block.clone()).collect();
        let mut verdicts = self.compare_together(setup, &safe).into_iter();
        hangs
            .iter()
            .filter_map(|&hangs| if hangs { Some(Verdict::Withheld) } else { verdicts.next() })
            .collect()
    }

    fn compare_together(&self, setup: &Setup, blocks: &[Block]) -> Vec<Verdict> {
        if blocks.len() <= 1 {
            return blocks.iter().map(|block| self.compare_alone(setup, block)).collect();
        }
        let job = setup.job(as_regions(blocks));
        match (self.subject.run(&job), self.upstream.run(&job)) {
            (Ok(ours), Ok(theirs)) if ours.succeeded() && theirs.succeeded() => {
                let (ours, theirs) = (by_region(&ours.stdout), by_region(&theirs.stdout));
                let report = |reports: &HashMap<usize, &str>, index| Output {
                    exit_code: 0,
                    stdout: reports.get(&index).copied().unwrap_or_default().into(),
                    stderr: String::new(),
                };
                (0..blocks.len())
                    .map(|i| self.verdict(Ok(report(&ours, i)), Ok(report(&theirs, i))))
                    .collect()
            }
            (Err(Fault::Interrupted), _) | (_, Err(Fault::Interrupted)) => {
                blocks.iter().map(|_| Verdict::NotCompared(Fault::Interrupted)).collect()
            }
            // Halving would wait for the same slow block again at each level.
            (Err(Fault::TimedOut(_)), _) | (_, Err(Fault::TimedOut(_))) => {
                blocks.iter().map(|block| self.compare_alone(setup, block)).collect()
            }
            (ours, theirs) => self.bisect(setup, blocks, self.verdict(ours, theirs)),
        }
    }

    pub fn compare_alone(&self, setup: &Setup, block: &[String]) -> Verdict {
        self.compare_job(&setup.job(as_text(block)))
    }

    pub fn compare_job(&self, job: &Job) -> Verdict {
        self.verdict(self.subject.run(job), self.upstream.run(job))
    }

    /// Finds the blocks that made a whole batch fail.
    fn bisect(&self, setup: &Setup, blocks: &[Block], whole: Verdict) -> Vec<Verdict> {
        let (left, right) = blocks.split_at(blocks.len() / 2);
        let mut verdicts = self.compare_together(setup, left);
        verdicts.extend(self.compare_together(setup, right));
        // A mismatch that needs both halves is still a mismatch.
        if matches!(whole, Verdict::Differs(_))
            && verdicts.iter().all(|v| matches!(v, Verdict::Same))
        {
            verdicts[0] = whole;
        }
        verdicts
    }

    fn verdict(&self, ours: Outcome, theirs: Outcome) -> Verdict {
        match (ours, theirs) {
            (Err(fault @ (Fault::Interrupted | Fault::NotStarted(_))), _) => {
                Verdict::NotCompared(fault)
            }
            // mcasim must not crash even where upstream does. Another build of LLVM may.
            (Err(fault), Err(_)) if matches!(self.subject, Subject::Builtin(_)) => {
                let theirs = Output { exit_code: 1, stdout: String::new(), stderr: String::new() };
                Verdict::Differs(Mismatch { ours: Err(fault), theirs })
            }
            (_, Err(fault)) => Verdict::NotCompared(fault),
            (Ok(ours), Ok(theirs)) if !ours.succeeded() && !theirs.succeeded() => {
                Verdict::BothRefuse
            }
            (Ok(ours), Ok(theirs)) if ours.matches(&theirs) => Verdict::Same,
            (ours, Ok(theirs)) => Verdict::Differs(Mismatch { ours, theirs }),
        }
    }
}

pub(super) fn as_text(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

/// Each block is a region named by its position. At the start of a line, `#` is a comment on every
/// target and in every version of LLVM.
pub(super) fn as_regions(blocks: &[Block]) -> String {
    let region = |(index, block): (usize, &Block)| {
        format!("# LLVM-MCA-BEGIN {index}\n{}# LLVM-MCA-END\n", as_text(block))
    };
    blocks.iter().enumerate().map(region).collect()
}

/// The report on each region, without its heading.
fn by_region(report: &str) -> HashMap<usize, &str> {
    let mut parts = report.split("] Code Region - ").skip(1).peekable();
    let mut reports = HashMap::new();
    while let Some(part) = parts.next() {
        let end = part.rfind("\n[").filter(|_| parts.peek().is_some()).unwrap_or(part.len());
        let (name, text) = part[..end].split_once("\n\n").unwrap_or((part, ""));
        reports.extend(name.parse().ok().map(|index: usize| (index, text)));
    }
    reports
}
