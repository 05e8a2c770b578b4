//! Bounds that keep any input quick to read or to refuse. docs/input.md lists them.

/// Bytes of input, included files counted.
pub(super) const INPUT_BYTES: usize = 256 << 20;
/// Operands, signs and parentheses in one expression.
pub(super) const EXPRESSION_TERMS: usize = 256;
