//! Links the operands of a new instruction to their producers.

use super::{Queues, Scheduler, State};
use crate::engine::lower::{Read, Write};
use crate::engine::units::Producer;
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

impl Scheduler<'_> {
    #[inline(always)]
    pub fn link_read(
        &mut self,
        consumer: usize,
        read: &Read,
        producer: Producer,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let timing = (read.advance(producer.write), 0);
        self.link(consumer, Operand::Read(read.position), timing, producer, now, listener);
    }

    /// A partial write may start early, as long as it ends after the write that it merges with.
    #[inline(never)]
    pub fn link_partial_write(
        &mut self,
        consumer: usize,
        write: &Write,
        producer: Producer,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let timing = (0, write.latency.saturating_sub(1));
        self.link(consumer, Operand::PartialWrite(write.position), timing, producer, now, listener);
    }

    #[inline(always)]
    fn link(
        &mut self,
        consumer: usize,
        operand: Operand,
        (advance, overlap): (i64, u32),
        producer: Producer,
        now: u64,
        listener: &mut impl Listener,
    ) {
        let Write { register, latency, lead, .. } = *producer.write;
        let wakeup = |remaining: i64| {
            let cycles = (remaining - advance).clamp(0, u32::MAX.into()) as u32;
            Wakeup { consumer: consumer as u32, cycles, overlap, register, operand }
        };
        let slot = self.slot(producer.sequence);
        let source = &mut self.window[slot];
        let remaining = if producer.has_retired {
            producer.cycle as i64 - now as i64
        } else if source.sequence != producer.sequence {
            return;
        } else if source.state == State::Issued {
            // As in llvm-mca, a write stops ageing between the end of execution and retirement.
            source.done.saturating_sub(now) as i64 - lead
        } else {
            self.wakeups.push(&mut source.wakeups, wakeup(latency.into()));
            source.rank.add_user();
            if source.state == State::Ready {
                match &mut self.queues {
                    Queues::ByDemand(queues) => queues.raise(slot, source),
                    Queues::ArrivalOrder(queues) => queues.raise(slot, source),
                }
            }
            self.window[consumer].unissued_producers += 1;
            return;
        };
        if remaining > advance {
            self.time_operand(wakeup(remaining), producer.instance(), now, listener);
        }
    }

    #[inline(always)]
    pub(super) fn time_operand(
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
        let (consumer, cycles, overlap) = (consumer.instruction(), cycles.into(), overlap.into());
        listener.detail(
            now,
            Detail::OperandTimed { consumer, operand, producer, register, cycles, overlap },
        );
    }
}
