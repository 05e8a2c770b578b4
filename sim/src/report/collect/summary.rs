use crate::engine::{Block, Event, Listener, Options, set_bits};
use crate::report::{Report, UpstreamBug};

/// llvm-mca adds up the instructions of the first iteration as they retire, so it misses lost ones.
#[derive(Clone)]
pub(super) struct SummaryCollector {
    block_length: u64,
    has_lost_any: bool,
    lost_in_first_iteration: Vec<usize>,
}

impl SummaryCollector {
    pub fn new(block: &Block) -> Self {
        let block_length = block.len() as u64;
        Self { block_length, has_lost_any: false, lost_in_first_iteration: Vec::new() }
    }

    pub fn finish(mut self, block: &Block, options: &Options, report: &mut Report) {
        let machine = block.machine();
        self.lost_in_first_iteration.sort_unstable();
        let (mut cycles_by_state_index, mut in_use) = ([0u64; 64], 0);
        for (index, lowered) in block.instructions().iter().enumerate() {
            if self.lost_in_first_iteration.binary_search(&index).is_err() {
                report.micro_ops_per_iteration += u64::from(lowered.micro_ops);
                for used in &lowered.demand().uses {
                    cycles_by_state_index[usize::from(used.index)] += u64::from(used.cycles);
                    in_use |= used.bit();
                }
            }
        }
        let bounds = set_bits(in_use).map(|index| {
            cycles_by_state_index[index] as f64
                / f64::from(machine.resources[block.masks().resource_at(index).index()].units)
        });
        let width = f64::from(options.dispatch_width_on(machine));
        report.reciprocal_throughput =
            bounds.fold(report.micro_ops_per_iteration as f64 / width, f64::max);
        if self.has_lost_any {
            report.upstream_bugs.push(UpstreamBug::LostInstructions);
        }
    }
}

impl Listener for SummaryCollector {
    #[inline(always)]
    fn event(&mut self, _cycle: u64, event: Event) {
        if let Event::Lost(instruction) = event {
            self.has_lost_any = true;
            if instruction.sequence < self.block_length {
                self.lost_in_first_iteration.push(instruction.index);
            }
        }
    }
}
