use super::{Core, Offer, PipelineStage, Verdict};
use crate::engine::{Event, Instance, Listener, Snapshot, Stall};

/// Renames instructions and enters them in the reorder buffer, a dispatch group at a time.
pub(crate) struct DispatchStage {
    width: u32,
    /// What is left of this cycle's group.
    free: u32,
    /// The micro-ops of the last instruction that did not fit in its group.
    carry_over: u32,
    last: Instance,
}

impl DispatchStage {
    pub fn new(width: u32) -> Self {
        Self { width: width.max(1), free: 0, carry_over: 0, last: Instance::default() }
    }

    #[inline(always)]
    fn rename<'a, L: Listener>(
        core: &mut Core<'a, L>,
        slot: usize,
        Offer { instruction, lowered }: Offer<'a>,
    ) {
        let Core { now, registers, scheduler, listener, .. } = core;
        for read in &lowered.reads {
            if !read.is_independent {
                registers.for_each_producer(
                    read,
                    #[inline(always)]
                    |producer| {
                        scheduler.link_read(slot, read, producer, *now, *listener);
                    },
                );
            }
        }
        registers.rename(instruction, lowered, *now, |write, producer| {
            scheduler.link_partial_write(slot, write, producer, *now, *listener);
        });
    }
}

impl<'a, L: Listener> PipelineStage<'a, L> for DispatchStage {
    #[inline(always)]
    fn cycle_start(&mut self, core: &mut Core<'a, L>) {
        let micro_ops = self.carry_over.min(self.width);
        self.free = self.width - micro_ops;
        if micro_ops > 0 {
            self.carry_over -= micro_ops;
            core.has_moved = true;
            core.emit(Event::CarriedOver { instruction: self.last, micro_ops });
        }
    }

    #[inline(always)]
    fn execute(
        &mut self,
        core: &mut Core<'a, L>,
        Offer { instruction, lowered }: Offer<'a>,
    ) -> Verdict {
        let needed = if lowered.begins_group {
            self.width
        } else {
            lowered.micro_ops.max(1).min(self.width)
        };
        if needed > self.free {
            return Verdict::Hold;
        }
        let mut verdict = Verdict::Accept;
        if !core.retire_control.has_room_for(lowered.micro_ops) {
            verdict = core.stall(instruction, Stall::ReorderBuffer);
        }
        if !core.registers.has_room_for(lowered) {
            verdict = core.stall(instruction, Stall::RegisterFile);
        }
        verdict
    }

    #[inline(always)]
    fn post_execute(&mut self, core: &mut Core<'a, L>, offer: Offer<'a>) {
        let Offer { instruction, lowered } = offer;
        let micro_ops = lowered.micro_ops.min(self.width);
        self.free = if lowered.ends_group { 0 } else { self.free - micro_ops };
        (self.carry_over, self.last) = (lowered.micro_ops - micro_ops, instruction);

        let elimination = core.registers.eliminate_move(lowered, core.now);
        let (is_eliminated, zero_moves) = (elimination.is_some(), elimination.unwrap_or(0));
        let slot = core.scheduler.admit(instruction.sequence, lowered, is_eliminated);
        core.retire_control.dispatch(lowered.micro_ops);
        core.emit(Event::Dispatched { instruction, micro_ops, is_eliminated, zero_moves });
        if !is_eliminated {
            Self::rename(core, slot, offer);
        }
    }

    fn snapshot(&self, _core: &Core<'a, L>, snapshot: &mut Snapshot) {
        snapshot.push(self.carry_over.into());
    }
}
