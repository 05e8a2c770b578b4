//! Where an instruction stands between dispatch and issue, and what moves it on.

use super::arrival_order::ArrivalOrder;
use super::by_demand::ByDemand;
use super::{InFlight, State};
use crate::engine::units::ResourceManager;
use crate::engine::units::timers::Timers;
use crate::engine::{Block, Event, Listener, SchedulerStrategy, rarely};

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
    fn in_arrival_order<L: Listener>(&mut self) -> Option<&mut ArrivalOrder<'a>> {
        self.arrival_order.as_deref_mut().filter(|_| !L::IS_PLAIN)
    }

    #[inline(always)]
    pub fn cycle_start<L: Listener>(&mut self) {
        self.by_demand.cycle_start();
        self.in_arrival_order::<L>().into_iter().for_each(ArrivalOrder::cycle_start);
    }

    /// Files a new instruction, unless it is ready, in which case it returns true.
    #[inline(always)]
    pub fn place<L: Listener>(&mut self, slot: usize, entry: &mut InFlight, now: u64) -> bool {
        let is_waiting = entry.unissued_producers > 0;
        if !is_waiting && self.start_pending::<L>(slot, entry, now) {
            return true;
        }
        if let Some(queues) = self.in_arrival_order::<L>() {
            queues.hold(slot, is_waiting);
        }
        false
    }

    /// Returns whether it is ready at once.
    #[inline(always)]
    fn start_pending<L: Listener>(&mut self, slot: usize, entry: &mut InFlight, now: u64) -> bool {
        entry.state = State::Pending;
        if entry.operands_ready > now {
            self.alarms.set(slot as u32, now, entry.operands_ready - now);
            return false;
        }
        !rarely::<L>(entry.waits_for_memory)
    }

    /// Makes an instruction that was ready at dispatch a candidate for issue.
    #[inline(always)]
    pub fn enqueue<L: Listener>(&mut self, slot: usize, entry: &mut InFlight) {
        entry.state = State::Ready;
        match self.in_arrival_order::<L>() {
            None => self.by_demand.push(slot, entry),
            Some(queues) => queues.push(slot, entry),
        }
    }

    #[inline(always)]
    fn promote<L: Listener>(
        &mut self,
        slot: usize,
        entry: &mut InFlight,
        now: u64,
        listener: &mut L,
    ) {
        entry.state = State::Ready;
        listener.event(now, Event::Ready(entry.instruction()));
        match self.in_arrival_order::<L>() {
            None => self.by_demand.push(slot, entry),
            Some(queues) => queues.note_ready(slot),
        }
    }

    #[inline(always)]
    pub fn promote_if_due<L: Listener>(
        &mut self,
        slot: usize,
        entry: &mut InFlight,
        now: u64,
        listener: &mut L,
    ) {
        let waits =
            entry.state != State::Pending || entry.operands_ready > now || entry.waits_for_memory;
        // In a plain run only its own alarm asks.
        if L::IS_PLAIN || !waits {
            self.promote(slot, entry, now, listener);
        }
    }

    #[inline(always)]
    pub fn note_issued_producer<L: Listener>(
        &mut self,
        slot: usize,
        entry: &mut InFlight,
        now: u64,
        listener: &mut L,
    ) {
        entry.unissued_producers -= 1;
        if entry.unissued_producers > 0 {
            return;
        }
        if let Some(queues) = self.in_arrival_order::<L>() {
            queues.note_pending(slot);
        }
        if self.start_pending::<L>(slot, entry, now) {
            self.promote(slot, entry, now, listener);
        }
    }

    /// Another instruction waits for this one, which moves it forward.
    #[inline(always)]
    pub fn add_user<L: Listener>(&mut self, slot: usize, entry: &mut InFlight) {
        entry.rank.add_user();
        if entry.state == State::Ready {
            match self.in_arrival_order::<L>() {
                None => self.by_demand.raise(slot, entry),
                Some(queues) => queues.raise(slot, entry),
            }
        }
    }

    #[inline(always)]
    pub fn select<L: Listener>(
        &mut self,
        window: &[InFlight],
        resources: &ResourceManager,
        now: u64,
    ) -> Option<(usize, u64)> {
        match self.in_arrival_order::<L>() {
            None => Some((self.by_demand.select(resources, now)?, 0)),
            Some(queues) => queues.select(window, resources, now),
        }
    }
}
