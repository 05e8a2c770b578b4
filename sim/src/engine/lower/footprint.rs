//! The registers that one read or write touches.

use std::ops::Range;

use crate::isa::{InstructionSet, Register};

/// A register with its parts, and perhaps the registers that enclose it.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub register: Register,
    pub with_super_registers: bool,
}

impl Footprint {
    pub fn of(register: Register) -> Self {
        Self { register, with_super_registers: false }
    }
}

/// Numbers the footprints that come up, and remembers their registers from block to block.
pub(super) struct Footprints {
    isa: &'static InstructionSet,
    /// Two for each register: one more than the number, or 0 if it has none yet.
    numbers: Vec<u32>,
    /// By number: a part of `registers`.
    spans: Vec<Range<usize>>,
    registers: Vec<u16>,
}

impl Footprints {
    pub fn new(isa: &'static InstructionSet) -> Self {
        let numbers = vec![0; 2 * isa.registers().len()];
        Self { isa, numbers, spans: Vec::new(), registers: Vec::new() }
    }

    #[inline]
    pub fn number(&mut self, footprint: Footprint) -> usize {
        let key =
            2 * usize::from(footprint.register.0) + usize::from(footprint.with_super_registers);
        if self.numbers[key] == 0 {
            self.add(footprint);
            self.numbers[key] = self.spans.len() as u32;
        }
        self.numbers[key] as usize - 1
    }

    #[cold]
    fn add(&mut self, Footprint { register, with_super_registers }: Footprint) {
        let (isa, start) = (self.isa, self.registers.len());
        let info = isa.register(register);
        let parts = info.sub_registers.iter().filter(|&&part| !isa.register(part).is_artificial);
        let enclosing = if with_super_registers { &info.super_registers[..] } else { &[] };
        self.registers.extend(parts.chain(enclosing).chain([&register]).map(|it| it.0));
        self.spans.push(start..self.registers.len());
    }

    #[inline]
    pub fn registers(&self, number: usize) -> impl Iterator<Item = usize> {
        self.registers[self.spans[number].clone()].iter().map(|&register| register.into())
    }
}
