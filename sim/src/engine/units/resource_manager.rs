use smallvec::SmallVec;

use super::round_robin::RoundRobin;
use super::timers::Timers;
use crate::engine::bits::{has_at_least, highest_bit, lowest_bits, set_bits};
use crate::engine::lower::{Demand, Use};
use crate::engine::{Block, Booking, ResourceMasks, ResourceStrategy, Snapshot, Stall};
use crate::model::ResourceId;

/// The execution units and the queues in front of them.
///
/// Every mask has one bit per resource, at its state index.
pub(crate) struct ResourceManager<'a> {
    masks: &'a ResourceMasks,
    /// By state index.
    states: Vec<ResourceState>,
    /// Every unit of the machine, then one for each group, which times its reservation.
    units: Vec<Unit>,
    /// The resources whose state this block can change.
    active: u64,
    /// The kinds of unit that have a unit free.
    available: u64,
    /// The groups that one instruction blocks as a whole.
    reserved_groups: u64,
    /// The resources that have no queue.
    unbuffered: u64,
    /// Those of them that an instruction holds.
    held: u64,
    full_buffers: u64,
    releases: Timers,
    strategy: Option<&'a mut dyn ResourceStrategy>,
    bookings: Vec<Booking>,
}

struct ResourceState {
    id: ResourceId,
    first_unit: u16,
    /// A bit per unit. Not used for a group.
    free_units: u64,
    has_several_units: bool,
    /// The groups around it from which this block picks. No other group's turns matter.
    groups: u64,
    turns: RoundRobin,
    free_entries: u32,
}

#[derive(Clone, Copy)]
struct Unit {
    resource: u8,
    /// Its bit among its resource's units, or 0 for a group.
    bit: u64,
    busy_until: u64,
}

impl<'a> ResourceManager<'a> {
    pub fn new(block: &'a Block, strategy: Option<&'a mut dyn ResourceStrategy>) -> Self {
        let (masks, resources) = (block.masks(), &block.machine().resources);
        let mut states = Vec::with_capacity(resources.len());
        let mut units = Vec::with_capacity(2 * resources.len());
        let (mut available, mut unbuffered) = (0, 0);
        for index in 0..resources.len() {
            let (id, members) = (masks.resource_at(index), masks.members_at(index));
            let description = &resources[id.index()];
            let free_units = if members == 0 { lowest_bits(description.units) } else { 0 };
            states.push(ResourceState {
                id,
                first_unit: units.len() as u16,
                free_units,
                has_several_units: free_units > 1,
                groups: 0,
                turns: RoundRobin::new(members | free_units),
                free_entries: description.buffer_size.max(0) as u32,
            });
            let bits =
                set_bits(free_units).map(|unit| 1 << unit).chain((members != 0).then_some(0));
            units.extend(bits.map(|bit| Unit { resource: index as u8, bit, busy_until: 0 }));
            available |= u64::from(free_units != 0) << index;
            unbuffered |= u64::from(description.buffer_size == 0) << index;
        }
        let mut active = 0;
        for demand in &block.demands {
            active |= demand.hazards;
            for used in &demand.uses {
                active |= used.bit() | used.members;
                for member in set_bits(used.members).filter(|_| !used.reserves_group) {
                    states[member].groups |= used.bit();
                }
            }
        }
        Self {
            masks,
            states,
            active,
            available,
            reserved_groups: 0,
            unbuffered,
            held: 0,
            full_buffers: 0,
            releases: Timers::new(units.len()),
            units,
            strategy,
            bookings: Vec::with_capacity(8),
        }
    }

    /// Why the instruction cannot enter the queues of its resources, if it cannot.
    #[inline]
    pub fn buffer_stall(&self, demand: &Demand) -> Option<Stall> {
        let first = |mask: u64| self.masks.resource_at(mask.trailing_zeros() as usize);
        match (demand.hazards & self.held, demand.buffers & self.full_buffers) {
            (0, 0) => None,
            (0, full) => Some(Stall::SchedulerQueue(first(full))),
            (held, _) => Some(Stall::DispatchHazard(first(held))),
        }
    }

    #[inline]
    pub fn enter_buffers(&mut self, demand: &Demand) {
        self.held |= demand.hazards;
        for index in set_bits(demand.buffers) {
            let state = &mut self.states[index];
            state.free_entries -= 1;
            self.full_buffers |= u64::from(state.free_entries == 0) << index;
        }
    }

    /// Frees the queue entries of an instruction that has just issued. A resource without a queue
    /// stays held while it is busy.
    #[inline]
    pub fn leave_buffers(&mut self, demand: &Demand, now: u64) {
        self.full_buffers &= !demand.buffers;
        for index in set_bits(demand.buffers) {
            self.states[index].free_entries += 1;
        }
        for group in set_bits(demand.hazards & !demand.units & !self.reserved_groups) {
            let used = demand.uses.iter().find(|used| usize::from(used.index) == group);
            self.occupy(self.states[group].first_unit, now, used.map_or(1, |used| used.cycles));
        }
    }

    /// The resources that keep the instruction from issuing now, or 0.
    #[inline]
    pub fn busy(&self, demand: &Demand) -> u64 {
        let mut busy = demand.units & !self.available;
        for group in demand.group_uses() {
            let is_reserved = self.reserved_groups & !self.unbuffered & group.bit() != 0;
            if is_reserved || !has_at_least(self.available & group.members, group.needed) {
                busy |= group.members;
            }
        }
        if busy == 0 {
            busy = demand.groups & self.reserved_groups;
        }
        if busy == 0 && demand.has_overlapping_groups {
            busy = self.busy_with_itself(demand);
        }
        busy
    }

    /// Groups that overlap may each have a member free, yet not enough between them.
    fn busy_with_itself(&self, demand: &Demand) -> u64 {
        let (mut left, mut busy) = (self.available, 0);
        let mut taken: SmallVec<[u8; 16]> = SmallVec::new();
        for used in demand.uses.iter().filter(|used| !used.reserves_group) {
            if used.units() & left == 0 {
                busy |= used.members & self.available;
                continue;
            }
            let index = highest_bit(used.units() & left);
            let state = &self.states[index];
            if state.has_several_units {
                taken.push(index as u8);
                let count = taken.iter().filter(|&&other| usize::from(other) == index).count();
                if has_at_least(state.free_units, count as u32 + 1) {
                    continue;
                }
            }
            left &= !(1 << index);
        }
        busy
    }

    /// Books units for an instruction that is not [`busy`](Self::busy).
    #[inline]
    pub fn issue(&mut self, demand: &Demand, now: u64) {
        self.bookings.clear();
        if demand.has_overlapping_groups {
            return self.issue_scarcest_first(demand, now);
        }
        for used in &demand.uses {
            self.book(used, now);
        }
    }

    /// The units of the instruction that issued last.
    pub fn bookings(&self) -> &[Booking] {
        &self.bookings
    }

    /// A group with a choice must not take the only free member of another.
    fn issue_scarcest_first(&mut self, demand: &Demand, now: u64) {
        let mut undecided: SmallVec<[&Use; 8]> = SmallVec::new();
        for used in &demand.uses {
            if !used.reserves_group && has_at_least(used.members & self.available, 2) {
                undecided.push(used);
            } else {
                self.book(used, now);
            }
        }
        while !undecided.is_empty() {
            undecided.sort_unstable_by_key(|used| {
                ((used.members & self.available).count_ones(), used.index)
            });
            let mut is_scarcest = true;
            undecided.retain(|used| {
                let is_decided = std::mem::take(&mut is_scarcest)
                    || (used.members & self.available).is_power_of_two();
                if is_decided {
                    self.book(used, now);
                }
                !is_decided
            });
        }
    }

    #[inline]
    fn book(&mut self, used: &Use, now: u64) {
        let mut index = usize::from(used.index);
        if used.reserves_group {
            self.reserved_groups |= used.bit();
            return self.occupy(self.states[index].first_unit, now, used.cycles);
        }
        if used.units() & self.available == 0 {
            return self.book_later(used, now);
        }
        if used.members != 0 {
            index = self.choose(index, used.members & self.available);
        }
        let mut unit = 0;
        if self.states[index].has_several_units {
            unit = self.choose(index, self.states[index].free_units);
            self.states[index].turns.mark_used(1 << unit);
        }
        let state = &mut self.states[index];
        state.free_units &= !(1 << unit);
        let (resource, column) = (state.id, state.first_unit + unit as u16);
        if state.free_units == 0 {
            self.available &= !(1 << index);
            for group in set_bits(state.groups) {
                self.states[group].turns.mark_used(1 << index);
            }
        }
        self.occupy(column, now, used.cycles);
        self.bookings.push(Booking {
            resource,
            unit: unit as u8,
            cycles: used.cycles,
            delay: 0,
            column,
        });
    }

    /// The round robin can leave an overlapping group with no free member, which crashes llvm-mca.
    /// The work then queues up behind the member that is free first.
    #[cold]
    fn book_later(&mut self, used: &Use, now: u64) {
        let members = self
            .units
            .iter_mut()
            .zip(0..)
            .filter(|(unit, _)| used.units() >> unit.resource & 1 == 1);
        if let Some((unit, column)) = members.min_by_key(|(unit, _)| unit.busy_until) {
            self.bookings.push(Booking {
                resource: self.states[usize::from(unit.resource)].id,
                unit: unit.bit.trailing_zeros() as u8,
                cycles: used.cycles,
                delay: (unit.busy_until - now) as u32,
                column,
            });
            unit.busy_until += u64::from(used.cycles);
        }
    }

    #[inline]
    fn choose(&mut self, index: usize, free: u64) -> usize {
        if self.strategy.is_some() {
            return self.ask_strategy(index, free);
        }
        self.states[index].turns.choose(free)
    }

    #[cold]
    fn ask_strategy(&mut self, index: usize, free: u64) -> usize {
        let is_group = self.masks.members_at(index) != 0;
        let name = |bit| if is_group { self.masks.resource_at(bit).index() } else { bit };
        let names: SmallVec<[usize; 16]> = set_bits(free).map(name).collect();
        let answer = self.strategy.as_mut().map(|it| it.choose(self.states[index].id, &names));
        set_bits(free)
            .find(|&bit| Some(name(bit)) == answer)
            .unwrap_or(free.trailing_zeros() as usize)
    }

    #[inline]
    fn occupy(&mut self, unit: u16, now: u64, cycles: u32) {
        self.units[usize::from(unit)].busy_until = now + u64::from(cycles);
        self.releases.set(unit.into(), now, cycles.into());
    }

    /// Frees the units whose time is up.
    #[inline]
    pub fn cycle_start(&mut self, now: u64) {
        while let Some(number) = self.releases.pop_due(now) {
            let Unit { resource, bit, busy_until } = self.units[number as usize];
            if busy_until > now {
                self.releases.set(number, now, busy_until - now);
                continue;
            }
            self.states[usize::from(resource)].free_units |= bit;
            self.available |= u64::from(bit != 0) << resource;
            self.reserved_groups &= !(1 << resource);
            self.held &= !(1 << resource);
        }
    }

    pub fn next_release(&self, now: u64) -> Option<u64> {
        self.releases.next_due(now)
    }

    /// Whose turn it is in each round robin.
    pub fn turns(&self) -> impl Iterator<Item = u64> {
        set_bits(self.active).flat_map(|index| self.states[index].turns.state())
    }

    /// The queues are left out, as their contents follow from the instructions in flight.
    pub fn snapshot(&self, snapshot: &mut Snapshot) {
        snapshot.extend([self.held, self.reserved_groups].into_iter().chain(self.turns()));
        for unit in self.units.iter().filter(|unit| self.active >> unit.resource & 1 == 1) {
            snapshot.push_cycle(unit.busy_until);
        }
    }
}
