use crate::engine::lower::Demand;
use crate::engine::units::ResourceManager;
use crate::engine::{Candidate, Instance, SchedulerStrategy, Snapshot};

/// The waiting, pending and ready instructions in the order that llvm-mca keeps them in.
///
/// The order does not decide what issues. It does decide which busy resources the search comes
/// across, and the bottleneck analysis counts exactly those.
pub(super) struct ArrivalOrder<'a> {
    waiting: Vec<u32>,
    pending: Vec<u32>,
    ready: Vec<Ready>,
    places: Places,
    /// How many of the last pending instructions were dispatched in this cycle.
    newly_pending: usize,
    busy_in_cycle: u64,
    busy: BusyCache,
    strategy: Option<&'a mut dyn SchedulerStrategy>,
}

#[derive(Clone, Copy)]
struct Ready {
    candidate: Candidate,
    slot: u32,
    demand: u32,
    last_busy: u64,
}

/// Where each slot stands in its queue.
struct Places {
    positions: Vec<u32>,
    is_leaving: Vec<bool>,
    holes: Vec<u32>,
}

/// The busy resources of each demand, as of the latest search.
struct BusyCache {
    by_demand: Vec<(u64, u64)>,
    search: u64,
}

impl BusyCache {
    #[inline]
    fn get(&mut self, demand: u32, demands: &[Demand], resources: &ResourceManager) -> u64 {
        let (search, busy) = &mut self.by_demand[demand as usize];
        if *search != self.search {
            (*search, *busy) = (self.search, resources.busy(&demands[demand as usize]));
        }
        *busy
    }
}

impl Places {
    fn push(&mut self, queue: &mut Vec<u32>, slot: u32) {
        self.positions[slot as usize] = queue.len() as u32;
        queue.push(slot);
    }

    /// Removes the slots as a sweep from the front would that fills each hole from the back, and
    /// sorts them into the order in which that sweep meets them.
    fn remove_all(&mut self, queue: &mut Vec<u32>, slots: &mut Vec<u32>) {
        self.holes.clear();
        for slot in slots.drain(..) {
            self.is_leaving[slot as usize] = true;
            self.holes.push(self.positions[slot as usize]);
        }
        self.holes.sort_unstable();
        for &hole in &self.holes {
            while let Some(&slot) = queue.get(hole as usize) {
                if !std::mem::take(&mut self.is_leaving[slot as usize]) {
                    self.positions[slot as usize] = hole;
                    break;
                }
                slots.push(queue.swap_remove(hole as usize));
            }
        }
    }
}

impl<'a> ArrivalOrder<'a> {
    pub fn new(
        slots: usize,
        demands: usize,
        strategy: Option<&'a mut dyn SchedulerStrategy>,
    ) -> Self {
        Self {
            waiting: Vec::with_capacity(slots),
            pending: Vec::with_capacity(slots),
            ready: Vec::with_capacity(slots),
            places: Places {
                positions: vec![0; slots],
                is_leaving: vec![false; slots],
                holes: Vec::with_capacity(slots),
            },
            newly_pending: 0,
            busy_in_cycle: 0,
            busy: BusyCache { by_demand: vec![(0, 0); demands], search: 0 },
            strategy,
        }
    }

    pub fn cycle_start(&mut self) {
        (self.newly_pending, self.busy_in_cycle) = (0, 0);
    }

    /// Files a newly dispatched instruction that is not ready.
    pub fn hold(&mut self, slot: u32, is_waiting: bool) {
        self.places.push(if is_waiting { &mut self.waiting } else { &mut self.pending }, slot);
        self.newly_pending += usize::from(!is_waiting);
    }

    pub fn move_to_pending(&mut self, slots: &mut Vec<u32>) {
        self.places.remove_all(&mut self.waiting, slots);
        slots.iter().for_each(|&slot| self.places.push(&mut self.pending, slot));
    }

    /// Leaves the slots in the order in which to [`push`](Self::push) them.
    pub fn remove_from_pending(&mut self, slots: &mut Vec<u32>) {
        self.places.remove_all(&mut self.pending, slots);
    }

    pub fn push(&mut self, slot: u32, demand: u32, candidate: Candidate) {
        self.places.positions[slot as usize] = self.ready.len() as u32;
        self.ready.push(Ready { candidate, slot, demand, last_busy: 0 });
    }

    pub fn raise(&mut self, slot: u32, candidate: Candidate) {
        self.ready[self.places.positions[slot as usize] as usize].candidate = candidate;
    }

    pub fn select(
        &mut self,
        demands: &[Demand],
        resources: &ResourceManager,
    ) -> Option<(u32, u64)> {
        let position = match self.strategy.take() {
            None => self.search(demands, resources, |new, best| new.rank() < best.rank()),
            Some(strategy) => {
                let found =
                    self.search(demands, resources, |new, best| strategy.prefers(new, best));
                self.strategy = Some(strategy);
                found
            }
        }?;
        let chosen = self.ready.swap_remove(position);
        if let Some(moved) = self.ready.get(position) {
            self.places.positions[moved.slot as usize] = position as u32;
        }
        Some((chosen.slot, chosen.last_busy))
    }

    /// Only a candidate that beats the best so far has its resources looked at.
    #[inline]
    fn search(
        &mut self,
        demands: &[Demand],
        resources: &ResourceManager,
        mut prefers: impl FnMut(Candidate, Candidate) -> bool,
    ) -> Option<usize> {
        self.busy.search += 1;
        let (mut best, mut busy_in_cycle) = (None, self.busy_in_cycle);
        for (position, ready) in self.ready.iter_mut().enumerate() {
            if best.is_none_or(|(_, best)| prefers(ready.candidate, best)) {
                match self.busy.get(ready.demand, demands, resources) {
                    0 => best = Some((position, ready.candidate)),
                    busy => {
                        ready.last_busy = busy;
                        busy_in_cycle |= busy;
                    }
                }
            }
        }
        self.busy_in_cycle = busy_in_cycle;
        best.map(|(position, _)| position)
    }

    pub fn busy_in_cycle(&self) -> u64 {
        self.busy_in_cycle
    }

    /// llvm-mca looks only at the first 32 resources here.
    pub fn held_by_resources(&self) -> impl Iterator<Item = Instance> {
        let held =
            self.ready.iter().filter(|ready| (ready.last_busy & self.busy_in_cycle) as u32 != 0);
        held.map(|ready| ready.candidate.instruction)
    }

    /// Visits the pending instructions that could have issued but for their inputs.
    #[inline]
    pub fn for_each_held_by_data(
        &mut self,
        demand_of: impl Fn(u32) -> u32,
        demands: &[Demand],
        resources: &ResourceManager,
        mut visit: impl FnMut(u32),
    ) {
        self.busy.search += 1;
        for &slot in &self.pending[..self.pending.len() - self.newly_pending] {
            if self.busy.get(demand_of(slot), demands, resources) == 0 {
                visit(slot);
            }
        }
    }

    pub fn snapshot(&self, sequence_in: impl Fn(u32) -> u64, snapshot: &mut Snapshot) {
        for &slot in self.waiting.iter().chain(&self.pending) {
            snapshot.push_sequence(sequence_in(slot));
        }
        for ready in &self.ready {
            snapshot.push_sequence(ready.candidate.instruction.sequence);
            snapshot.push(ready.last_busy);
        }
    }
}
