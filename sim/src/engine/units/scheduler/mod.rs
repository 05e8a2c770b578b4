//! The instructions in flight on an out-of-order machine, and which of them can issue.
//!
//! Nothing is polled. An instruction moves on when a producer issues or when an alarm rings.

mod arrival_order;
mod by_demand;
mod operands;
mod rank;
mod store_order;

use std::ops::Range;

use super::lists::{List, Lists};
use super::timers::Timers;
use super::{GroupId, LoadStoreUnit, ResourceManager};
use crate::engine::{Block, Event, Instance, Listener, Lowered, SchedulerStrategy, Snapshot};
use arrival_order::ArrivalOrder;
use by_demand::ByDemand;
use operands::Wakeup;
use rank::Rank;

pub(crate) struct Scheduler<'a> {
    /// A ring, indexed by the low bits of the sequence number. A position in it is a *slot*.
    window: Vec<InFlight<'a>>,
    wakeups: Lists<Wakeup>,
    /// By slot: when the operands are ready, or when execution ends.
    alarms: Timers,
    /// Whether anything but retirement, which can read the clock, waits for executions to end.
    announces_executions: bool,
    /// Sequence numbers of loads and stores, if [`store_order`] applies.
    oldest_unissued_access: Option<u64>,
    youngest_access: u64,
    queues: Queues<'a>,
}

/// Both pick the same instructions. The first is faster; the second can say what was passed over.
#[expect(clippy::large_enum_variant, reason = "there is one, and the large variant is the hot one")]
#[repr(u8)]
enum Queues<'a> {
    ByDemand(ByDemand<'a>),
    ArrivalOrder(Box<ArrivalOrder<'a>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// Some producer has yet to issue.
    Waiting,
    /// All producers have issued, but not all results are there.
    Pending,
    Ready,
    Issued,
}

#[derive(Clone, Copy)]
pub(crate) struct InFlight<'a> {
    pub lowered: &'a Lowered,
    sequence: u64,
    rank: Rank,
    operands_ready: u64,
    /// The cycle in which execution ends; `u64::MAX` until it issues.
    pub done: u64,
    /// Until it has finished.
    pub group: Option<GroupId>,
    /// An unissued predecessor in the memory order counts as one.
    unissued_producers: u32,
    wakeups: List,
    state: State,
    waits_for_memory: bool,
    pub is_eliminated: bool,
}

impl<'a> InFlight<'a> {
    #[inline(always)]
    fn new(sequence: u64, lowered: &'a Lowered, is_eliminated: bool) -> Self {
        Self {
            lowered,
            sequence,
            rank: Rank::new(sequence),
            operands_ready: 0,
            done: u64::MAX,
            group: None,
            unissued_producers: 0,
            wakeups: List::EMPTY,
            state: State::Waiting,
            waits_for_memory: false,
            is_eliminated,
        }
    }

    #[inline(always)]
    pub fn instruction(&self) -> Instance {
        Instance { sequence: self.sequence, index: self.lowered.index }
    }

    #[inline(always)]
    fn has_its_inputs(&self, now: u64) -> bool {
        self.operands_ready <= now && !self.waits_for_memory
    }
}

impl<'a> Scheduler<'a> {
    pub fn new(
        block: &'a Block,
        most_in_flight: usize,
        memory: &LoadStoreUnit,
        listener: &impl Listener,
        strategy: Option<&'a mut dyn SchedulerStrategy>,
    ) -> Self {
        let slots = most_in_flight.next_power_of_two();
        let queues = match ByDemand::new(slots, block)
            .filter(|_| !listener.wants_details() && strategy.is_none())
        {
            Some(queues) => Queues::ByDemand(queues),
            None => Queues::ArrivalOrder(Box::new(ArrivalOrder::new(slots, block, strategy))),
        };
        Self {
            window: vec![InFlight::new(0, &block.instructions()[0], false); slots],
            wakeups: Lists::with_capacity(2 * slots),
            alarms: Timers::new(slots),
            announces_executions: memory.passes_data() || listener.wants_completions(),
            oldest_unissued_access: None,
            youngest_access: 0,
            queues,
        }
    }

    #[inline(always)]
    pub fn slot(&self, sequence: u64) -> usize {
        sequence as usize & (self.window.len() - 1)
    }

    #[inline(always)]
    pub fn at(&self, slot: usize) -> &InFlight<'a> {
        &self.window[slot]
    }

    /// Gives a newly dispatched instruction its slot.
    #[inline(always)]
    pub fn admit(&mut self, sequence: u64, lowered: &'a Lowered, is_eliminated: bool) -> usize {
        let slot = self.slot(sequence);
        self.window[slot] = InFlight::new(sequence, lowered, is_eliminated);
        slot
    }

    /// Files a new instruction once its operands are linked. If it is ready, returns true and
    /// leaves it to the caller to [`enqueue`](Self::enqueue) or [`issue`](Self::issue) it.
    #[inline(always)]
    pub fn place(
        &mut self,
        slot: usize,
        group: Option<GroupId>,
        memory: &LoadStoreUnit,
        now: u64,
    ) -> bool {
        let entry = &mut self.window[slot];
        if let Some(id) = group {
            (entry.group, entry.waits_for_memory) = (group, !memory.is_ready(id));
            entry.unissued_producers += u32::from(memory.is_waiting(id));
        }
        let is_waiting = entry.unissued_producers > 0;
        if !is_waiting && self.start_pending(slot, now) {
            return true;
        }
        if let Queues::ArrivalOrder(queues) = &mut self.queues {
            queues.hold(slot, is_waiting);
        }
        false
    }

    /// Returns whether it is ready at once.
    #[inline(always)]
    fn start_pending(&mut self, slot: usize, now: u64) -> bool {
        let entry = &mut self.window[slot];
        let is_ready = entry.has_its_inputs(now);
        entry.state = if is_ready { State::Ready } else { State::Pending };
        if entry.operands_ready > now {
            self.alarms.set(slot as u32, now, entry.operands_ready - now);
        }
        is_ready
    }

    /// Makes an instruction that was ready at dispatch a candidate for issue.
    #[inline(always)]
    pub fn enqueue(&mut self, slot: usize) {
        match &mut self.queues {
            Queues::ByDemand(queues) => queues.push(slot, &self.window[slot]),
            Queues::ArrivalOrder(queues) => queues.push(slot, &self.window[slot]),
        }
    }

    #[inline(always)]
    fn promote(&mut self, slot: usize, now: u64, listener: &mut impl Listener) {
        let entry = &mut self.window[slot];
        entry.state = State::Ready;
        listener.event(now, Event::Ready(entry.instruction()));
        match &mut self.queues {
            Queues::ByDemand(queues) => queues.push(slot, entry),
            Queues::ArrivalOrder(queues) => queues.note_ready(slot),
        }
    }

    #[inline(always)]
    fn promote_if_due(&mut self, slot: usize, now: u64, listener: &mut impl Listener) {
        if self.window[slot].state == State::Pending && self.window[slot].has_its_inputs(now) {
            self.promote(slot, now, listener);
        }
    }

    /// Takes the best ready instruction whose resources are free, with the resources that last
    /// held it back if that is being tracked.
    #[inline(always)]
    pub fn select(&mut self, resources: &ResourceManager, now: u64) -> Option<(usize, u64)> {
        match &mut self.queues {
            Queues::ByDemand(queues) => Some((queues.select(resources, now)?, 0)),
            Queues::ArrivalOrder(queues) => queues.select(&self.window, resources, now),
        }
    }

    /// Starts execution and wakes the dependants, some of which may issue in this same cycle.
    #[inline(always)]
    pub fn issue(
        &mut self,
        slot: usize,
        latency: u32,
        memory: &mut LoadStoreUnit,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let entry = &mut self.window[slot];
        (entry.state, entry.done) = (State::Issued, now + u64::from(latency));
        let (instruction, mut wakeups) = (entry.instruction(), entry.wakeups);
        while let Some(wakeup) = self.wakeups.pop(&mut wakeups) {
            self.time_operand(wakeup, instruction, now, listener);
            self.note_issued_producer(wakeup.consumer as usize, now, listener);
        }
        if self.oldest_unissued_access == Some(instruction.sequence) {
            self.pass_on_store_order(instruction.sequence, now, listener);
        }
        if self.announces_executions {
            self.await_end(slot, memory, now, listener);
        }
    }

    #[inline(never)]
    fn await_end(
        &mut self,
        slot: usize,
        memory: &mut LoadStoreUnit,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let (instruction, InFlight { group, done, .. }) =
            (self.window[slot].instruction(), self.window[slot]);
        if let Some(group) = group {
            memory.issue(group, instruction, now, done, |slot, is_ready| {
                self.window[slot as usize].waits_for_memory = !is_ready;
                self.note_issued_producer(slot as usize, now, listener);
            });
        }
        if done > now {
            self.alarms.set(slot as u32, now, done - now);
        } else {
            self.finish(slot, memory, now, listener);
        }
    }

    #[inline(always)]
    fn note_issued_producer(&mut self, slot: usize, now: u64, listener: &mut impl Listener) {
        self.window[slot].unissued_producers -= 1;
        if self.window[slot].unissued_producers > 0 {
            return;
        }
        if let Queues::ArrivalOrder(queues) = &mut self.queues {
            queues.note_pending(slot);
        }
        if self.start_pending(slot, now) {
            self.promote(slot, now, listener);
        }
    }

    /// Renaming was all the execution that an eliminated move needs.
    pub fn skip_execution(&mut self, slot: usize, now: u64) {
        (self.window[slot].state, self.window[slot].done) = (State::Issued, now);
    }

    #[inline(never)]
    fn finish(
        &mut self,
        slot: usize,
        memory: &mut LoadStoreUnit,
        now: u64,
        listener: &mut impl Listener,
    ) {
        listener.event(now, Event::Executed(self.window[slot].instruction()));
        if let Some(group) = self.window[slot].group.take() {
            memory.finish(group, |slot| {
                self.window[slot as usize].waits_for_memory = false;
                self.promote_if_due(slot as usize, now, listener);
            });
        }
    }

    /// Ends executions and promotes instructions whose time has come.
    #[inline(always)]
    pub fn cycle_start(
        &mut self,
        memory: &mut LoadStoreUnit,
        now: u64,
        listener: &mut impl Listener,
    ) {
        match &mut self.queues {
            Queues::ByDemand(queues) => queues.cycle_start(),
            Queues::ArrivalOrder(queues) => queues.cycle_start(),
        }
        while let Some(slot) = self.alarms.pop_due(now).map(|slot| slot as usize) {
            if self.window[slot].state == State::Issued {
                self.finish(slot, memory, now, listener);
            } else {
                self.promote_if_due(slot, now, listener);
            }
        }
    }

    pub fn next_alarm(&self, now: u64) -> Option<u64> {
        self.alarms.next_due(now)
    }

    /// Tells the listener what keeps instructions in the queues, for this many like cycles.
    pub fn report_pressure(
        &mut self,
        resources: &ResourceManager,
        now: u64,
        cycles: u64,
        listener: &mut impl Listener,
    ) {
        if let Queues::ArrivalOrder(queues) = &mut self.queues {
            queues.report_pressure(&self.window, resources, now, cycles, listener);
        }
    }

    /// `memory_of_executions` is how long the cycle in which an execution ended stays of interest.
    pub fn snapshot(
        &self,
        in_flight: Range<u64>,
        memory_of_executions: u64,
        memory: &LoadStoreUnit,
        snapshot: &mut Snapshot,
    ) {
        snapshot.push_sequence(in_flight.start);
        for entry in in_flight.map(|sequence| self.at(self.slot(sequence))) {
            let flags =
                u64::from(entry.is_eliminated) << 3 | u64::from(entry.waits_for_memory) << 2;
            snapshot.push(
                u64::from(entry.rank.users()) << 36
                    | u64::from(entry.unissued_producers) << 4
                    | flags
                    | entry.state as u64,
            );
            if entry.state == State::Issued {
                snapshot.push_cycle(entry.done + memory_of_executions);
            } else {
                snapshot.push_cycle(entry.operands_ready);
                for Wakeup { consumer, cycles, register, .. } in self.wakeups.iter(entry.wakeups) {
                    let distance = self.at(consumer as usize).sequence - entry.sequence;
                    snapshot.extend([distance << 16 | u64::from(register.0), cycles.into()]);
                }
            }
            entry.group.into_iter().for_each(|group| memory.snapshot_group(group, snapshot));
        }
        if let Queues::ArrivalOrder(queues) = &self.queues {
            queues.snapshot(&self.window, snapshot);
        }
    }
}
