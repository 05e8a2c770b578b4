//! The instructions in flight on an out-of-order machine, and which of them can issue.
//!
//! Nothing is polled. An instruction moves on when a producer issues or when an alarm rings.

mod arrival_order;
mod by_demand;
mod operands;
mod queues;
mod rank;
mod store_order;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::lists::{List, Lists};
use super::{GroupId, LoadStoreUnit, ResourceManager};
use crate::engine::{Block, Event, Instance, Listener, Lowered, SchedulerStrategy, Snapshot};
use operands::Wakeup;
use queues::Queues;
use rank::Rank;
use store_order::StoreOrder;

pub(crate) struct Scheduler<'a> {
    /// A ring, indexed by the low bits of the sequence number. A position in it is a *slot*.
    /// It grows during its first turn, which a short run never completes.
    window: Vec<InFlight<'a>>,
    slot_mask: usize,
    wakeups: Lists<Wakeup>,
    /// Whether anything but retirement, which can read the clock, waits for executions to end.
    announces_executions: bool,
    store_order: StoreOrder,
    queues: Queues<'a>,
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
}

impl<'a> Scheduler<'a> {
    #[inline(always)]
    pub fn new(
        block: &'a Block,
        most_in_flight: usize,
        memory: &LoadStoreUnit,
        listener: &impl Listener,
        strategy: Option<&'a mut dyn SchedulerStrategy>,
    ) -> Self {
        let slots = most_in_flight.next_power_of_two();
        Self {
            window: Vec::with_capacity(slots),
            slot_mask: slots - 1,
            wakeups: Lists::with_capacity(2 * slots),
            announces_executions: memory.passes_data() || listener.wants_completions(),
            store_order: StoreOrder::new(memory),
            queues: Queues::new(slots, block, listener.wants_details(), strategy),
        }
    }

    /// Whether every resource has a queue, and the faster ready queue can tell the demands apart.
    pub fn has_plain_queues(block: &Block) -> bool {
        by_demand::ByDemand::can_hold(block) && block.demands().all(|demand| demand.hazards == 0)
    }

    #[inline(always)]
    pub fn slot(&self, sequence: u64) -> usize {
        sequence as usize & self.slot_mask
    }

    #[inline(always)]
    pub fn at(&self, slot: usize) -> &InFlight<'a> {
        &self.window[slot]
    }

    /// Gives a newly dispatched instruction its slot.
    #[inline(always)]
    pub fn admit(&mut self, sequence: u64, lowered: &'a Lowered, is_eliminated: bool) {
        let (slot, entry) = (self.slot(sequence), InFlight::new(sequence, lowered, is_eliminated));
        match self.window.get_mut(slot) {
            Some(retired) => *retired = entry,
            None => self.window.push(entry),
        }
    }

    /// Files a new instruction once its operands are linked. If it is ready and
    /// [issues at dispatch](Lowered::issues_at_dispatch), returns true and leaves it to the caller
    /// to [`issue`](Self::issue) or [`enqueue`](Self::enqueue) it.
    #[inline(always)]
    pub fn place<L: Listener>(
        &mut self,
        slot: usize,
        group: Option<GroupId>,
        memory: &LoadStoreUnit,
        now: u64,
        listener: &mut L,
    ) -> bool {
        let entry = &mut self.window[slot];
        if let Some(id) = group {
            (entry.group, entry.waits_for_memory) = (group, !memory.is_ready(id));
            entry.unissued_producers += u32::from(memory.is_waiting(id));
        }
        self.store_order.admit(entry);
        if !self.queues.place::<L>(slot, entry, now) {
            return false;
        }
        listener.event(now, Event::Ready(entry.instruction()));
        if entry.lowered.issues_at_dispatch {
            return true;
        }
        self.queues.enqueue::<L>(slot, entry);
        false
    }

    pub fn enqueue<L: Listener>(&mut self, slot: usize) {
        self.queues.enqueue::<L>(slot, &mut self.window[slot]);
    }

    /// Takes the best ready instruction whose resources are free, with the resources that last
    /// held it back if that is being tracked.
    #[inline(always)]
    pub fn select<L: Listener>(
        &mut self,
        resources: &ResourceManager,
        now: u64,
    ) -> Option<(usize, u64)> {
        self.queues.select::<L>(&self.window, resources, now)
    }

    /// Starts execution and wakes the dependants, some of which may issue in this same cycle.
    #[inline(always)]
    pub fn issue<L: Listener>(
        &mut self,
        slot: usize,
        memory: &mut LoadStoreUnit,
        now: u64,
        listener: &mut L,
    ) {
        let entry = &mut self.window[slot];
        (entry.state, entry.done) = (State::Issued, now + u64::from(entry.lowered.latency));
        let (instruction, mut wakeups) = (entry.instruction(), entry.wakeups);
        while let Some(wakeup) = self.wakeups.pop(&mut wakeups) {
            let consumer = &mut self.window[wakeup.consumer as usize];
            wakeup.time(consumer, instruction, now, listener);
            self.queues.note_issued_producer(wakeup.consumer as usize, consumer, now, listener);
        }
        if let Some((slot, store)) =
            self.store_order.pass_on(instruction.sequence, &mut self.window, self.slot_mask)
        {
            self.queues.note_issued_producer(slot, store, now, listener);
        }
        if !L::IS_PLAIN && self.announces_executions {
            self.await_end(slot, memory, now, listener);
        }
    }

    #[inline(always)]
    fn await_end<L: Listener>(
        &mut self,
        slot: usize,
        memory: &mut LoadStoreUnit,
        now: u64,
        listener: &mut L,
    ) {
        let (instruction, InFlight { group, done, .. }) =
            (self.window[slot].instruction(), self.window[slot]);
        if let Some(group) = group {
            memory.issue(group, instruction, now, done, |slot, is_ready| {
                let entry = &mut self.window[slot as usize];
                entry.waits_for_memory = !is_ready;
                self.queues.note_issued_producer(slot as usize, entry, now, listener);
            });
        }
        if done > now {
            self.queues.alarms.set(slot as u32, now, done - now);
        } else {
            self.finish(slot, memory, now, listener);
        }
    }

    /// Renaming was all the execution that an eliminated move needs.
    pub fn skip_execution(&mut self, slot: usize, now: u64) {
        (self.window[slot].state, self.window[slot].done) = (State::Issued, now);
    }

    #[inline(always)]
    fn finish<L: Listener>(
        &mut self,
        slot: usize,
        memory: &mut LoadStoreUnit,
        now: u64,
        listener: &mut L,
    ) {
        listener.event(now, Event::Executed(self.window[slot].instruction()));
        if let Some(group) = self.window[slot].group.take() {
            memory.finish(group, |slot| {
                let entry = &mut self.window[slot as usize];
                entry.waits_for_memory = false;
                self.queues.promote_if_due(slot as usize, entry, now, listener);
            });
        }
    }

    /// Ends executions and promotes instructions whose time has come.
    #[inline(always)]
    pub fn cycle_start<L: Listener>(
        &mut self,
        memory: &mut LoadStoreUnit,
        now: u64,
        listener: &mut L,
    ) {
        self.queues.cycle_start::<L>();
        while let Some(slot) = self.queues.alarms.pop_due(now).map(|slot| slot as usize) {
            if !L::IS_PLAIN && self.window[slot].state == State::Issued {
                self.finish(slot, memory, now, listener);
            } else {
                self.queues.promote_if_due(slot, &mut self.window[slot], now, listener);
            }
        }
    }

    pub fn next_alarm(&self, now: u64) -> Option<u64> {
        self.queues.alarms.next_due(now)
    }

    /// Tells the listener what keeps instructions in the queues, for this many like cycles.
    pub fn report_pressure<L: Listener>(
        &mut self,
        resources: &ResourceManager,
        now: u64,
        cycles: u64,
        listener: &mut L,
    ) {
        if let Some(queues) = &mut self.queues.arrival_order {
            queues.report_pressure(&self.window, resources, now, cycles, listener);
        }
    }

    pub fn snapshot(
        &self,
        in_flight: Range<u64>,
        block: &Block,
        memory: &LoadStoreUnit,
        snapshot: &mut Snapshot,
    ) {
        snapshot.push_sequence(in_flight.start);
        for entry in in_flight.map(|sequence| self.at(self.slot(sequence))) {
            let flags = (entry.state as u64) << 2
                | u64::from(entry.is_eliminated) << 1
                | u64::from(entry.waits_for_memory);
            // Latencies have 32 bits, so a cycle that is counted from now leaves room for the flags.
            if entry.state == State::Issued {
                snapshot.push(snapshot.cycle(entry.done + block.longest_late_read) << 4 | flags);
            } else {
                snapshot.push(snapshot.cycle(entry.operands_ready) << 4 | flags);
                snapshot.push(Snapshot::pair(entry.rank.users(), entry.unissued_producers));
                // Fixed dependencies follow from which instructions have yet to issue.
                if !block.has_fixed_dependencies {
                    for Wakeup { consumer, cycles, register, .. } in
                        self.wakeups.iter(entry.wakeups)
                    {
                        snapshot.push_sequence(self.at(consumer as usize).sequence);
                        snapshot.push(Snapshot::pair(register.0.into(), cycles));
                    }
                }
            }
            entry.group.into_iter().for_each(|group| memory.snapshot_group(group, snapshot));
        }
        if let Some(queues) = &self.queues.arrival_order {
            queues.snapshot(&self.window, snapshot);
        }
    }
}
