//! Asks the simulator which lines are worth sending to upstream.

use mcasim::Target;
use mcasim::asm;
use mcasim::engine::{self, Lowering};

use super::batch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Simulated,
    Unmodelled,
    Unreadable,
}

/// The fate of each line, in one run of the assembler, which may be another process.
pub(super) fn fates<'a>(target: &Target, lines: impl Iterator<Item = &'a String>) -> Vec<Fate> {
    let blocks: Vec<_> = lines.map(|line| vec![line.clone()]).collect();
    let mut options = asm::Options::default();
    options.skip_parse_failures = true;
    options.ignore_instruments = true;
    let program = asm::assemble(target, "blocks", &batch::as_regions(&blocks), &options);

    let mut lowering = Lowering::new(target, &engine::Options::default());
    let mut fates = vec![Fate::Unreadable; blocks.len()];
    for region in program.iter().flat_map(|program| &program.regions) {
        let fate = region.name.parse().ok().and_then(|index: usize| fates.get_mut(index));
        if let Some(fate) = fate.filter(|_| !region.instructions.is_empty()) {
            let is_modelled = region.instructions.iter().all(|one| lowering.check(one).is_ok());
            *fate = if is_modelled { Fate::Simulated } else { Fate::Unmodelled };
        }
    }
    fates
}
