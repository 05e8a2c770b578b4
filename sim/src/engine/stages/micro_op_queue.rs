use super::{Core, Offer, PipelineStage, Verdict};
use crate::engine::{Instance, Lowered, Options, Snapshot};

/// The queue between the decoders and dispatch. An instruction can pass it within one cycle.
pub(crate) struct MicroOpQueueStage {
    /// 0 if there is no queue.
    size: u32,
    free: u32,
    instructions_per_cycle: u32,
    next_to_decode: Instance,
}

impl MicroOpQueueStage {
    pub fn new(options: &Options) -> Self {
        let size = options.micro_op_queue_size;
        let instructions_per_cycle = match options.decoder_throughput {
            0 => u32::MAX,
            limit => limit,
        };
        Self { size, free: size, instructions_per_cycle, next_to_decode: Instance::default() }
    }

    /// An instruction wider than the queue takes all of it.
    fn entries_for(&self, lowered: &Lowered) -> u32 {
        lowered.micro_ops.max(1).min(self.size)
    }

    fn decode<L>(&mut self, core: &mut Core<L>) {
        for _ in 0..self.instructions_per_cycle {
            let entries = self.entries_for(&core.block.instructions()[self.next_to_decode.index]);
            if entries > self.free || !core.entry.supplies(self.next_to_decode) {
                break;
            }
            self.free -= entries;
            self.next_to_decode = self.next_to_decode.next(core.block.len());
            core.has_moved = true;
        }
    }
}

impl<L> PipelineStage<L> for MicroOpQueueStage {
    #[inline]
    fn cycle_start(&mut self, core: &mut Core<L>) {
        if self.size > 0 {
            self.decode(core);
        }
    }

    #[inline]
    fn execute(&mut self, _core: &mut Core<L>, _offer: Offer) -> Verdict {
        if self.size > 0 && self.free == self.size { Verdict::Hold } else { Verdict::Accept }
    }

    #[inline]
    fn post_execute(&mut self, _core: &mut Core<L>, offer: Offer) {
        self.free += self.entries_for(offer.lowered);
    }

    fn snapshot(&self, _core: &Core<L>, snapshot: &mut Snapshot) {
        snapshot.push(self.free.into());
    }
}
