use super::{Event, Instance, Observer, Snapshot};
use crate::isa::Register;

/// An observer from inside the crate: it can see more, and can follow a fast-forward exactly.
pub(crate) trait Listener {
    /// The run is known to be [`Plain`].
    const IS_PLAIN: bool = false;
    /// Besides, its dependencies are fixed, and no register file or load or store queue can fill.
    const IS_BARE: bool = false;

    fn event(&mut self, cycle: u64, event: Event);

    fn needs_every_cycle(&self) -> bool {
        false
    }

    /// If not, [`Event::Executed`] and [`Event::Retired`] may be left out.
    fn wants_completions(&self) -> bool {
        false
    }

    /// Details cost time, since the scheduler must then keep its queues in llvm-mca's order.
    fn wants_details(&self) -> bool {
        false
    }

    fn detail(&mut self, _cycle: u64, _detail: Detail) {}

    /// False while it records single instructions.
    fn allows_fast_forward(&self) -> bool {
        true
    }

    /// Adds whatever state decides how its counters will grow.
    fn snapshot(&self, _snapshot: &mut Snapshot) {}

    /// Shows each list of counters, always in the same order. A list may only grow at its end.
    fn counters(&mut self, _visit: &mut dyn FnMut(&mut [u64])) {}
}

/// Why instructions wait in the scheduler.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Detail {
    /// It is now known that an operand waits `cycles` more cycles for `producer`.
    OperandTimed {
        consumer: Instance,
        operand: Operand,
        producer: Instance,
        register: Register,
        cycles: u64,
        /// How many of those cycles it may spend executing.
        overlap: u64,
    },
    /// Comes just before its [`Event::Booked`] and [`Event::Issued`].
    Issuing {
        instruction: Instance,
        /// The resources that last kept it from issuing, as a mask.
        busy: u64,
        /// The position in the block of the load or store it waited for longest, and for how long.
        memory: Option<(usize, u64)>,
    },
    /// The backend took in more than it issued in each of `cycles` cycles, with these units busy.
    ResourcesBusy { busy: u64, cycles: u64 },
    /// One instruction's share in such cycles.
    HeldUp { instruction: Instance, cause: Pressure, cycles: u64 },
}

/// An operand that can wait. Later ones in this order win in the critical sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Operand {
    /// A write that merges with the register's old value.
    PartialWrite(u16),
    Read(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pressure {
    Resource,
    Register,
    Memory,
}

pub(super) struct Observed<'a, O: ?Sized>(pub &'a mut O);

impl<O: Observer + ?Sized> Listener for Observed<'_, O> {
    #[inline]
    fn event(&mut self, cycle: u64, event: Event) {
        self.0.event(cycle, event);
    }

    fn needs_every_cycle(&self) -> bool {
        self.0.needs_every_cycle()
    }

    fn wants_completions(&self) -> bool {
        true
    }
}

/// Marks a run that needs nothing rare, so that the pipeline is compiled without asking about it: no
/// extension or micro-op queue, details or completions, memory groups, resources without a queue, or
/// writes that outlive their execution.
pub(super) struct Plain<L, const IS_BARE: bool>(pub L);

impl<L: Listener, const IS_BARE: bool> Listener for Plain<L, IS_BARE> {
    const IS_PLAIN: bool = true;
    const IS_BARE: bool = IS_BARE;

    #[inline(always)]
    fn event(&mut self, cycle: u64, event: Event) {
        self.0.event(cycle, event);
    }

    fn allows_fast_forward(&self) -> bool {
        self.0.allows_fast_forward()
    }

    fn snapshot(&self, snapshot: &mut Snapshot) {
        self.0.snapshot(snapshot);
    }

    fn counters(&mut self, visit: &mut dyn FnMut(&mut [u64])) {
        self.0.counters(visit);
    }
}

/// A condition that never holds in a [`Plain`] run, and seldom in others.
#[inline(always)]
pub(super) fn rarely<L: Listener>(condition: bool) -> bool {
    let holds = !L::IS_PLAIN && condition;
    if holds {
        std::hint::cold_path();
    }
    holds
}

impl Listener for () {
    fn event(&mut self, _cycle: u64, _event: Event) {}
}

impl<L: Listener> Listener for Option<L> {
    #[inline(always)]
    fn event(&mut self, cycle: u64, event: Event) {
        if let Some(listener) = self {
            listener.event(cycle, event);
        }
    }

    fn needs_every_cycle(&self) -> bool {
        self.as_ref().is_some_and(L::needs_every_cycle)
    }

    fn wants_details(&self) -> bool {
        self.as_ref().is_some_and(L::wants_details)
    }

    fn wants_completions(&self) -> bool {
        self.as_ref().is_some_and(L::wants_completions)
    }

    #[inline(always)]
    fn detail(&mut self, cycle: u64, detail: Detail) {
        if let Some(listener) = self {
            listener.detail(cycle, detail);
        }
    }

    fn allows_fast_forward(&self) -> bool {
        self.as_ref().is_none_or(L::allows_fast_forward)
    }

    fn snapshot(&self, snapshot: &mut Snapshot) {
        self.iter().for_each(|listener| listener.snapshot(snapshot));
    }

    fn counters(&mut self, visit: &mut dyn FnMut(&mut [u64])) {
        self.iter_mut().for_each(|listener| listener.counters(visit));
    }
}

impl<A: Listener, B: Listener> Listener for (A, B) {
    #[inline(always)]
    fn event(&mut self, cycle: u64, event: Event) {
        self.0.event(cycle, event);
        self.1.event(cycle, event);
    }

    fn needs_every_cycle(&self) -> bool {
        self.0.needs_every_cycle() || self.1.needs_every_cycle()
    }

    fn wants_details(&self) -> bool {
        self.0.wants_details() || self.1.wants_details()
    }

    fn wants_completions(&self) -> bool {
        self.0.wants_completions() || self.1.wants_completions()
    }

    #[inline(always)]
    fn detail(&mut self, cycle: u64, detail: Detail) {
        self.0.detail(cycle, detail);
        self.1.detail(cycle, detail);
    }

    fn allows_fast_forward(&self) -> bool {
        self.0.allows_fast_forward() && self.1.allows_fast_forward()
    }

    fn snapshot(&self, snapshot: &mut Snapshot) {
        self.0.snapshot(snapshot);
        self.1.snapshot(snapshot);
    }

    fn counters(&mut self, visit: &mut dyn FnMut(&mut [u64])) {
        self.0.counters(visit);
        self.1.counters(visit);
    }
}
