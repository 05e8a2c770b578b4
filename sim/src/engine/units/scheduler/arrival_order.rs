use super::{InFlight, Rank};
use crate::engine::lower::Demand;
use crate::engine::units::ResourceManager;
use crate::engine::{Block, Candidate, Detail, Listener, Pressure, SchedulerStrategy, Snapshot};

/// The waiting, pending and ready instructions in the order that llvm-mca keeps them in.
///
/// The order does not decide what issues. It does decide which busy resources the search comes
/// across, and the bottleneck analysis counts exactly those.
pub(super) struct ArrivalOrder<'a> {
    waiting: Vec<usize>,
    pending: Vec<usize>,
    ready: Vec<Ready>,
    /// The slots that have left the first or the second queue since the last search.
    now_pending: Vec<usize>,
    now_ready: Vec<usize>,
    places: Places,
    /// How many of the last pending instructions were dispatched in this cycle.
    newly_pending: usize,
    busy_in_cycle: u64,
    busy: BusyCache<'a>,
    strategy: Option<&'a mut dyn SchedulerStrategy>,
}

#[derive(Clone, Copy)]
struct Ready {
    rank: Rank,
    slot: u32,
    demand: u32,
    last_busy: u64,
}

/// Where each slot stands in its queue.
struct Places {
    positions: Vec<usize>,
    is_leaving: Vec<bool>,
    holes: Vec<usize>,
}

/// The busy resources of each demand, as far as this search has asked.
struct BusyCache<'a> {
    demands: Vec<&'a Demand>,
    answers: Vec<Option<u64>>,
}

impl BusyCache<'_> {
    /// A function from the number of a demand to its busy resources.
    #[inline(always)]
    fn lookup(&mut self, resources: &ResourceManager, now: u64) -> impl FnMut(u32) -> u64 {
        self.answers.fill(None);
        let (demands, answers) = (&self.demands, &mut self.answers[..]);
        move |number| {
            *answers[number as usize].get_or_insert_with(|| {
                std::hint::cold_path();
                let demand = demands[number as usize];
                if demand.is_simple && resources.can_issue(demand, now) {
                    0
                } else {
                    resources.busy(demand, now)
                }
            })
        }
    }
}

impl Places {
    fn push(&mut self, queue: &mut Vec<usize>, slot: usize) {
        self.positions[slot] = queue.len();
        queue.push(slot);
    }

    /// Removes the slots as a sweep from the front would that fills each hole from the back, and
    /// sorts them into the order in which that sweep meets them.
    fn remove_all(&mut self, queue: &mut Vec<usize>, slots: &mut Vec<usize>) {
        if let [slot] = slots[..] {
            let hole = self.positions[slot];
            queue.swap_remove(hole);
            return queue.get(hole).into_iter().for_each(|&moved| self.positions[moved] = hole);
        }
        self.holes.clear();
        for slot in slots.drain(..) {
            self.is_leaving[slot] = true;
            self.holes.push(self.positions[slot]);
        }
        self.holes.sort_unstable();
        for &hole in &self.holes {
            while let Some(&slot) = queue.get(hole) {
                if !std::mem::take(&mut self.is_leaving[slot]) {
                    self.positions[slot] = hole;
                    break;
                }
                slots.push(queue.swap_remove(hole));
            }
        }
    }
}

impl<'a> ArrivalOrder<'a> {
    pub fn new(
        slots: usize,
        block: &'a Block,
        strategy: Option<&'a mut dyn SchedulerStrategy>,
    ) -> Self {
        let queue = || Vec::with_capacity(slots);
        Self {
            waiting: queue(),
            pending: queue(),
            ready: Vec::with_capacity(slots),
            now_pending: queue(),
            now_ready: queue(),
            places: Places {
                positions: vec![0; slots],
                is_leaving: vec![false; slots],
                holes: queue(),
            },
            newly_pending: 0,
            busy_in_cycle: 0,
            busy: BusyCache {
                demands: block.demands().collect(),
                answers: vec![None; block.demands().len()],
            },
            strategy,
        }
    }

    pub fn cycle_start(&mut self) {
        (self.newly_pending, self.busy_in_cycle) = (0, 0);
    }

    /// Files a newly dispatched instruction that is not ready.
    pub fn hold(&mut self, slot: usize, is_waiting: bool) {
        self.places.push(if is_waiting { &mut self.waiting } else { &mut self.pending }, slot);
        self.newly_pending += usize::from(!is_waiting);
    }

    pub fn note_pending(&mut self, slot: usize) {
        self.now_pending.push(slot);
    }

    pub fn note_ready(&mut self, slot: usize) {
        self.now_ready.push(slot);
    }

    pub fn push(&mut self, slot: usize, entry: &InFlight) {
        self.places.positions[slot] = self.ready.len();
        self.ready.push(Ready {
            rank: entry.rank,
            slot: slot as u32,
            demand: entry.lowered.demand_number,
            last_busy: 0,
        });
    }

    pub fn raise(&mut self, slot: usize, entry: &InFlight) {
        self.ready[self.places.positions[slot]].rank = entry.rank;
    }

    /// Moves the instructions that the start of the cycle or the last issue has advanced.
    fn settle(&mut self, window: &[InFlight]) {
        if !self.now_pending.is_empty() {
            self.places.remove_all(&mut self.waiting, &mut self.now_pending);
            self.now_pending.drain(..).for_each(|slot| self.places.push(&mut self.pending, slot));
        }
        if !self.now_ready.is_empty() {
            let mut slots = std::mem::take(&mut self.now_ready);
            self.places.remove_all(&mut self.pending, &mut slots);
            slots.drain(..).for_each(|slot| self.push(slot, &window[slot]));
            self.now_ready = slots;
        }
    }

    #[inline(never)]
    pub fn select(
        &mut self,
        window: &[InFlight],
        resources: &ResourceManager,
        now: u64,
    ) -> Option<(usize, u64)> {
        self.settle(window);
        if self.ready.is_empty() {
            return None;
        }
        let position = if self.strategy.is_none() {
            self.search(resources, now, |it| it.rank, |new, best| new < best)
        } else {
            self.search_by_strategy(window, resources, now)
        }?;
        let chosen = self.ready.swap_remove(position);
        if let Some(moved) = self.ready.get(position) {
            self.places.positions[moved.slot as usize] = position;
        }
        Some((chosen.slot as usize, chosen.last_busy))
    }

    #[cold]
    fn search_by_strategy(
        &mut self,
        window: &[InFlight],
        resources: &ResourceManager,
        now: u64,
    ) -> Option<usize> {
        let strategy = self.strategy.take()?;
        let candidate = |it: &Ready| Candidate {
            instruction: window[it.slot as usize].instruction(),
            users: it.rank.users(),
        };
        let found = self.search(resources, now, candidate, |new, best| strategy.prefers(new, best));
        self.strategy = Some(strategy);
        found
    }

    /// Only a candidate that beats the best so far has its resources looked at.
    #[inline(always)]
    fn search<K: Copy>(
        &mut self,
        resources: &ResourceManager,
        now: u64,
        key: impl Fn(&Ready) -> K,
        mut prefers: impl FnMut(K, K) -> bool,
    ) -> Option<usize> {
        let mut busy_of = self.busy.lookup(resources, now);
        let mut busy_in_cycle = self.busy_in_cycle;
        let mut can_issue = |ready: &mut Ready| {
            let busy = busy_of(ready.demand);
            if busy != 0 {
                ready.last_busy = busy;
                busy_in_cycle |= busy;
            }
            busy == 0
        };
        let mut best = self.ready.iter_mut().position(&mut can_issue);
        if let Some(first) = best {
            let mut best_key = key(&self.ready[first]);
            for (position, ready) in (first + 1..).zip(&mut self.ready[first + 1..]) {
                if prefers(key(ready), best_key) && can_issue(ready) {
                    (best, best_key) = (Some(position), key(ready));
                }
            }
        }
        self.busy_in_cycle = busy_in_cycle;
        best
    }

    pub fn report_pressure(
        &mut self,
        window: &[InFlight],
        resources: &ResourceManager,
        now: u64,
        cycles: u64,
        listener: &mut impl Listener,
    ) {
        if self.busy_in_cycle != 0 {
            listener.detail(now, Detail::ResourcesBusy { busy: self.busy_in_cycle, cycles });
        }
        let mut report = |entry: &InFlight, cause| {
            listener
                .detail(now, Detail::HeldUp { instruction: entry.instruction(), cause, cycles });
        };
        // llvm-mca looks only at the first 32 resources here.
        let held =
            self.ready.iter().filter(|ready| (ready.last_busy & self.busy_in_cycle) as u32 != 0);
        held.for_each(|ready| report(&window[ready.slot as usize], Pressure::Resource));

        // A pending instruction counts if it could have issued but for its inputs.
        let mut busy_of = self.busy.lookup(resources, now);
        for entry in self.pending[..self.pending.len() - self.newly_pending]
            .iter()
            .map(|&slot| &window[slot])
        {
            if busy_of(entry.lowered.demand_number) == 0 {
                if entry.waits_for_memory {
                    report(entry, Pressure::Memory);
                }
                if entry.operands_ready > now {
                    report(entry, Pressure::Register);
                }
            }
        }
    }

    pub fn snapshot(&self, window: &[InFlight], snapshot: &mut Snapshot) {
        for &slot in self.waiting.iter().chain(&self.pending) {
            snapshot.push_sequence(window[slot].sequence);
        }
        for ready in &self.ready {
            snapshot.push_sequence(window[ready.slot as usize].sequence);
            snapshot.push(ready.last_busy);
        }
    }
}
