//! Scores random variants of a loop, as a superoptimiser would, and times that.
//!
//!     cargo run --release -p mcasim --example score_blocks

use std::error::Error;
use std::time::Instant;

use mcasim::engine::{Lowering, Options, Simulator};
use mcasim::{Target, asm};

const LOOP: &str = "
    vmovups     (%rsi,%rax,4), %ymm0
    vmovups     32(%rsi,%rax,4), %ymm1
    vmulps      %ymm4, %ymm0, %ymm0
    vmulps      %ymm4, %ymm1, %ymm1
    vaddps      %ymm0, %ymm2, %ymm2
    vaddps      %ymm1, %ymm3, %ymm3
    addq        $16, %rax
    cmpq        %rdx, %rax
";
const CANDIDATES: u32 = 20_000;

fn main() -> Result<(), Box<dyn Error>> {
    let target = Target::new("x86_64", "skylake", "")?;
    let program = asm::assemble(&target, "loop.s", LOOP, &asm::Options::default())?;
    let mut candidate = program.regions[0].instructions.clone();
    for iterations in [1, 100] {
        let mut options = Options::default();
        options.iterations = iterations;
        let (mut lowering, mut simulator) =
            (Lowering::new(&target, &options), Simulator::new(&options));

        let (mut rng, start) = (fastrand::Rng::with_seed(1), Instant::now());
        let (mut best, mut worst) = (u64::MAX, 0);
        for _ in 0..CANDIDATES {
            rng.shuffle(&mut candidate);
            let cycles = simulator.total_cycles(&lowering.lower(&candidate)?)?;
            (best, worst) = (best.min(cycles), worst.max(cycles));
        }
        let each = start.elapsed() / CANDIDATES;
        println!("{iterations} iterations: {best} to {worst} cycles, {each:.1?} a block");
    }
    Ok(())
}
