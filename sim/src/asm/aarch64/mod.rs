//! AArch64 syntax.
