//! Links the operands of a new instruction to their producers.

use super::{InFlight, Scheduler, State};
use crate::engine::lower::Dependency;
use crate::engine::{Detail, Instance, Listener, Operand};
use crate::isa::Register;

/// An operand that waits for a producer.
#[derive(Clone, Copy)]
pub(super) struct Wakeup {
    pub consumer: u32,
    /// From the producer's issue, or from now if that is past.
    pub cycles: u32,
    overlap: u32,
    pub register: Register,
    operand: Operand,
}

impl Wakeup {
    #[inline(always)]
    fn new(
        consumer: usize,
        &Dependency { cycles, overlap, register, operand, .. }: &Dependency,
    ) -> Self {
        Self { consumer: consumer as u32, cycles, overlap, register, operand }
    }

    /// Its cycles start now.
    #[inline(always)]
    pub fn time(
        self,
        consumer: &mut InFlight,
        producer: Instance,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let Self { cycles, overlap, register, operand, .. } = self;
        let ready = now + u64::from(cycles.saturating_sub(overlap));
        consumer.operands_ready = consumer.operands_ready.max(ready);
        let (consumer, cycles, overlap) = (consumer.instruction(), cycles.into(), overlap.into());
        listener.detail(
            now,
            Detail::OperandTimed { consumer, operand, producer, register, cycles, overlap },
        );
    }
}

impl Scheduler<'_> {
    /// Makes the newly admitted instruction wait, if the producer is still in flight.
    #[inline(always)]
    pub fn link<L: Listener>(
        &mut self,
        consumer: u64,
        dependency: &Dependency,
        now: u64,
        listener: &mut L,
    ) {
        // In the first iteration this may wrap, and then matches no instruction.
        let producer = consumer.wrapping_sub(dependency.distance);
        let (slot, consumer_slot) = (self.slot(producer), self.slot(consumer));
        let Some(source) = self.window.get_mut(slot).filter(|it| it.sequence == producer) else {
            return;
        };
        if source.state == State::Issued {
            // As in llvm-mca, a write stops ageing between the end of execution and retirement.
            let remaining = source.done.saturating_sub(now) as i64 - dependency.lead;
            return self.link_issued(consumer, dependency, remaining, now, listener);
        }
        self.wakeups.push(&mut source.wakeups, Wakeup::new(consumer_slot, dependency));
        self.queues.add_user::<L>(slot, source);
        self.window[consumer_slot].unissued_producers += 1;
    }

    /// For a write that is done in `remaining` cycles, which may be negative.
    #[inline(always)]
    pub fn link_issued(
        &mut self,
        consumer: u64,
        dependency: &Dependency,
        remaining: i64,
        now: u64,
        listener: &mut impl Listener,
    ) {
        if remaining > dependency.advance {
            let cycles = u32::try_from(remaining - dependency.advance).unwrap_or(u32::MAX);
            let wakeup = Wakeup { cycles, ..Wakeup::new(self.slot(consumer), dependency) };
            let sequence = consumer - dependency.distance;
            let producer = Instance { sequence, index: dependency.producer as usize };
            wakeup.time(&mut self.window[wakeup.consumer as usize], producer, now, listener);
        }
    }
}
