//! Random flags.

use fastrand::Rng;

/// With this, instructions that the model lacks stay in the input, so that the two programs must
/// agree on which those are.
pub(super) const SKIP_UNMODELLED: &str = "-skip-unsupported-instructions=lack-sched";

/// Each flag, how rarely it is drawn, and its values.
const KNOBS: &[(&str, u8, &[&str])] = &[
    ("-dispatch", 3, &["1", "2", "3", "4", "5", "6", "8", "12"]),
    ("-register-file-size", 4, &["1", "2", "5", "8", "16", "40"]),
    ("-lqueue", 4, &["1", "2", "3", "8"]),
    ("-squeue", 4, &["1", "2", "3", "8"]),
    ("-noalias", 3, &["false"]),
    ("-micro-op-queue-size", 8, &["1", "2", "4", "9"]),
    ("-decoder-throughput", 8, &["1", "2", "4"]),
    ("-call-latency", 8, &["1", "7"]),
    ("-print-imm-hex", 10, &["true"]),
    ("-disable-cb", 16, &["true"]),
];

pub(super) fn draw(rng: &mut Rng) -> Vec<String> {
    let mut knob = |&(flag, rarity, values): &(&str, u8, &[&str])| {
        (rng.u8(..rarity) == 0).then(|| format!("{flag}={}", values[rng.usize(..values.len())]))
    };
    let mut knobs: Vec<_> = KNOBS.iter().filter_map(&mut knob).collect();
    knobs.extend((rng.u8(..8) == 0).then(|| SKIP_UNMODELLED.into()));
    knobs
}

/// Each order of magnitude is equally likely: short runs are cheap, and long ones fill the buffers.
pub(super) fn iterations(max: u32, rng: &mut Rng) -> u32 {
    f64::from(max).powf(rng.f64()).ceil() as u32
}
