//! x86 syntax, AT&T and Intel.
