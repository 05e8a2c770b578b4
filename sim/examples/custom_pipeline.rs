//! Plugs a stage, an observer and both kinds of strategy into the pipeline.
//!
//!     cargo run -p mcasim --example custom_pipeline

use std::collections::BTreeMap;
use std::error::Error;

use mcasim::engine::{
    Candidate, Event, Instance, Lowering, Observer, Options, ResourceStrategy, SchedulerStrategy,
    Simulator, Stage,
};
use mcasim::model::ResourceId;
use mcasim::{Target, asm};

const LOOP: &str = "
    imulq %rsi, %rax
    addq  $1, %rbx
    addq  $1, %rcx
    addq  $1, %rdx
    subq  $1, %rdi
    jne   .Lloop
";

/// A front end that loses some cycles at the taken branch that ends each iteration.
struct BranchBubble {
    last_instruction: usize,
    bubble: u64,
    now: u64,
    resumes_at: u64,
}

impl Stage for BranchBubble {
    fn cycle_start(&mut self, cycle: u64) {
        self.now = cycle;
    }

    fn execute(&mut self, _instruction: Instance) -> bool {
        self.now >= self.resumes_at
    }

    fn post_execute(&mut self, instruction: Instance) {
        if instruction.index == self.last_instruction {
            self.resumes_at = self.now + 1 + self.bubble;
        }
    }
}

struct YoungestFirst;

impl SchedulerStrategy for YoungestFirst {
    fn prefers(&mut self, candidate: Candidate, best: Candidate) -> bool {
        candidate.instruction.sequence > best.instruction.sequence
    }
}

/// Fixed priorities in place of taking turns.
struct FirstFreePort;

impl ResourceStrategy for FirstFreePort {
    fn choose(&mut self, _resource: ResourceId, free: &[usize]) -> usize {
        free[0]
    }
}

#[derive(Default)]
struct PortUse(BTreeMap<ResourceId, u64>);

impl Observer for PortUse {
    fn event(&mut self, _cycle: u64, event: Event) {
        if let Event::Booked(_, booking) = event {
            *self.0.entry(booking.resource).or_default() += u64::from(booking.cycles);
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let target = Target::new("x86_64", "skylake", "")?;
    let program = asm::assemble(&target, "loop.s", LOOP, &asm::Options::default())?;
    let options = Options::default();
    let block = Lowering::new(&target, &options).lower(&program.regions[0].instructions)?;

    let mut bubble =
        BranchBubble { last_instruction: block.len() - 1, bubble: 4, now: 0, resumes_at: 0 };
    let (mut youngest_first, mut first_free_port) = (YoungestFirst, FirstFreePort);
    let variants = [
        ("as modelled", Simulator::new(&options)),
        ("branch bubble", Simulator::new(&options).with_stage(&mut bubble)),
        ("youngest first", Simulator::new(&options).with_scheduler_strategy(&mut youngest_first)),
        ("first free port", Simulator::new(&options).with_resource_strategy(&mut first_free_port)),
    ];
    for (name, mut simulator) in variants {
        let mut ports = PortUse::default();
        print!("{name:16} {} cycles ", simulator.run(&block, &mut ports)?);
        for (port, cycles) in ports.0 {
            print!(" {}={cycles}", target.model().machine().resources[port.index()].name);
        }
        println!();
    }
    Ok(())
}
