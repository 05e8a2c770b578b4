use rustc_hash::FxHashMap;

use super::{Checked, ensure};
use crate::engine::{Block, Event, Instance, Options};

/// Each instruction passes through each state once, in order and at the right time.
pub(super) struct LifeCycle<'a> {
    block: &'a Block,
    expected: u64,
    dispatched: u64,
    retired: u64,
    /// By sequence number.
    in_flight: FxHashMap<u64, Life>,
}

struct Life {
    state: State,
    since: u64,
    latency: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Dispatched,
    Ready,
    Issued,
    Executed,
    Gone,
}

impl<'a> LifeCycle<'a> {
    pub fn new(block: &'a Block, options: &Options) -> Self {
        let expected = options.iteration_count().saturating_mul(block.len() as u64);
        Self { block, expected, dispatched: 0, retired: 0, in_flight: FxHashMap::default() }
    }

    pub fn event(&mut self, cycle: u64, event: Event) -> Checked {
        let is_out_of_order = self.block.machine().is_out_of_order();
        match event {
            Event::Dispatched {
                instruction: Instance { sequence, index }, is_eliminated, ..
            } => {
                let is_next = sequence == self.dispatched
                    && index as u64 == sequence % self.block.len() as u64;
                ensure!(is_next, "instruction {sequence} is dispatched out of program order");
                let latency =
                    if is_eliminated { 0 } else { self.block.instructions()[index].latency.into() };
                self.in_flight
                    .insert(sequence, Life { state: State::Dispatched, since: cycle, latency });
                self.dispatched += 1;
            }
            Event::Ready(instruction) => {
                _ = self.advance(cycle, instruction, State::Dispatched, State::Ready)?
            }
            Event::Issued(instruction) => {
                _ = self.advance(cycle, instruction, State::Ready, State::Issued)?
            }
            Event::Executed(instruction @ Instance { sequence, .. }) => {
                let (cycles, latency) =
                    self.advance(cycle, instruction, State::Issued, State::Executed)?;
                // In order, the end of a carry-over can come later.
                let is_on_time = cycles == latency || (cycles > latency && !is_out_of_order);
                ensure!(
                    is_on_time,
                    "instruction {sequence} executes in {cycles} cycles, not {latency}"
                );
            }
            Event::Retired(instruction @ Instance { sequence, .. }) => {
                let (cycles, _) = self.advance(cycle, instruction, State::Executed, State::Gone)?;
                let is_in_turn = !is_out_of_order || (sequence == self.retired && cycles > 0);
                ensure!(is_in_turn, "instruction {sequence} retires out of turn");
                self.retired += 1;
            }
            Event::Lost(instruction) => {
                _ = self.advance(cycle, instruction, State::Issued, State::Gone)?
            }
            _ => {}
        }
        Ok(())
    }

    /// Returns the cycles spent in the old state, and the instruction's latency.
    fn advance(
        &mut self,
        cycle: u64,
        Instance { sequence, .. }: Instance,
        from: State,
        to: State,
    ) -> Result<(u64, u64), String> {
        let Some(life) = self.in_flight.get_mut(&sequence).filter(|life| life.state == from) else {
            return Err(format!("instruction {sequence} becomes {to:?} without being {from:?}"));
        };
        let times = (cycle - life.since, life.latency);
        (life.state, life.since) = (to, cycle);
        if to == State::Gone {
            self.in_flight.remove(&sequence);
        }
        Ok(times)
    }

    pub fn finish(&self) -> Checked {
        let finished = self.dispatched - self.in_flight.len() as u64;
        ensure!(
            finished == self.expected,
            "{finished} of {} instructions have finished",
            self.expected
        );
        Ok(())
    }
}
