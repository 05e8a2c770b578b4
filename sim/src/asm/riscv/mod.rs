//! RISC-V syntax.
