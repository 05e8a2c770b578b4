use super::{InFlight, Rank};
use crate::engine::lower::Demand;
use crate::engine::units::ResourceManager;
use crate::engine::{Block, set_bits};

const NONE: u32 = u32::MAX;

/// The ready instructions, in one sorted list for each demand.
///
/// Instructions with the same demand can all issue or none can, so picking the next one takes a
/// look at the head of each list, however many instructions are ready.
pub(super) struct ByDemand<'a> {
    /// By demand.
    lists: [List<'a>; 64],
    /// By slot.
    links: Vec<Link>,
    /// A bit for each list that is not empty.
    occupied: u64,
    /// A bit for each demand that has found a resource busy. Nothing is freed within a cycle.
    blocked: u64,
}

#[derive(Clone, Copy)]
struct List<'a> {
    demand: &'a Demand,
    first_rank: Rank,
    first: u32,
    last: u32,
}

#[derive(Clone, Copy)]
struct Link {
    rank: Rank,
    previous: u32,
    next: u32,
}

impl<'a> ByDemand<'a> {
    /// A mask has a bit for each demand.
    pub fn can_hold(block: &Block) -> bool {
        block.demands().len() <= 64
    }

    #[inline(always)]
    pub fn new(slots: usize, block: &'a Block) -> Self {
        let empty = |demand| List { demand, first_rank: Rank::LAST, first: NONE, last: NONE };
        let mut lists = [empty(block.instructions()[0].demand()); _];
        lists.iter_mut().zip(block.demands()).for_each(|(list, demand)| list.demand = demand);
        let links = vec![Link { rank: Rank::LAST, previous: NONE, next: NONE }; slots];
        Self { lists, links, occupied: 0, blocked: 0 }
    }

    #[inline(always)]
    pub fn cycle_start(&mut self) {
        self.blocked = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, slot: usize, entry: &InFlight) {
        let demand = entry.lowered.demand_number as usize % 64;
        let (list, rank) = (&mut self.lists[demand], entry.rank);
        // Nearly every instruction goes last.
        match self.links.get_mut(list.last as usize) {
            Some(last) if rank < last.rank => return self.insert_before_last(slot, demand, rank),
            Some(last) => last.next = slot as u32,
            None => {
                (list.first, list.first_rank) = (slot as u32, rank);
                self.occupied |= 1 << demand;
            }
        }
        self.links[slot] =
            Link { rank, previous: std::mem::replace(&mut list.last, slot as u32), next: NONE };
    }

    #[cold]
    fn insert_before_last(&mut self, slot: usize, demand: usize, rank: Rank) {
        self.insert_from(self.lists[demand].last, slot, demand, rank);
    }

    /// Moves an instruction forward after it has gained a user.
    #[inline(always)]
    pub fn raise(&mut self, slot: usize, entry: &InFlight) {
        let demand = entry.lowered.demand_number as usize % 64;
        let Link { previous, next, .. } = self.links[slot];
        self.links[slot].rank = entry.rank;
        match self.links.get_mut(previous as usize) {
            None => self.lists[demand].first_rank = entry.rank,
            Some(link) if link.rank < entry.rank => {}
            Some(link) => {
                link.next = next;
                *self.backward_from(next, demand) = previous;
                self.insert_from(previous, slot, demand, entry.rank);
            }
        }
    }

    #[inline(always)]
    pub fn select(&mut self, resources: &ResourceManager, now: u64) -> Option<usize> {
        let (mut best, mut best_rank) = (0, Rank::LAST);
        for number in set_bits(self.occupied & !self.blocked) {
            if self.lists[number].first_rank < best_rank {
                let demand = self.lists[number].demand;
                if resources.can_issue(demand, now) {
                    (best, best_rank) = (number, self.lists[number].first_rank);
                } else if !demand.has_overlapping_groups {
                    // The test for overlap is greedy, and may pass once more units are busy.
                    self.blocked |= 1 << number;
                }
            }
        }
        (best_rank != Rank::LAST).then(|| self.pop(best))
    }

    #[inline(always)]
    fn pop(&mut self, demand: usize) -> usize {
        let list = &mut self.lists[demand];
        let slot = list.first as usize;
        list.first = self.links[slot].next;
        match self.links.get_mut(list.first as usize) {
            Some(next) => (next.previous, list.first_rank) = (NONE, next.rank),
            None => {
                (list.last, list.first_rank) = (NONE, Rank::LAST);
                self.occupied &= !(1 << demand);
            }
        }
        slot
    }

    /// Inserts the slot at its rank, which is somewhere up to just after `previous`.
    #[inline(always)]
    fn insert_from(&mut self, mut previous: u32, slot: usize, demand: usize, rank: Rank) {
        let list = &mut self.lists[demand];
        let next = if rank < list.first_rank {
            (previous, list.first_rank) = (NONE, rank);
            std::mem::replace(&mut list.first, slot as u32)
        } else {
            while rank < self.links[previous as usize].rank {
                previous = self.links[previous as usize].previous;
            }
            std::mem::replace(&mut self.links[previous as usize].next, slot as u32)
        };
        *self.backward_from(next, demand) = slot as u32;
        self.links[slot] = Link { rank, previous, next };
    }

    /// The link that leads back from a slot, or from the end of the list.
    #[inline(always)]
    fn backward_from(&mut self, slot: u32, demand: usize) -> &mut u32 {
        self.links
            .get_mut(slot as usize)
            .map_or(&mut self.lists[demand].last, |link| &mut link.previous)
    }
}
