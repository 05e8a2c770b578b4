use crate::model::Machine;

/// The cycles for which each instruction kept each unit busy, over all iterations.
///
/// Units are numbered through the resources that are not groups, in the machine's order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResourcePressure {
    /// The length of a row.
    pub units: usize,
    /// A row per instruction, in units of `1 / denominator` cycles.
    pub cycles: Vec<u64>,
    /// 1 in a simulation. Instruction tables share a cycle out among the units that could take it.
    pub denominator: u64,
}

impl ResourcePressure {
    pub(crate) fn new(machine: &Machine, instructions: usize) -> Self {
        let kinds = machine.resources.iter().filter(|resource| !resource.is_group());
        let units = kinds.map(|resource| resource.units as usize).sum();
        Self { units, cycles: vec![0; units * instructions], denominator: 1 }
    }

    /// The number of each resource's first unit, followed by the count of all units.
    pub(crate) fn first_units(machine: &Machine) -> Vec<usize> {
        let ends = machine.resources.iter().scan(0, |end, resource| {
            *end += if resource.is_group() { 0 } else { resource.units as usize };
            Some(*end)
        });
        std::iter::once(0).chain(ends).collect()
    }

    pub fn row(&self, instruction: usize) -> &[u64] {
        &self.cycles[instruction * self.units..][..self.units]
    }

    /// The sum of all rows.
    pub fn totals(&self) -> Vec<u64> {
        let mut totals = vec![0; self.units];
        for row in self.cycles.chunks_exact(self.units.max(1)) {
            totals.iter_mut().zip(row).for_each(|(total, cycles)| *total += cycles);
        }
        totals
    }

    /// Turns an entry of a row into cycles per iteration.
    pub fn per_iteration(&self, cycles: u64, iterations: u64) -> f64 {
        cycles as f64 / self.denominator as f64 / iterations as f64
    }
}
