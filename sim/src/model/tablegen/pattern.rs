//! The patterns of `instregex`.

use std::ops::Range;
use std::rc::Rc;

use mcasim_tablegen::regex_from_posix;
use regex::bytes::RegexBuilder;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::Look;
use regex_syntax::hir::literal::Extractor;

const LARGEST_AUTOMATON: usize = 1 << 20;

/// The positions of the `sorted_names` that begin with a match.
pub(super) fn matches(pattern: &str, sorted_names: &[Rc<str>]) -> Result<Vec<usize>, String> {
    let pattern = regex_from_posix(pattern);
    // With its own anchor a pattern is taken as it is, so that in `^A|B` the B may be anywhere.
    let anchored = if pattern.starts_with('^') { pattern } else { format!("^({pattern})") };
    let syntax = ParserBuilder::new().unicode(false).utf8(false).build().parse(&anchored);
    let syntax = syntax.map_err(|error| match error {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        other => other.to_string(),
    })?;
    let regex = RegexBuilder::new(&anchored).unicode(false).size_limit(LARGEST_AUTOMATON).build();
    let regex = regex.map_err(|error| error.to_string())?;

    // A model has thousands of patterns, and a target tens of thousands of names.
    let is_anchored = syntax.properties().look_set_prefix().contains(Look::Start);
    let prefixes = Extractor::new().extract(&syntax);
    let mut candidates: Vec<usize> = match prefixes.literals().filter(|_| is_anchored) {
        Some(prefixes) => prefixes
            .iter()
            .flat_map(|prefix| starting_with(prefix.as_bytes(), sorted_names))
            .collect(),
        None => (0..sorted_names.len()).collect(),
    };
    candidates.sort_unstable();
    candidates.dedup();
    candidates.retain(|&index| regex.is_match(sorted_names[index].as_bytes()));
    Ok(candidates)
}

fn starting_with(prefix: &[u8], sorted_names: &[Rc<str>]) -> Range<usize> {
    let start = sorted_names.partition_point(|name| name.as_bytes() < prefix);
    start..start + sorted_names[start..].partition_point(|name| name.as_bytes().starts_with(prefix))
}
