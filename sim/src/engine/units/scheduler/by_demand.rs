use crate::engine::Candidate;
use crate::engine::lower::Demand;
use crate::engine::units::ResourceManager;

const NONE: u32 = u32::MAX;

/// The ready instructions, in one sorted list for each demand.
///
/// Instructions with the same demand can all issue or none can, so picking the next one takes a
/// look at the head of each list, however many instructions are ready.
pub(super) struct ByDemand {
    /// By demand.
    lists: Vec<Ends>,
    /// By slot.
    links: Vec<Link>,
    /// The demands whose lists are not empty.
    active: Vec<u32>,
    /// Those of `active` from here on have found a resource busy in this cycle.
    first_blocked: usize,
}

#[derive(Clone, Copy)]
struct Ends {
    first: u32,
    last: u32,
}

#[derive(Clone, Copy)]
struct Link {
    rank: (i64, u64),
    previous: u32,
    next: u32,
}

impl ByDemand {
    pub fn new(slots: usize, demands: usize) -> Self {
        Self {
            lists: vec![Ends { first: NONE, last: NONE }; demands],
            links: vec![Link { rank: (0, 0), previous: NONE, next: NONE }; slots],
            active: Vec::with_capacity(demands),
            first_blocked: 0,
        }
    }

    pub fn cycle_start(&mut self) {
        self.first_blocked = self.active.len();
    }

    #[inline]
    pub fn push(&mut self, slot: u32, demand: u32, candidate: Candidate) {
        let Ends { first, last } = self.lists[demand as usize];
        if first == NONE {
            self.active.push(demand);
            let end = self.active.len() - 1;
            self.active.swap(self.first_blocked, end);
            self.first_blocked += 1;
        }
        self.insert_from(last, slot, demand, candidate);
    }

    /// Moves an instruction forward after it has gained a user.
    #[inline]
    pub fn raise(&mut self, slot: u32, demand: u32, candidate: Candidate) {
        let previous = self.links[slot as usize].previous;
        if self.links.get(previous as usize).is_none_or(|link| link.rank < candidate.rank()) {
            self.links[slot as usize].rank = candidate.rank();
        } else {
            self.unlink(slot, demand);
            self.insert_from(previous, slot, demand, candidate);
        }
    }

    #[inline]
    pub fn select(&mut self, demands: &[Demand], resources: &ResourceManager) -> Option<u32> {
        let (mut best, mut best_rank) = (None, (i64::MAX, 0));
        let mut position = 0;
        while position < self.first_blocked {
            let demand = self.active[position] as usize;
            let rank = self.links[self.lists[demand].first as usize].rank;
            if rank < best_rank {
                if resources.busy(&demands[demand]) == 0 {
                    (best, best_rank) = (Some(position), rank);
                } else if !demands[demand].has_overlapping_groups {
                    // Nothing is freed within a cycle. Only the test for overlap can change its mind.
                    self.first_blocked -= 1;
                    self.active.swap(position, self.first_blocked);
                    continue;
                }
            }
            position += 1;
        }
        let position = best?;
        let demand = self.active[position];
        let slot = self.lists[demand as usize].first;
        self.unlink(slot, demand);
        if self.lists[demand as usize].first == NONE {
            self.first_blocked -= 1;
            self.active.swap(position, self.first_blocked);
            self.active.swap_remove(self.first_blocked);
        }
        Some(slot)
    }

    /// Inserts the slot at its rank, which is somewhere up to just after `previous`.
    #[inline]
    fn insert_from(&mut self, mut previous: u32, slot: u32, demand: u32, candidate: Candidate) {
        let (rank, ends) = (candidate.rank(), &mut self.lists[demand as usize]);
        if self.links.get(ends.first as usize).is_some_and(|first| rank < first.rank) {
            previous = NONE;
        }
        while let Some(link) = self.links.get(previous as usize).filter(|link| rank < link.rank) {
            previous = link.previous;
        }
        let forward =
            self.links.get_mut(previous as usize).map_or(&mut ends.first, |link| &mut link.next);
        let next = std::mem::replace(forward, slot);
        *self.links.get_mut(next as usize).map_or(&mut ends.last, |link| &mut link.previous) = slot;
        self.links[slot as usize] = Link { rank, previous, next };
    }

    #[inline]
    fn unlink(&mut self, slot: u32, demand: u32) {
        let Link { previous, next, .. } = self.links[slot as usize];
        let ends = &mut self.lists[demand as usize];
        *self.links.get_mut(previous as usize).map_or(&mut ends.first, |link| &mut link.next) =
            next;
        *self.links.get_mut(next as usize).map_or(&mut ends.last, |link| &mut link.previous) =
            previous;
    }
}
