//! The memory order of a block in which no operation needs another's data.
//!
//! All that is left of the load/store unit's groups then is one rule: a store issues after every
//! older load and store. Knowing the oldest one that has yet to issue is enough to keep it.

use super::{InFlight, Scheduler, State};
use crate::engine::Listener;

impl Scheduler<'_> {
    /// Call for each load and store, before [`place`](Self::place).
    #[inline(always)]
    pub fn keep_store_order(&mut self, slot: usize) {
        let entry = &mut self.window[slot];
        self.youngest_access = entry.sequence;
        match self.oldest_unissued_access {
            None => self.oldest_unissued_access = Some(entry.sequence),
            Some(_) => entry.unissued_producers += u32::from(entry.lowered.may_store),
        }
    }

    /// The oldest unissued access has issued, which may release a store.
    #[inline(always)]
    pub(super) fn pass_on_store_order(
        &mut self,
        issued: u64,
        now: u64,
        listener: &mut impl Listener,
    ) {
        self.oldest_unissued_access = None;
        for sequence in issued + 1..self.youngest_access + 1 {
            let slot = self.slot(sequence);
            let InFlight { state, lowered, .. } = self.window[slot];
            if state != State::Issued && lowered.accesses_memory() {
                self.oldest_unissued_access = Some(sequence);
                if lowered.may_store {
                    self.note_issued_producer(slot, now, listener);
                }
                break;
            }
        }
    }
}
