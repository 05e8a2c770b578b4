//! Where an instruction stands between dispatch and issue, and what moves it on.

use std::hint::cold_path;

use super::arrival_order::ArrivalOrder;
use super::by_demand::ByDemand;
use super::{InFlight, State};
use crate::engine::units::ResourceManager;
use crate::engine::units::timers::Timers;
use crate::engine::{Block, Event, Listener, SchedulerStrategy};

pub(super) struct Queues<'a> {
    /// By slot: when the operands are ready, or when execution ends.
    pub alarms: Timers,
    by_demand: ByDemand<'a>,
    /// If present it is used instead. It picks the same instructions more slowly, but can say what
    /// was passed over.
    pub arrival_order: Option<Box<ArrivalOrder<'a>>>,
}

impl<'a> Queues<'a> {
    #[inline(always)]
    pub fn new(
        slots: usize,
        block: &'a Block,
        wants_details: bool,
        strategy: Option<&'a mut dyn SchedulerStrategy>,
    ) -> Self {
        let keeps_order = wants_details || strategy.is_some() || !ByDemand::can_hold(block);
        Self {
            alarms: Timers::new(slots),
            by_demand: ByDemand::new(slots, block),
            arrival_order: keeps_order.then(|| Box::new(ArrivalOrder::new(slots, block, strategy))),
        }
    }

    #[inline(always)]
    fn in_arrival_order(&mut self) -> Option<&mut ArrivalOrder<'a>> {
        self.arrival_order.as_deref_mut().inspect(|_| cold_path())
    }

    #[inline(always)]
    pub fn cycle_start(&mut self) {
        self.by_demand.cycle_start();
        self.in_arrival_order().into_iter().for_each(ArrivalOrder::cycle_start);
    }

    /// Files a new instruction, unless it is ready, in which case it returns true.
    #[inline(always)]
    pub fn place(&mut self, slot: usize, entry: &mut InFlight, now: u64) -> bool {
        let is_waiting = entry.unissued_producers > 0;
        if !is_waiting && self.start_pending(slot, entry, now) {
            return true;
        }
        if let Some(queues) = self.in_arrival_order() {
            queues.hold(slot, is_waiting);
        }
        false
    }

    /// Returns whether it is ready at once.
    #[inline(always)]
    fn start_pending(&mut self, slot: usize, entry: &mut InFlight, now: u64) -> bool {
        entry.state = State::Pending;
        if entry.operands_ready > now {
            self.alarms.set(slot as u32, now, entry.operands_ready - now);
            return false;
        }
        !entry.waits_for_memory
    }

    /// Makes an instruction that was ready at dispatch a candidate for issue.
    #[inline(always)]
    pub fn enqueue(&mut self, slot: usize, entry: &mut InFlight) {
        entry.state = State::Ready;
        match self.in_arrival_order() {
            None => self.by_demand.push(slot, entry),
            Some(queues) => queues.push(slot, entry),
        }
    }

    #[inline(always)]
    fn promote(
        &mut self,
        slot: usize,
        entry: &mut InFlight,
        now: u64,
        listener: &mut impl Listener,
    ) {
        entry.state = State::Ready;
        listener.event(now, Event::Ready(entry.instruction()));
        match self.in_arrival_order() {
            None => self.by_demand.push(slot, entry),
            Some(queues) => queues.note_ready(slot),
        }
    }

    #[inline(always)]
    pub fn promote_if_due(
        &mut self,
        slot: usize,
        entry: &mut InFlight,
        now: u64,
        listener: &mut impl Listener,
    ) {
        if entry.state == State::Pending && entry.operands_ready <= now && !entry.waits_for_memory {
            self.promote(slot, entry, now, listener);
        }
    }

    #[inline(always)]
    pub fn note_issued_producer(
        &mut self,
        slot: usize,
        entry: &mut InFlight,
        now: u64,
        listener: &mut impl Listener,
    ) {
        entry.unissued_producers -= 1;
        if entry.unissued_producers > 0 {
            return;
        }
        if let Some(queues) = self.in_arrival_order() {
            queues.note_pending(slot);
        }
        if self.start_pending(slot, entry, now) {
            self.promote(slot, entry, now, listener);
        }
    }

    /// Another instruction waits for this one, which moves it forward.
    #[inline(always)]
    pub fn add_user(&mut self, slot: usize, entry: &mut InFlight) {
        entry.rank.add_user();
        if entry.state == State::Ready {
            match self.in_arrival_order() {
                None => self.by_demand.raise(slot, entry),
                Some(queues) => queues.raise(slot, entry),
            }
        }
    }

    #[inline(always)]
    pub fn select(
        &mut self,
        window: &[InFlight],
        resources: &ResourceManager,
        now: u64,
    ) -> Option<(usize, u64)> {
        match self.in_arrival_order() {
            None => Some((self.by_demand.select(resources, now)?, 0)),
            Some(queues) => queues.select(window, resources, now),
        }
    }
}
