use crate::engine::Instance;

/// Supplies the block's instructions, iteration after iteration.
pub(crate) struct EntryStage {
    next: Instance,
    /// The sequence number at which the run ends.
    end: u64,
    block_length: usize,
}

impl EntryStage {
    pub fn new(block_length: usize, instructions: u64) -> Self {
        Self { next: Instance::default(), end: instructions, block_length }
    }

    #[inline]
    pub fn peek(&self) -> Option<Instance> {
        self.supplies(self.next).then_some(self.next)
    }

    pub fn supplies(&self, instruction: Instance) -> bool {
        instruction.sequence < self.end
    }

    #[inline]
    pub fn advance(&mut self) {
        self.next = self.next.next(self.block_length);
    }

    /// The instruction that comes next, even if the run is over.
    pub fn position(&self) -> Instance {
        self.next
    }

    pub fn remaining(&self) -> u64 {
        self.end - self.next.sequence
    }

    pub fn shorten(&mut self, instructions: u64) {
        self.end -= instructions;
    }
}
