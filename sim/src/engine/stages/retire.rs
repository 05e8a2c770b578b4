use super::{Core, PipelineStage};
use crate::engine::units::{Entry, InFlight};
use crate::engine::{Event, Instance, Listener, rarely};

/// Retires executed instructions in program order, and releases what they held.
pub(crate) struct RetireStage;

#[inline(always)]
fn oldest<'a, L>(core: &Core<'a, L>) -> Option<Entry<'a>> {
    Some(core.scheduler.entry(core.retire_control.oldest()?))
}

impl<'a, L: Listener> PipelineStage<'a, L> for RetireStage {
    #[inline(always)]
    fn cycle_start(&mut self, core: &mut Core<'a, L>) {
        for _ in 0..core.retire_control.width() {
            let Some(entry) = oldest(core).filter(|entry| entry.done() < core.now) else { break };
            let lowered = entry.lowered();
            if !L::IS_BARE && !entry.is_eliminated() {
                if rarely::<L>(core.block.outlives_execution) {
                    core.registers.note_write_back(entry.instruction(), lowered, entry.done());
                }
                core.physical_registers.free(lowered);
                core.memory.retire::<L>(lowered);
            }
            core.retire_control.retire(lowered.slots);
            core.has_moved = true;
            core.emit(Event::Retired(entry.instruction()));
        }
    }

    #[inline(always)]
    fn unfinished(&self, core: &Core<'a, L>) -> Option<Instance> {
        oldest(core).map(InFlight::instruction)
    }

    #[inline(always)]
    fn next_alarm(&self, core: &Core<'a, L>) -> Option<u64> {
        oldest(core)?.done().checked_add(1)
    }
}
