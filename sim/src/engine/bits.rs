/// The positions of the set bits, lowest first.
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(position)
    })
}

/// The position of the highest set bit of a mask that is not empty.
pub(super) fn highest_bit(mask: u64) -> usize {
    (mask | 1).ilog2() as usize
}

/// Cheaper than counting when `count` is small, as not every host counts bits in hardware.
pub(super) fn has_at_least(mut mask: u64, count: u32) -> bool {
    for _ in 1..count {
        mask &= mask.wrapping_sub(1);
    }
    mask != 0 || count == 0
}

pub(super) fn lowest_bits(count: u32) -> u64 {
    1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}
