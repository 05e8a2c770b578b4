use std::str::Chars;

/// Rewrites a POSIX extended regular expression, as TableGen has them, for the `regex` crate.
///
/// ```
/// assert_eq!(mcasim_tablegen::regex_from_posix(r"[[a][[:digit:]]\d{x"), r"[\[a][[:digit:]]d\{x");
/// ```
pub fn regex_from_posix(pattern: &str) -> String {
    let mut rewritten = String::new();
    let mut rest = pattern.chars();
    while let Some(next) = rest.next() {
        match next {
            // A backslash only ever quotes: there is no `\d` or `\b`.
            '\\' if let Some(quoted) = rest.next() => push_literal(quoted, &mut rewritten),
            '{' if !rest.as_str().starts_with(|next: char| next.is_ascii_digit()) => {
                push_literal(next, &mut rewritten);
            }
            '[' => push_set(&mut rest, &mut rewritten),
            _ => rewritten.push(next),
        }
    }
    rewritten
}

fn push_literal(literal: char, rewritten: &mut String) {
    *rewritten += &regex::escape(literal.encode_utf8(&mut [0; 4]));
}

/// Inside brackets nothing is special but ranges and named classes.
fn push_set(rest: &mut Chars, rewritten: &mut String) {
    rewritten.push('[');
    if rest.as_str().starts_with('^') {
        rewritten.extend(rest.next());
    }
    let start = rewritten.len();
    while let Some(next) = rest.next() {
        match next {
            ']' if rewritten.len() > start => return rewritten.push(']'),
            '[' if rest.as_str().starts_with(':') => {
                rewritten.push('[');
                rewritten.extend(rest.take_while(|&inner| inner != ']'));
                rewritten.push(']');
            }
            '-' => rewritten.push('-'),
            _ => push_literal(next, rewritten),
        }
    }
}
