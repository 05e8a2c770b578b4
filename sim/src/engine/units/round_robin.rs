use crate::engine::bits::highest_bit;

/// Takes turns among units, from the highest bit down, exactly as llvm-mca does.
#[derive(Clone, Copy)]
pub(super) struct RoundRobin {
    all: u64,
    /// Those whose turn has yet to come in this round.
    this_round: u64,
    /// Those that were used out of turn, and so miss the next round.
    miss_next_round: u64,
}

impl RoundRobin {
    pub const fn new(all: u64) -> Self {
        Self { all, this_round: all, miss_next_round: 0 }
    }

    /// Picks a bit of `free`, which is not empty. Those passed over lose their turn.
    #[inline(always)]
    pub fn choose(&mut self, free: u64) -> usize {
        if free & self.this_round == 0 {
            self.start_round();
            if free & self.this_round == 0 {
                std::hint::cold_path();
                self.this_round = self.all;
            }
        }
        let chosen = highest_bit(free & self.this_round);
        self.this_round &= u64::MAX >> (63 - chosen);
        chosen
    }

    /// Notes that a unit became busy, whoever chose it.
    #[inline(always)]
    pub fn mark_used(&mut self, bit: u64) {
        if bit > self.this_round {
            self.miss_next_round |= bit;
            return;
        }
        self.this_round &= !bit;
        if self.this_round == 0 {
            self.start_round();
        }
    }

    fn start_round(&mut self) {
        self.this_round = self.all ^ std::mem::take(&mut self.miss_next_round);
    }

    pub fn all(&self) -> u64 {
        self.all
    }

    pub fn state(&self) -> [u64; 2] {
        [self.this_round, self.miss_next_round]
    }
}
