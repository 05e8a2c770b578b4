//! Bounds that keep any input quick to read or to refuse. docs/input.md lists them.

/// Bytes of input, included files counted.
pub(super) const INPUT_BYTES: usize = 128 << 20;
/// Instructions, labels and the directives that matter. Data and debug tables do not count.
pub(super) const STATEMENTS: usize = 4_000_000;
/// Bytes in one of those statements.
pub(super) const STATEMENT_BYTES: usize = 1 << 20;
/// Instructions in all regions together, where overlapping regions count theirs again.
pub(super) const REGION_INSTRUCTIONS: usize = 4_000_000;
/// Statements that macros and repetitions produce.
pub(super) const EXPANDED_STATEMENTS: usize = 1_000_000;
/// Bytes that macros and repetitions produce.
pub(super) const EXPANDED_BYTES: usize = 32 << 20;
/// Macros, repetitions and included files inside one another.
pub(super) const NESTING: usize = 100;
/// Conditions inside one another. A recursive macro opens a few at each level.
pub(super) const CONDITIONS: usize = 10_000;
/// `.include` directives carried out.
pub(super) const INCLUDES: usize = 10_000;
/// Operands, signs and parentheses in one expression.
pub(super) const EXPRESSION_TERMS: usize = 256;
/// Errors shown, and warnings shown.
pub(super) const MESSAGES: usize = 100;
/// Bytes of a line that a message quotes.
pub(super) const QUOTED_BYTES: usize = 4096;
