//! The memory order of a block in which no operation needs another's data.
//!
//! All that is left of the load/store unit's groups then is one rule: a store issues after every
//! older load and store. Knowing the oldest one that has yet to issue is enough to keep it.

use super::{InFlight, State};
use crate::engine::units::LoadStoreUnit;

const NONE: u64 = u64::MAX;

pub(super) struct StoreOrder {
    applies: bool,
    /// Sequence numbers of loads and stores.
    oldest_unissued: u64,
    youngest: u64,
}

impl StoreOrder {
    pub fn new(memory: &LoadStoreUnit) -> Self {
        Self { applies: memory.leaves_store_order(), oldest_unissued: NONE, youngest: 0 }
    }

    #[inline(always)]
    pub fn admit(&mut self, entry: &mut InFlight) {
        if self.applies && entry.lowered.accesses_memory() {
            self.youngest = entry.sequence;
            match self.oldest_unissued {
                NONE => self.oldest_unissued = entry.sequence,
                _ => entry.unissued_producers += u32::from(entry.lowered.may_store),
            }
        }
    }

    /// Gives the store, with its slot, that has waited for this instruction to issue.
    #[inline(always)]
    pub fn pass_on<'w, 'a>(
        &mut self,
        issued: u64,
        window: &'w mut [InFlight<'a>],
        slot_mask: usize,
    ) -> Option<(usize, &'w mut InFlight<'a>)> {
        if issued != self.oldest_unissued {
            return None;
        }
        self.oldest_unissued = NONE;
        let mut sequence = issued;
        while sequence < self.youngest {
            sequence += 1;
            let slot = sequence as usize & slot_mask;
            let InFlight { state, lowered, .. } = window[slot];
            if state != State::Issued && lowered.accesses_memory() {
                self.oldest_unissued = sequence;
                return lowered.may_store.then(|| (slot, &mut window[slot]));
            }
        }
        None
    }
}
