use super::{Core, PipelineStage};
use crate::engine::{Event, Instance, Listener};

/// Retires executed instructions in program order, and releases what they held.
pub(crate) struct RetireStage;

impl<L: Listener> PipelineStage<L> for RetireStage {
    #[inline]
    fn cycle_start(&mut self, core: &mut Core<L>) {
        for _ in 0..core.retire_control.width() {
            let Some(instruction) = core.retire_control.oldest() else { break };
            let entry = core.scheduler.at(core.scheduler.slot(instruction.sequence));
            if !entry.has_executed() {
                break;
            }
            let lowered = &core.block.instructions()[instruction.index];
            if !entry.is_eliminated {
                core.registers.retire(instruction, lowered, entry.done);
                core.memory.retire(lowered);
            }
            core.retire_control.retire(lowered.micro_ops, core.block.len());
            core.has_moved = true;
            core.emit(Event::Retired(instruction));
        }
    }

    #[inline]
    fn unfinished(&self, core: &Core<L>) -> Option<Instance> {
        core.retire_control.oldest()
    }
}
