//! Lower bounds on the cycles per iteration, each from one limit taken alone.

use rustc_hash::FxHashMap;

use crate::engine::{self, Block, Flow, Instance, Options};
use crate::report::{Bound, ChainLink, Dependency};

/// How far to unroll for the longest chain to stand out, in instructions.
const UNROLLED: u64 = 100_000;

/// Of equal bounds, a chain comes first and dispatch last.
pub(super) fn highest_first(block: &Block, options: &Options) -> Vec<(Bound, f64)> {
    let machine = block.machine();
    let width = if machine.is_out_of_order() {
        options.dispatch_width_on(machine)
    } else {
        machine.issue_width
    };
    let dispatch = (Bound::Dispatch, block.micro_ops() as f64 / f64::from(width));
    let mut bounds: Vec<_> =
        [longest_chain(block, options), busiest_resource(block), Some(dispatch)]
            .into_iter()
            .flatten()
            .collect();
    bounds.sort_by(|first, second| second.1.total_cmp(&first.1));
    bounds
}

/// A group carries the work of every use that has no unit outside it.
fn busiest_resource(block: &Block) -> Option<(Bound, f64)> {
    let mut instructions_by_demand = vec![0u64; block.demands().len()];
    block
        .instructions()
        .iter()
        .for_each(|lowered| instructions_by_demand[lowered.demand_number as usize] += 1);
    let loads = (0..block.machine().resources.len()).map(|index| {
        let id = block.masks().resource_at(index);
        let (mask, units) = (block.masks().mask(id), block.machine().resources[id.index()].units);
        let (mut shared, mut exclusive) = (0, 0);
        for (demand, count) in block.demands().zip(&instructions_by_demand) {
            for used in &demand.uses {
                let cycles = count * u64::from(used.cycles);
                if !used.reserves_group && used.units & !mask == 0 {
                    shared += cycles;
                } else if usize::from(used.index) == index {
                    exclusive += cycles;
                }
            }
        }
        (Bound::Resource(id), (shared as f64 / f64::from(units)).max(exclusive as f64))
    });
    loads
        .filter(|&(_, load)| load > 0.0)
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
}

/// Times an unrolled block on a machine without limits, and follows the instruction that falls
/// behind fastest back through its latest inputs until they come round.
fn longest_chain(block: &Block, options: &Options) -> Option<(Bound, f64)> {
    let length = block.len();
    let iterations = (UNROLLED / length as u64).clamp(8, 256) as usize;
    let mut starts: Vec<(u64, Option<Flow>)> = Vec::new();
    engine::walk_dataflow(block, options, (iterations * length) as u64, |_, flows| {
        let arrivals = flows
            .iter()
            .map(|&flow| (starts[flow.producer.sequence as usize].0 + flow.cycles, Some(flow)));
        starts.push(arrivals.max_by_key(|&(cycle, _)| cycle).unwrap_or((0, None)));
    });
    let (middle, last) = (iterations / 2 * length, (iterations - 1) * length);
    let index = (0..length)
        .max_by_key(|index| starts[last + index].0.saturating_sub(starts[middle + index].0))?;

    let mut at = Instance { sequence: (last + index) as u64, index };
    let (mut path, mut visits) = (Vec::new(), FxHashMap::default());
    let (loop_start, first_visit) = loop {
        if let Some(earlier) = visits.insert(at.index, (path.len(), at.sequence)) {
            break earlier;
        }
        let Flow { producer, register, cycles } = starts[at.sequence as usize].1?;
        path.push(ChainLink {
            instruction: producer.index,
            dependency: Dependency::through(register),
            cycles,
        });
        at = producer;
    };
    let mut links = path.split_off(loop_start);
    links.reverse();
    let first = (0..links.len()).min_by_key(|&position| links[position].instruction)?;
    links.rotate_left(first);
    let cycles: u64 = links.iter().map(|link| link.cycles).sum();
    let spanned_iterations = (first_visit - at.sequence) / length as u64;
    (cycles > 0).then(|| (Bound::Chain(links), cycles as f64 / spanned_iterations as f64))
}
