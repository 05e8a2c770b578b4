use super::{Core, Offer, PipelineStage, Verdict, earliest};
use crate::engine::{Detail, Event, Listener, Lowered, Snapshot};

/// Hands dispatched instructions to the scheduler, and issues those that it picks.
#[derive(Default)]
pub(crate) struct ExecuteStage {
    /// Micro-ops taken in less micro-ops issued, in this cycle.
    backlog_growth: i64,
    /// Whether the last instruction to get this far found a queue full, however long ago that was.
    was_queue_full: bool,
}

impl ExecuteStage {
    #[inline]
    fn issue<L: Listener>(&mut self, core: &mut Core<L>, slot: u32, last_busy: u64) {
        let Core { block, now, resources, scheduler, memory, listener, .. } = core;
        let (instruction, group) = (scheduler.at(slot).instruction, scheduler.at(slot).group);
        let lowered = &block.instructions()[instruction.index];
        resources.issue(block.demand(lowered), *now);
        resources.leave_buffers(block.demand(lowered), *now);
        if listener.wants_details() {
            let memory = group.and_then(|group| memory.slowest_predecessor(group));
            listener.detail(*now, Detail::Issuing { instruction, busy: last_busy, memory });
        }
        listener.event(*now, Event::Issued { instruction, bookings: resources.bookings() });
        scheduler.issue(slot, lowered.latency, memory, *now, *listener);
        self.backlog_growth -= i64::from(lowered.micro_ops);
        core.has_moved = true;
    }

    /// llvm-mca does not ask whether the units are free, and corrupts its state if they are not.
    fn can_issue_at_dispatch<L>(core: &Core<L>, lowered: &Lowered) -> bool {
        lowered.issues_at_dispatch && core.resources.busy(core.block.demand(lowered)) == 0
    }
}

impl<L: Listener> PipelineStage<L> for ExecuteStage {
    #[inline]
    fn cycle_start(&mut self, core: &mut Core<L>) {
        self.backlog_growth = 0;
        core.resources.cycle_start(core.now);
        core.has_moved |= core.scheduler.cycle_start(&mut core.memory, core.now, core.listener);
        while let Some((slot, last_busy)) = core.scheduler.select(&core.resources) {
            self.issue(core, slot, last_busy);
        }
    }

    #[inline]
    fn execute(&mut self, core: &mut Core<L>, Offer { instruction, lowered }: Offer) -> Verdict {
        let stall = core.resources.buffer_stall(core.block.demand(lowered));
        let stall = stall.or_else(|| core.memory.queue_stall(lowered));
        self.was_queue_full = stall.is_some();
        stall.map_or(Verdict::Accept, |cause| core.stall(instruction, cause))
    }

    #[inline]
    fn post_execute(&mut self, core: &mut Core<L>, Offer { instruction, lowered }: Offer) {
        let slot = core.scheduler.slot(instruction.sequence);
        if core.scheduler.at(slot).is_eliminated {
            core.emit(Event::Ready(instruction));
            core.emit(Event::Issued { instruction, bookings: &[] });
            return core.scheduler.finish(slot, &mut core.memory, core.now, core.listener);
        }
        self.backlog_growth += i64::from(lowered.micro_ops);
        core.resources.enter_buffers(core.block.demand(lowered));
        let group =
            lowered.accesses_memory().then(|| core.memory.dispatch(lowered, slot, core.now));
        if core.scheduler.place(slot, group, &core.memory, core.now) {
            core.emit(Event::Ready(instruction));
            if Self::can_issue_at_dispatch(core, lowered) {
                self.issue(core, slot, 0);
            } else {
                core.scheduler.enqueue(slot);
            }
        }
    }

    #[inline]
    fn cycle_end(&mut self, core: &mut Core<L>, cycles: u64) {
        if core.listener.wants_details() && (self.was_queue_full || self.backlog_growth > 0) {
            let Core { now, resources, scheduler, memory, listener, .. } = core;
            scheduler.report_pressure(resources, memory, (*now, cycles), *listener);
        }
    }

    #[inline]
    fn next_alarm(&self, core: &Core<L>) -> Option<u64> {
        earliest(core.scheduler.next_alarm(core.now), core.resources.next_release(core.now))
    }

    fn snapshot(&self, core: &Core<L>, snapshot: &mut Snapshot) {
        let end = core.entry.position().sequence;
        let start = core.retire_control.oldest().map_or(end, |oldest| oldest.sequence);
        snapshot.push(self.was_queue_full.into());
        core.scheduler.snapshot(start..end, &core.memory, snapshot);
    }
}
