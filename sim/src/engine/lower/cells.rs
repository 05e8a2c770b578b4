//! Merges the registers that a block cannot tell apart.
//!
//! Writing `eax` gives five registers a new producer, and reading `rax` asks all five. But if the
//! block only ever writes them together, they always have the same producer and one *cell* can
//! stand for them. Most reads and writes then touch one cell.

use super::footprint::{Footprint, Footprints};
use super::{Block, Write};
use crate::isa::{InstructionSet, Register};

/// The cell of the registers that the block never writes.
const UNWRITTEN: u16 = 0;

/// A list of cells. There is nearly always just one.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Cells {
    pub first: Option<u16>,
    pub rest: Box<[u16]>,
}

impl Cells {
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        if let Some(first) = self.first {
            visit(first.into());
            for &cell in &self.rest {
                visit(cell.into());
            }
        }
    }
}

/// Scratch space, kept from block to block.
pub(super) struct CellPartition {
    footprints: Footprints,
    /// By register. `None` for one whose producer nothing asks for.
    cell_of: Vec<Option<u16>>,
    /// The registers that have a cell, which are few of the instruction set's.
    observed: Vec<usize>,
    /// By cell: how many registers it stands for.
    sizes: Vec<u16>,
    /// By footprint: the last pass over a block that met it, and its cells if that listed them.
    met: Vec<(u64, Cells)>,
    pass: u64,
    scratch: Vec<u16>,
}

impl CellPartition {
    pub fn new(isa: &'static InstructionSet) -> Self {
        Self {
            footprints: Footprints::new(isa),
            cell_of: vec![None; isa.registers().len()],
            observed: Vec::new(),
            sizes: Vec::new(),
            met: Vec::new(),
            pass: 0,
            scratch: Vec::new(),
        }
    }

    /// Fills in every cell and list of cells, and drops the reads that have none.
    pub fn assign(&mut self, block: &mut Block) {
        let has_moves = block.instructions.iter().any(|lowered| lowered.register_move.is_some());
        self.find_observed_registers(block);
        self.partition(block, has_moves);
        block.cell_count = self.sizes.len();

        self.pass += 1;
        for lowered in &mut block.instructions {
            for write in &mut lowered.writes {
                write.previous = write.previous.map(|_| self.cell(write.renamed_as));
                write.cells = self.list(mapped_by(write));
                if has_moves {
                    write.value_cells = self.list(changed_by(write));
                }
            }
            lowered.reads.retain_mut(|read| {
                read.cell = self.cell(read.register);
                read.cells = self.list(Footprint::of(read.register));
                read.cells.first.is_some()
            });
            for copy in lowered.register_move.iter_mut().flat_map(|it| &mut it.eliminations) {
                copy.source_cell = self.cell(copy.source);
                copy.renamed_source_cell = self.cell(copy.renamed_source);
                copy.source_cells = self.list(Footprint::of(copy.renamed_source));
                copy.destination_cells =
                    self.list(Footprint::of(lowered.writes[copy.write].renamed_as));
            }
        }
    }

    /// Puts every register whose producer is ever asked for in the unwritten cell.
    fn find_observed_registers(&mut self, block: &mut Block) {
        self.observed.drain(..).for_each(|register| self.cell_of[register] = None);
        let mut observe = |register: usize| {
            if self.cell_of[register].replace(UNWRITTEN).is_none() {
                self.observed.push(register);
            }
        };
        for lowered in &mut block.instructions {
            let copies = lowered.register_move.iter().flat_map(|it| &it.eliminations);
            let read = lowered
                .reads
                .iter()
                .map(|read| read.register)
                .chain(copies.map(|copy| copy.renamed_source));
            for register in read {
                let number = self.footprints.number(Footprint::of(register));
                self.footprints.registers(number).for_each(&mut observe);
            }
            for position in 0..lowered.writes.len() {
                let renamed = usize::from(lowered.writes[position].renamed_as.0);
                let covers = |earlier| {
                    let number = self.footprints.number(mapped_by(earlier));
                    self.footprints.registers(number).any(|it| it == renamed)
                };
                if lowered.writes[position].is_partial
                    || lowered.writes[..position].iter().any(covers)
                {
                    lowered.writes[position].previous = Some(UNWRITTEN);
                    observe(renamed);
                }
            }
        }
    }

    fn partition(&mut self, block: &Block, has_moves: bool) {
        self.pass += 1;
        self.sizes.clear();
        // The unwritten cell is never taken whole, so it keeps its meaning.
        self.sizes.push(u16::MAX);
        for lowered in &block.instructions {
            for write in &lowered.writes {
                self.split_by(mapped_by(write));
                if has_moves {
                    self.split_by(changed_by(write));
                }
            }
            for copy in lowered.register_move.iter().flat_map(|it| &it.eliminations) {
                self.split_by(Footprint::of(lowered.writes[copy.write].renamed_as));
            }
        }
    }

    /// Gives the footprint's number, and whether it is new to this pass.
    #[inline]
    fn meet(&mut self, footprint: Footprint) -> (usize, bool) {
        let number = self.footprints.number(footprint);
        if number >= self.met.len() {
            self.met.resize_with(number + 1, Default::default);
        }
        (number, std::mem::replace(&mut self.met[number].0, self.pass) != self.pass)
    }

    /// Splits each cell that the footprint covers only in part.
    fn split_by(&mut self, footprint: Footprint) {
        let (number, true) = self.meet(footprint) else { return };
        self.collect_cells(number);
        for run in self.scratch.chunk_by(|a, b| a == b) {
            let (old, covered) = (run[0], run.len() as u16);
            if covered == self.sizes[usize::from(old)] {
                continue;
            }
            let new = self.sizes.len() as u16;
            self.sizes[usize::from(old)] -= covered;
            self.sizes.push(covered);
            for register in self.footprints.registers(number) {
                if self.cell_of[register] == Some(old) {
                    self.cell_of[register] = Some(new);
                }
            }
        }
    }

    /// Leaves in `scratch` the cell of each register of the footprint, sorted.
    fn collect_cells(&mut self, footprint: usize) {
        self.scratch.clear();
        self.scratch.extend(self.footprints.registers(footprint).filter_map(|it| self.cell_of[it]));
        self.scratch.sort_unstable();
    }

    fn cell(&self, register: Register) -> u16 {
        self.cell_of[usize::from(register.0)].unwrap_or(UNWRITTEN)
    }

    fn list(&mut self, footprint: Footprint) -> Cells {
        let (number, is_new) = self.meet(footprint);
        if is_new {
            self.collect_cells(number);
            self.scratch.dedup();
            let written = self.scratch.strip_prefix(&[UNWRITTEN]).unwrap_or(&self.scratch);
            self.met[number].1 = match written {
                [] => Cells::default(),
                [first, rest @ ..] => Cells { first: Some(*first), rest: rest.into() },
            };
        }
        self.met[number].1.clone()
    }
}

/// The registers that have the write as their producer afterwards.
fn mapped_by(write: &Write) -> Footprint {
    Footprint { register: write.renamed_as, with_super_registers: write.clears_super_registers }
}

/// The registers whose value it replaces.
fn changed_by(write: &Write) -> Footprint {
    if write.clears_super_registers { mapped_by(write) } else { Footprint::of(write.register) }
}
