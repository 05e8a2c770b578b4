//! Makes a mismatch small, keeping its signature.

use std::sync::LazyLock;

use regex::Regex;

use super::batch::{Block, Comparer, Setup, Verdict};
use super::screen::{self, Fate};
use super::signature::Signature;

/// What makes an operand plainer, on any instruction set. The assembler sorts out the nonsense.
const SIMPLIFICATIONS: &[(&str, &str)] = &[
    (r" ?\{(%k\d|z|1to\d+)\}", ""),
    (r"%[a-z]s:", ""),
    (r"\((%\w+),[^)]*\)", "($1)"),
    (r"-?\w+\(", "("),
    (r", (lsl|lsr|asr|ror|[su]xt[bhwx])( #\w+)?", ""),
    (r"\[(\w+), [^\]]*\]", "[$1]"),
    (r", v0\.t", ""),
    (r"([ ,$#])-?(0x[0-9a-fA-F]+|[2-9]|\d\d+)\b", "${1}1"),
];

/// A block on which the two programs differ.
#[derive(Clone)]
pub(super) struct Witness<'a> {
    pub setup: Setup<'a>,
    pub block: Block,
}

pub(super) struct Shrinker<'a> {
    pub comparer: Comparer<'a>,
    pub signature: &'a Signature,
}

impl Shrinker<'_> {
    /// Every step makes the witness smaller, so this ends.
    pub fn shrink<'a>(&self, mut witness: Witness<'a>) -> Witness<'a> {
        while let Some(smaller) = (self.fewer_instructions(&witness))
            .or_else(|| self.fewer_knobs(&witness))
            .or_else(|| self.fewer_iterations(&witness))
            .or_else(|| self.plainer_operands(&witness))
        {
            witness = smaller;
        }
        witness
    }

    pub fn reproduces(&self, witness: &Witness) -> bool {
        self.shows(&self.comparer.compare_alone(&witness.setup, &witness.block))
    }

    fn shows(&self, verdict: &Verdict) -> bool {
        matches!(verdict, Verdict::Differs(mismatch) if mismatch.has(self.signature))
    }

    /// Tries each line alone, then the block without each half, each quarter, and so on.
    fn fewer_instructions<'a>(&self, witness: &Witness<'a>) -> Option<Witness<'a>> {
        let block = &witness.block;
        if block.len() <= 1 {
            return None;
        }
        let alone = block.iter().map(|line| vec![line.clone()]).collect();
        let without_runs = |length: usize| {
            let without = |start: usize| {
                [&block[..start], &block[block.len().min(start + length)..]].concat()
            };
            (0..block.len()).step_by(length).map(without).collect()
        };
        let halved = |&length: &usize| (length > 1).then_some(length / 2);
        let lengths =
            std::iter::successors(Some(block.len() / 2), halved).filter(|_| block.len() > 2);
        std::iter::once(alone)
            .chain(lengths.map(without_runs))
            .find_map(|blocks| self.first_of(witness, blocks))
    }

    fn fewer_knobs<'a>(&self, witness: &Witness<'a>) -> Option<Witness<'a>> {
        let knobs = &witness.setup.knobs;
        let without = |position: usize| [&knobs[..position], &knobs[position + 1..]].concat();
        let candidates =
            (knobs.len() > 1).then(Vec::new).into_iter().chain((0..knobs.len()).map(without));
        self.first_setup(witness, candidates.map(|knobs| Setup { knobs, ..witness.setup.clone() }))
    }

    fn fewer_iterations<'a>(&self, witness: &Witness<'a>) -> Option<Witness<'a>> {
        let counts =
            (0..u32::BITS).map(|power| 1 << power).take_while(|&n| n < witness.setup.iterations);
        self.first_setup(
            witness,
            counts.map(|iterations| Setup { iterations, ..witness.setup.clone() }),
        )
    }

    fn plainer_operands<'a>(&self, witness: &Witness<'a>) -> Option<Witness<'a>> {
        let edits: Vec<_> = (witness.block.iter().enumerate())
            .flat_map(|(position, line)| {
                plainer(line).into_iter().map(move |line| (position, line))
            })
            .collect();
        let fates = screen::fates(&witness.setup.cpu.target, edits.iter().map(|(_, line)| line));
        let wanted = |fate| fate == Fate::Simulated || *self.signature == Signature::SubjectRefuses;
        let edited = |((position, line), _)| {
            let mut block = witness.block.clone();
            block[position] = line;
            block
        };
        self.first_of(
            witness,
            edits.into_iter().zip(fates).filter(|&(_, fate)| wanted(fate)).map(edited).collect(),
        )
    }

    /// Looks at all the blocks in one batch, then makes sure that the chosen one needs no other.
    fn first_of<'a>(&self, witness: &Witness<'a>, blocks: Vec<Block>) -> Option<Witness<'a>> {
        let verdicts = self.comparer.compare(&witness.setup, &blocks);
        (blocks.into_iter().zip(verdicts))
            .filter(|(_, verdict)| self.shows(verdict))
            .map(|(block, _)| Witness { setup: witness.setup.clone(), block })
            .find(|candidate| self.reproduces(candidate))
    }

    fn first_setup<'a>(
        &self,
        witness: &Witness,
        setups: impl Iterator<Item = Setup<'a>>,
    ) -> Option<Witness<'a>> {
        setups
            .map(|setup| Witness { setup, block: witness.block.clone() })
            .find(|w| self.reproduces(w))
    }
}

/// The line with one operand made plainer, in each way that there is.
fn plainer(line: &str) -> Vec<String> {
    static RULES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        let compile =
            |&(pattern, plain)| (Regex::new(pattern).expect("the pattern is valid"), plain);
        SIMPLIFICATIONS.iter().map(compile).collect()
    });
    let mut lines = Vec::new();
    for (pattern, plain) in RULES.iter() {
        for found in pattern.find_iter(line) {
            let replacement = pattern.replace(found.as_str(), *plain);
            lines.push([&line[..found.start()], &replacement, &line[found.end()..]].concat());
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    #[test]
    fn operands_get_plainer_until_nothing_is_left_to_do() {
        let plainest = |line: &str| {
            std::iter::successors(Some(line.to_string()), |line| super::plainer(line).pop())
                .last()
                .unwrap()
        };
        assert_eq!(
            plainest("valignd $-77, %fs:64(%rax,%rbx,4){1to16}, %zmm21, %zmm2 {%k3} {z}"),
            "valignd $1, (%rax), %zmm21, %zmm2"
        );
        assert_eq!(plainest("ldr x10, [x2, w3, sxtw #3]"), "ldr x10, [x2]");
    }
}
