//! Learns how each native instruction set is written. See docs/syntax.md.

mod oracle;
