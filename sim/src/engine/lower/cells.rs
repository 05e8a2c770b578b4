//! Merges the registers that a block cannot tell apart.
//!
//! Writing `eax` gives five registers a new producer, and reading `rax` asks all five. But if the
//! block only ever writes them together, they always have the same producer and one *cell* can
//! stand for them. Most reads and writes then touch one cell.

use rustc_hash::{FxHashMap, FxHashSet};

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

/// A register with its parts, and perhaps the registers that enclose it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Footprint {
    register: Register,
    with_super_registers: bool,
}

impl Footprint {
    fn of(register: Register) -> Self {
        Self { register, with_super_registers: false }
    }

    fn registers(self, isa: &InstructionSet) -> impl Iterator<Item = usize> {
        let info = isa.register(self.register);
        let parts = info.sub_registers.iter().filter(|&&part| !isa.register(part).is_artificial);
        let enclosing = if self.with_super_registers { &info.super_registers[..] } else { &[] };
        let all = parts.chain(enclosing).copied().chain([self.register]);
        all.map(|register| register.0.into())
    }
}

/// Scratch space, kept from block to block.
pub(super) struct CellPartition {
    isa: &'static InstructionSet,
    /// By register. `None` for one whose producer nothing asks for.
    cell_of: Vec<Option<u16>>,
    /// By cell: how many registers it stands for.
    sizes: Vec<u16>,
    lists: FxHashMap<Footprint, Cells>,
    seen: FxHashSet<Footprint>,
    scratch: Vec<u16>,
}

impl CellPartition {
    pub fn new(isa: &'static InstructionSet) -> Self {
        Self {
            isa,
            cell_of: vec![None; isa.registers().len()],
            sizes: Vec::new(),
            lists: FxHashMap::default(),
            seen: FxHashSet::default(),
            scratch: Vec::new(),
        }
    }

    /// Fills in every cell and list of cells, and drops the reads that have none.
    pub fn assign(&mut self, block: &mut Block) {
        let has_moves = block.instructions.iter().any(|lowered| lowered.register_move.is_some());
        self.find_observed_registers(block);
        self.partition(block, has_moves);
        block.cell_count = self.sizes.len();

        self.lists.clear();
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
        self.cell_of.fill(None);
        self.seen.clear();
        for lowered in &mut block.instructions {
            let copies = lowered.register_move.iter().flat_map(|it| &it.eliminations);
            let read = lowered
                .reads
                .iter()
                .map(|read| read.register)
                .chain(copies.map(|copy| copy.renamed_source));
            for footprint in read.map(Footprint::of).filter(|&it| self.seen.insert(it)) {
                footprint.registers(self.isa).for_each(|it| self.cell_of[it] = Some(UNWRITTEN));
            }
            for position in 0..lowered.writes.len() {
                let renamed = usize::from(lowered.writes[position].renamed_as.0);
                let covers =
                    |earlier| mapped_by(earlier).registers(self.isa).any(|it| it == renamed);
                if lowered.writes[position].is_partial
                    || lowered.writes[..position].iter().any(covers)
                {
                    lowered.writes[position].previous = Some(UNWRITTEN);
                    self.cell_of[renamed] = Some(UNWRITTEN);
                }
            }
        }
    }

    fn partition(&mut self, block: &Block, has_moves: bool) {
        self.seen.clear();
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

    /// Splits each cell that the footprint covers only in part.
    fn split_by(&mut self, footprint: Footprint) {
        if !self.seen.insert(footprint) {
            return;
        }
        self.collect_cells(footprint);
        for run in self.scratch.chunk_by(|a, b| a == b) {
            let (old, covered) = (run[0], run.len() as u16);
            if covered == self.sizes[usize::from(old)] {
                continue;
            }
            let new = self.sizes.len() as u16;
            self.sizes[usize::from(old)] -= covered;
            self.sizes.push(covered);
            for register in footprint.registers(self.isa) {
                if self.cell_of[register] == Some(old) {
                    self.cell_of[register] = Some(new);
                }
            }
        }
    }

    /// Leaves in `scratch` the cell of each register of the footprint, sorted.
    fn collect_cells(&mut self, footprint: Footprint) {
        self.scratch.clear();
        self.scratch.extend(footprint.registers(self.isa).filter_map(|it| self.cell_of[it]));
        self.scratch.sort_unstable();
    }

    fn cell(&self, register: Register) -> u16 {
        self.cell_of[usize::from(register.0)].unwrap_or(UNWRITTEN)
    }

    fn list(&mut self, footprint: Footprint) -> Cells {
        if let Some(cells) = self.lists.get(&footprint) {
            return cells.clone();
        }
        self.collect_cells(footprint);
        self.scratch.dedup();
        let mut written = self.scratch.iter().copied().filter(|&cell| cell != UNWRITTEN);
        let cells = Cells { first: written.next(), rest: written.collect() };
        self.lists.insert(footprint, cells.clone());
        cells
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
