//! What the assembler asks of each instruction set.
