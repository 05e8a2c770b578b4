//! Compares the two programs' output on a batch, block by block.

use std::collections::HashMap;

use anyhow::Result;

use crate::batch::Batch;
use crate::tool::Tool;

pub struct Rivals {
    pub upstream: Tool,
    pub mcasim: Tool,
    /// Passed to mcasim alone.
    pub own_flags: Vec<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Identical,
    /// Neither program has a report, as the CPU supports none of the instructions.
    Unsupported,
    /// llvm-mca crashed or gave an error.
    UpstreamFailed(String),
    Different {
        expected: String,
        actual: String,
    },
}

impl Rivals {
    /// A verdict for each block. A batch on which a program fails is halved to find the cause.
    pub fn compare(&self, batch: Batch) -> Result<Vec<Verdict>> {
        let (input, length) = (batch.input(), batch.blocks.len());
        let expected = self.upstream.run(batch.flags, &input)?;
        let actual = self.mcasim.run(&[batch.flags, &self.own_flags].concat(), &input)?;
        let is_empty = |failure: &str| failure.contains("no assembly instructions found");
        let verdict = match (expected, actual) {
            (Ok(expected), Ok(actual)) => return Ok(verdicts(batch, &expected, &actual)),
            _ if length > 1 => {
                let mut verdicts = self.compare(batch.part(0, length / 2))?;
                verdicts.extend(self.compare(batch.part(length / 2, length))?);
                return Ok(verdicts);
            }
            (Err(expected), Err(actual)) if is_empty(&expected) && is_empty(&actual) => {
                Verdict::Unsupported
            }
            (Err(failure), _) if !is_empty(&failure) => Verdict::UpstreamFailed(failure),
            (Ok(expected) | Err(expected), Ok(actual) | Err(actual)) => {
                Verdict::Different { expected, actual }
            }
        };
        Ok(vec![verdict])
    }
}

fn verdicts(batch: Batch, expected: &str, actual: &str) -> Vec<Verdict> {
    let different = |expected: Option<&str>, actual: Option<&str>| Verdict::Different {
        expected: expected.unwrap_or("no report\n").into(),
        actual: actual.unwrap_or("no report\n").into(),
    };
    let (expected_regions, actual_regions) = (regions(expected), regions(actual));
    // What lies between the regions counts against all of them.
    let frame_differs = expected_regions == actual_regions && expected != actual;
    let verdict = |number| match (
        expected_regions.get(&number).copied(),
        actual_regions.get(&number).copied(),
    ) {
        _ if frame_differs => different(Some(expected), Some(actual)),
        (None, None) => Verdict::Unsupported,
        (expected, actual) if expected == actual => Verdict::Identical,
        (expected, actual) => different(expected, actual),
    };
    (batch.first..).take(batch.blocks.len()).map(verdict).collect()
}

/// The report on each block, by its number, from text or JSON.
fn regions(output: &str) -> HashMap<usize, &str> {
    if output.starts_with('{') {
        let bodies = output.split("\n    {\n").filter_map(|rest| rest.split_once("\n    }"));
        let number =
            |body: &str| body.split_once("\"Name\": \"b")?.1.split_once('"')?.0.parse().ok();
        return bodies.filter_map(|(body, _)| Some((number(body)?, body))).collect();
    }
    let mut pieces = output.split("] Code Region - b").skip(1).peekable();
    let mut regions = HashMap::new();
    while let Some(piece) = pieces.next() {
        // All but the last end in the start of the next heading.
        let end = pieces.peek().and_then(|_| piece.rfind("\n[")).unwrap_or(piece.len());
        let numbered = piece[..end].split_once('\n');
        regions.extend(numbered.and_then(|(number, body)| Some((number.parse().ok()?, body))));
    }
    regions
}

/// The heading of the text view, or the key of the JSON view, in which two reports first differ.
pub fn first_differing_view<'a>(expected: &'a str, actual: &'a str) -> &'a str {
    const HEADINGS: &[&str] = &[
        "exit status",
        "signal",
        "no report",
        "Iterations",
        "Cycles with backend pressure",
        "Critical sequence",
        "Instruction Info",
        "Dynamic Dispatch",
        "Schedulers",
        "Retire Control Unit",
        "Register File statistics",
        "Resources",
        "Timeline view",
        "Average Wait times",
    ];
    let heading = |line: &'a str| match line.strip_prefix("      \"") {
        Some(key) => key.split('"').next(),
        None => HEADINGS.iter().copied().find(|heading| line.starts_with(heading)),
    };
    let mut view = "start";
    for (expected, actual) in expected.lines().zip(actual.lines()) {
        view = heading(actual).or(heading(expected)).unwrap_or(view);
        if expected != actual {
            break;
        }
    }
    view
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(expected: &str, actual: &str) -> Vec<Verdict> {
        verdicts(Batch { first: 7, blocks: &vec![String::new(); 3], flags: &[] }, expected, actual)
    }

    #[test]
    fn each_block_gets_its_own_verdict() {
        let text = |last| format!("\n[0] Code Region - b7\nsame\n\n[1] Code Region - b9\n{last}\n");
        let different = Verdict::Different { expected: "one\n".into(), actual: "two\n".into() };
        let verdicts = check(&text("one"), &text("two"));
        assert_eq!(verdicts, [Verdict::Identical, Verdict::Unsupported, different]);
    }

    #[test]
    fn a_difference_outside_the_regions_counts_against_all() {
        let json = |cpu| format!("{{\n    {{\n      \"Name\": \"b7\"\n    }}\n  \"{cpu}\"\n}}");
        assert_eq!(check(&json("a"), &json("a"))[0], Verdict::Identical);
        let verdicts = check(&json("a"), &json("b"));
        assert!(verdicts.iter().all(|verdict| matches!(verdict, Verdict::Different { .. })));
    }
}
