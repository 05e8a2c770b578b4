use crate::model::Machine;

/// The reorder buffer: instructions enter in program order and leave in program order.
pub(crate) struct RetireControlUnit {
    capacity: u32,
    used: u32,
    /// `u32::MAX` if there is no limit.
    width: u32,
    retired: u64,
}

impl RetireControlUnit {
    pub fn new(machine: &Machine) -> Self {
        let width = match machine.max_retire_per_cycle {
            ..=0 => u32::MAX,
            width => width as u32,
        };
        Self { capacity: Self::capacity_of(machine), used: 0, width, retired: 0 }
    }

    fn capacity_of(machine: &Machine) -> u32 {
        machine.reorder_buffer_entries().max(1)
    }

    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    pub fn used(&self) -> u32 {
        self.used
    }

    /// How many instructions may retire in a cycle.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Every instruction takes a slot, and one wider than the buffer takes all of it,
    /// so that it can still dispatch.
    pub fn slots_for(machine: &Machine, micro_ops: u32) -> u32 {
        micro_ops.clamp(1, Self::capacity_of(machine))
    }

    pub fn has_room_for(&self, slots: u32) -> bool {
        slots <= self.capacity - self.used
    }

    pub fn dispatch(&mut self, slots: u32) {
        self.used += slots;
    }

    /// The sequence number of the next instruction to retire.
    pub fn oldest(&self) -> Option<u64> {
        (self.used > 0).then_some(self.retired)
    }

    /// Removes the oldest instruction, which took this many slots.
    pub fn retire(&mut self, slots: u32) {
        self.used -= slots;
        self.retired += 1;
    }
}
