//! Real basic blocks, and the means to run mcasim and llvm-mca on them.

pub mod batch;
pub mod blocks;
pub mod compare;
pub mod tool;
