use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Counts by key, in a list that only grows at its end, as a fast-forward needs.
pub(super) struct Tally<K> {
    positions: FxHashMap<K, usize>,
    keys: Vec<K>,
    pub counts: Vec<u64>,
}

impl<K> Default for Tally<K> {
    fn default() -> Self {
        Self { positions: FxHashMap::default(), keys: Vec::new(), counts: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash> Tally<K> {
    pub fn add(&mut self, key: K, count: u64) {
        let position = *self.positions.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.counts.push(0);
            self.keys.len() - 1
        });
        self.counts[position] += count;
    }

    /// Equal counts stay in the order they were first seen.
    pub fn largest_first(self) -> Vec<(K, u64)> {
        let mut entries: Vec<_> = self.keys.into_iter().zip(self.counts).collect();
        entries.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        entries
    }
}
