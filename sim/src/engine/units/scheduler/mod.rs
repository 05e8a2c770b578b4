//! The instructions in flight on an out-of-order machine, and which of them can issue.
//!
//! Nothing is polled. An instruction moves on when a producer issues or when an alarm rings.

mod arrival_order;
mod by_demand;

use super::lists::{List, Lists};
use super::register_file::Producer;
use super::timers::Timers;
use super::{GroupId, LoadStoreUnit, ResourceManager};
use crate::engine::lower::{Read, Write};
use crate::engine::{
    Block, Candidate, Detail, Event, Instance, Listener, Lowered, Operand, Pressure,
    SchedulerStrategy, Snapshot,
};
use crate::isa::Register;
use arrival_order::ArrivalOrder;
use by_demand::ByDemand;

pub(crate) struct Scheduler<'a> {
    block: &'a Block,
    /// A ring, indexed by the low bits of the sequence number. A position in it is a *slot*.
    window: Vec<InFlight>,
    wakeups: Lists<Wakeup>,
    /// By slot: when the operands are ready, or when execution ends.
    alarms: Timers,
    queues: Queues<'a>,
    /// Slots that have stopped waiting, and slots that have become ready, but have yet to move.
    woken: Vec<u32>,
    promoted: Vec<u32>,
}

/// Both pick the same instructions. The first is faster; the second can say what was passed over.
enum Queues<'a> {
    ByDemand(ByDemand),
    ArrivalOrder(ArrivalOrder<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// Some producer has yet to issue.
    Waiting,
    /// All producers have issued, but not all results are there.
    Pending,
    Ready,
    Issued,
    Executed,
}

#[derive(Clone, Copy)]
pub(crate) struct InFlight {
    pub instruction: Instance,
    state: State,
    pub is_eliminated: bool,
    pub group: Option<GroupId>,
    demand: u32,
    /// An unissued predecessor in the memory order counts as one.
    unissued_producers: u32,
    users: u32,
    wakeups: List,
    operands_ready: u64,
    /// The cycle in which execution ends, once it has issued.
    pub done: u64,
}

/// An operand that waits for an unissued producer.
#[derive(Clone, Copy)]
struct Wakeup {
    consumer: u32,
    /// From the producer's issue.
    cycles: u32,
    overlap: u32,
    register: Register,
    operand: Operand,
}

impl InFlight {
    fn new(instruction: Instance, demand: u32) -> Self {
        Self {
            instruction,
            state: State::Waiting,
            is_eliminated: false,
            group: None,
            demand,
            unissued_producers: 0,
            users: 0,
            wakeups: List::EMPTY,
            operands_ready: 0,
            done: 0,
        }
    }

    pub fn has_executed(&self) -> bool {
        self.state == State::Executed
    }

    fn candidate(&self) -> Candidate {
        Candidate { instruction: self.instruction, users: self.users }
    }

    fn is_free_to_issue(&self, memory: &LoadStoreUnit, now: u64) -> bool {
        self.operands_ready <= now && self.group.is_none_or(|group| memory.is_ready(group))
    }
}

impl<'a> Scheduler<'a> {
    pub fn new(
        block: &'a Block,
        most_in_flight: usize,
        keeps_arrival_order: bool,
        strategy: Option<&'a mut dyn SchedulerStrategy>,
    ) -> Self {
        let slots = most_in_flight.next_power_of_two();
        let queues = if keeps_arrival_order || strategy.is_some() {
            Queues::ArrivalOrder(ArrivalOrder::new(slots, block.demands.len(), strategy))
        } else {
            Queues::ByDemand(ByDemand::new(slots, block.demands.len()))
        };
        Self {
            block,
            window: vec![InFlight::new(Instance::default(), 0); slots],
            wakeups: Lists::with_capacity(2 * slots),
            alarms: Timers::new(slots),
            queues,
            woken: Vec::with_capacity(slots),
            promoted: Vec::with_capacity(slots),
        }
    }

    #[inline]
    pub fn slot(&self, sequence: u64) -> u32 {
        sequence as u32 & (self.window.len() as u32 - 1)
    }

    #[inline]
    pub fn at(&self, slot: u32) -> &InFlight {
        &self.window[slot as usize]
    }

    /// Gives a newly dispatched instruction its slot.
    #[inline]
    pub fn admit(&mut self, instruction: Instance, lowered: &Lowered, is_eliminated: bool) -> u32 {
        let slot = self.slot(instruction.sequence);
        self.window[slot as usize] =
            InFlight { is_eliminated, ..InFlight::new(instruction, lowered.demand) };
        slot
    }

    /// Makes the read at `position` wait for a write.
    #[inline]
    pub fn link_read(
        &mut self,
        consumer: u32,
        position: usize,
        read: &Read,
        producer: Producer,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let advance = self.block.advance(read, producer.written(self.block));
        self.link(consumer, Operand::Read(position as u16), (advance, 0), producer, now, listener);
    }

    /// A partial write may start early, as long as it ends after the write that it merges with.
    #[inline]
    pub fn link_partial_write(
        &mut self,
        consumer: u32,
        position: usize,
        write: &Write,
        producer: Producer,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let operand = Operand::PartialWrite(position as u16);
        self.link(consumer, operand, (0, write.latency.saturating_sub(1)), producer, now, listener);
    }

    #[inline(always)]
    fn link(
        &mut self,
        consumer: u32,
        operand: Operand,
        (advance, overlap): (i64, u32),
        producer: Producer,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let write = producer.written(self.block);
        let wakeup = |remaining: i64| {
            let cycles = (remaining - advance).clamp(0, u32::MAX.into()) as u32;
            Wakeup { consumer, cycles, overlap, register: write.register, operand }
        };
        let instance = producer.instance(self.block);
        if producer.has_retired {
            return self.time_operand(
                wakeup(producer.cycle as i64 - now as i64),
                instance,
                now,
                listener,
            );
        }
        let slot = self.slot(producer.sequence);
        let source = &mut self.window[slot as usize];
        if let State::Issued | State::Executed = source.state {
            // As in llvm-mca, a write stops ageing between the end of execution and retirement.
            let latency = self.block.instructions()[instance.index].latency;
            let elapsed = i64::from(latency) - source.done.saturating_sub(now) as i64;
            return self.time_operand(
                wakeup(i64::from(write.latency) - elapsed),
                instance,
                now,
                listener,
            );
        }
        self.wakeups.push(&mut source.wakeups, wakeup(write.latency.into()));
        source.users += 1;
        if source.state == State::Ready {
            match &mut self.queues {
                Queues::ByDemand(queues) => queues.raise(slot, source.demand, source.candidate()),
                Queues::ArrivalOrder(queues) => queues.raise(slot, source.candidate()),
            }
        }
        self.window[consumer as usize].unissued_producers += 1;
    }

    #[inline(always)]
    fn time_operand(
        &mut self,
        wakeup: Wakeup,
        producer: Instance,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let Wakeup { consumer, cycles, overlap, register, operand } = wakeup;
        let consumer = &mut self.window[consumer as usize];
        let ready = now + u64::from(cycles.saturating_sub(overlap));
        consumer.operands_ready = consumer.operands_ready.max(ready);
        let (consumer, cycles, overlap) = (consumer.instruction, cycles.into(), overlap.into());
        listener.detail(
            now,
            Detail::OperandTimed { consumer, operand, producer, register, cycles, overlap },
        );
    }

    /// Files a new instruction once its operands are linked. If it is ready, returns true and
    /// leaves it to the caller to [`enqueue`](Self::enqueue) or [`issue`](Self::issue) it.
    #[inline]
    pub fn place(
        &mut self,
        slot: u32,
        group: Option<GroupId>,
        memory: &LoadStoreUnit,
        now: u64,
    ) -> bool {
        let entry = &mut self.window[slot as usize];
        entry.group = group;
        entry.unissued_producers += u32::from(group.is_some_and(|group| memory.is_waiting(group)));
        let is_waiting = entry.unissued_producers > 0;
        if !is_waiting && self.start_pending(slot, memory, now) {
            return true;
        }
        if let Queues::ArrivalOrder(queues) = &mut self.queues {
            queues.hold(slot, is_waiting);
        }
        false
    }

    /// Returns whether it is ready at once.
    #[inline]
    fn start_pending(&mut self, slot: u32, memory: &LoadStoreUnit, now: u64) -> bool {
        let entry = &mut self.window[slot as usize];
        let is_ready = entry.is_free_to_issue(memory, now);
        entry.state = if is_ready { State::Ready } else { State::Pending };
        if entry.operands_ready > now {
            self.alarms.set(slot, now, entry.operands_ready - now);
        }
        is_ready
    }

    #[inline]
    pub fn enqueue(&mut self, slot: u32) {
        let entry = &self.window[slot as usize];
        match &mut self.queues {
            Queues::ByDemand(queues) => queues.push(slot, entry.demand, entry.candidate()),
            Queues::ArrivalOrder(queues) => queues.push(slot, entry.demand, entry.candidate()),
        }
    }

    /// Takes the best ready instruction whose resources are free, with the resources that last
    /// held it back if that is being tracked.
    #[inline]
    pub fn select(&mut self, resources: &ResourceManager) -> Option<(u32, u64)> {
        match &mut self.queues {
            Queues::ByDemand(queues) => Some((queues.select(&self.block.demands, resources)?, 0)),
            Queues::ArrivalOrder(queues) => queues.select(&self.block.demands, resources),
        }
    }

    /// Starts execution and wakes the dependants, some of which may issue in this same cycle.
    #[inline]
    pub fn issue(
        &mut self,
        slot: u32,
        latency: u32,
        memory: &mut LoadStoreUnit,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let entry = &mut self.window[slot as usize];
        (entry.state, entry.done) = (State::Issued, now + u64::from(latency));
        let InFlight { instruction, group, done, mut wakeups, .. } = *entry;
        while let Some(wakeup) = self.wakeups.pop(&mut wakeups) {
            self.time_operand(wakeup, instruction, now, listener);
            self.note_issued_producer(wakeup.consumer);
        }
        if let Some(group) = group {
            memory.issue(group, instruction, now, done, |slot| self.note_issued_producer(slot));
        }
        if latency == 0 {
            self.finish(slot, memory, now, listener);
        } else {
            self.alarms.set(slot, now, latency.into());
        }
        if !self.woken.is_empty() {
            self.move_woken(memory, now);
            self.move_promoted(now, listener);
        }
    }

    #[inline]
    fn note_issued_producer(&mut self, slot: u32) {
        let entry = &mut self.window[slot as usize];
        entry.unissued_producers -= 1;
        if entry.unissued_producers == 0 {
            self.woken.push(slot);
        }
    }

    /// Ends execution. An eliminated move comes straight here.
    #[inline]
    pub fn finish(
        &mut self,
        slot: u32,
        memory: &mut LoadStoreUnit,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let entry = &mut self.window[slot as usize];
        (entry.state, entry.done) = (State::Executed, now);
        listener.event(now, Event::Executed(entry.instruction));
        if let Some(group) = entry.group {
            memory.finish(group, |slot| {
                let successor = &mut self.window[slot as usize];
                if successor.state == State::Pending && successor.operands_ready <= now {
                    successor.state = State::Ready;
                    self.promoted.push(slot);
                }
            });
        }
    }

    #[inline]
    fn move_woken(&mut self, memory: &LoadStoreUnit, now: u64) {
        if let Queues::ArrivalOrder(queues) = &mut self.queues {
            queues.move_to_pending(&mut self.woken);
        }
        while let Some(slot) = self.woken.pop() {
            if self.start_pending(slot, memory, now) {
                self.promoted.push(slot);
            }
        }
    }

    #[inline]
    fn move_promoted(&mut self, now: u64, listener: &mut impl Listener) {
        if let Queues::ArrivalOrder(queues) = &mut self.queues {
            queues.remove_from_pending(&mut self.promoted);
        }
        for position in 0..self.promoted.len() {
            let slot = self.promoted[position];
            listener.event(now, Event::Ready(self.at(slot).instruction));
            self.enqueue(slot);
        }
        self.promoted.clear();
    }

    /// Ends executions and promotes instructions whose time has come. Returns whether there were any.
    #[inline]
    pub fn cycle_start(
        &mut self,
        memory: &mut LoadStoreUnit,
        now: u64,
        listener: &mut impl Listener,
    ) -> bool {
        match &mut self.queues {
            Queues::ByDemand(queues) => queues.cycle_start(),
            Queues::ArrivalOrder(queues) => queues.cycle_start(),
        }
        let mut has_rung = false;
        while let Some(slot) = self.alarms.pop_due(now) {
            has_rung = true;
            let entry = &mut self.window[slot as usize];
            if entry.state == State::Issued {
                self.finish(slot, memory, now, listener);
            } else if entry.state == State::Pending && entry.is_free_to_issue(memory, now) {
                entry.state = State::Ready;
                self.promoted.push(slot);
            }
        }
        if !self.promoted.is_empty() {
            self.move_promoted(now, listener);
        }
        has_rung
    }

    pub fn next_alarm(&self, now: u64) -> Option<u64> {
        self.alarms.next_due(now)
    }

    /// Tells the listener what keeps instructions in the queues, for this many like cycles.
    pub fn report_pressure(
        &mut self,
        resources: &ResourceManager,
        memory: &LoadStoreUnit,
        (now, cycles): (u64, u64),
        listener: &mut impl Listener,
    ) {
        let Queues::ArrivalOrder(queues) = &mut self.queues else { return };
        if queues.busy_in_cycle() != 0 {
            listener.detail(now, Detail::ResourcesBusy { busy: queues.busy_in_cycle(), cycles });
        }
        let mut report = |instruction, cause| {
            listener.detail(now, Detail::HeldUp { instruction, cause, cycles })
        };
        queues.held_by_resources().for_each(|instruction| report(instruction, Pressure::Resource));
        let demand_of = |slot: u32| self.window[slot as usize].demand;
        queues.for_each_held_by_data(demand_of, &self.block.demands, resources, |slot| {
            let entry = &self.window[slot as usize];
            if entry.group.is_some_and(|group| !memory.is_ready(group)) {
                report(entry.instruction, Pressure::Memory);
            }
            if entry.operands_ready > now {
                report(entry.instruction, Pressure::Register);
            }
        });
    }

    pub fn snapshot(
        &self,
        in_flight: std::ops::Range<u64>,
        memory: &LoadStoreUnit,
        snapshot: &mut Snapshot,
    ) {
        snapshot.push_sequence(in_flight.start);
        for entry in in_flight.map(|sequence| self.at(self.slot(sequence))) {
            snapshot.push(
                u64::from(entry.unissued_producers) << 8
                    | u64::from(entry.is_eliminated) << 4
                    | entry.state as u64,
            );
            if entry.state == State::Executed {
                if self.block.longest_late_read > 0 {
                    snapshot.push(snapshot.age(entry.done).min(self.block.longest_late_read));
                }
                continue;
            }
            if entry.state == State::Issued {
                snapshot.push_cycle(entry.done);
            } else {
                snapshot.push_cycle(entry.operands_ready);
                snapshot.push(entry.users.into());
                for wakeup in self.wakeups.iter(entry.wakeups) {
                    snapshot.push_sequence(self.at(wakeup.consumer).instruction.sequence);
                    snapshot.push(u64::from(wakeup.cycles) << 16 | u64::from(wakeup.register.0));
                }
            }
            entry.group.into_iter().for_each(|group| memory.snapshot_group(group, snapshot));
        }
        if let Queues::ArrivalOrder(queues) = &self.queues {
            queues.snapshot(|slot| self.at(slot).instruction.sequence, snapshot);
        }
    }
}
