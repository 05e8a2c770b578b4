//! Instruction forms learned from LLVM. Shared with the pack generator; not a stable API.
