use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(super) const WHEEL: u64 = 64;
const NONE: u32 = u32::MAX;

/// A timing wheel: at most one alarm for each id. It is asked in every cycle that has one due.
pub(super) struct Timers {
    /// By cycle, modulo the size of the wheel: the first id that is due.
    first: [u32; WHEEL as usize],
    /// By id: the next one that is due in the same cycle.
    next: Vec<u32>,
    /// A bit for each spoke that has an alarm.
    occupied: u64,
    /// Alarms that are more than a turn away.
    distant: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Timers {
    pub fn new(ids: usize) -> Self {
        Self { first: [NONE; _], next: vec![NONE; ids], occupied: 0, distant: BinaryHeap::new() }
    }

    /// `delay` is at least 1.
    #[inline(always)]
    pub fn set(&mut self, id: u32, now: u64, delay: u64) {
        if delay >= WHEEL {
            return self.set_distant(id, now + delay);
        }
        let spoke = (now + delay) % WHEEL;
        self.next[id as usize] = std::mem::replace(&mut self.first[spoke as usize], id);
        self.occupied |= 1 << spoke;
    }

    #[cold]
    fn set_distant(&mut self, id: u32, due: u64) {
        self.distant.push(Reverse((due, id)));
    }

    #[inline(always)]
    pub fn pop_due(&mut self, now: u64) -> Option<u32> {
        let spoke = now % WHEEL;
        let id = self.first[spoke as usize];
        if let Some(&next) = self.next.get(id as usize) {
            self.first[spoke as usize] = next;
            return Some(id);
        }
        self.occupied &= !(1 << spoke);
        self.distant.peek().filter(|Reverse((due, _))| *due <= now)?;
        std::hint::cold_path();
        self.distant.pop().map(|Reverse((_, id))| id)
    }

    /// The cycle of the next alarm, once those of this cycle have been taken.
    pub fn next_due(&self, now: u64) -> Option<u64> {
        next_alarm(self.occupied, self.distant.peek().map(|Reverse((due, _))| *due), now)
    }
}

/// The earlier of a wheel's next occupied spoke and its first distant alarm.
#[inline]
pub(super) fn next_alarm(occupied: u64, distant: Option<u64>, now: u64) -> Option<u64> {
    if occupied == 0 {
        return distant;
    }
    let near = now + u64::from(occupied.rotate_right((now % WHEEL) as u32).trailing_zeros());
    Some(distant.map_or(near, |distant| distant.min(near)))
}
