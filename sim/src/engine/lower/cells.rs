//! Merges the registers that a block cannot tell apart.
//!
//! Writing `eax` gives five registers a new producer, and reading `rax` asks all five. But if the
//! block only ever writes them together, they always have the same producer and one *cell* can
//! stand for them. Most reads and writes then touch one cell.

use rustc_hash::FxHashMap;

use super::{Block, Span};
use crate::isa::{InstructionSet, Register};

/// The cell of the registers that the block never writes.
const UNWRITTEN: u16 = 0;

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
    lists: FxHashMap<Footprint, Span>,
    written: Vec<Footprint>,
    scratch: Vec<u16>,
}

impl CellPartition {
    pub fn new(isa: &'static InstructionSet) -> Self {
        Self {
            isa,
            cell_of: vec![None; isa.registers().len()],
            sizes: Vec::new(),
            lists: FxHashMap::default(),
            written: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Fills in every cell and list of cells, and drops the reads that have none.
    pub fn assign(&mut self, block: &mut Block) {
        let has_moves = block.instructions.iter().any(|lowered| lowered.register_move.is_some());
        self.partition(block, has_moves);
        block.cell_count = self.sizes.len();

        let table = &mut block.cell_lists;
        self.lists.clear();
        for write in &mut block.writes {
            write.cell = self.cell(write.renamed_as);
            write.cells = self.list(mapped_by(write), table);
            if has_moves {
                write.value_cells = self.list(changed_by(write), table);
            }
        }
        let mut kept = 0;
        for lowered in &mut block.instructions {
            let start = kept;
            for position in lowered.reads.range() {
                let mut read = block.reads[position];
                read.cell = self.cell(read.register);
                read.cells = self.list(Footprint::of(read.register), table);
                block.reads[kept as usize] = read;
                kept += u32::from(!read.cells.range().is_empty());
            }
            lowered.reads = Span { start, end: kept };
            for copy in lowered.register_move.iter_mut().flat_map(|it| &mut it.eliminations) {
                let destination = block.writes[lowered.writes.range()][copy.write].renamed_as;
                copy.source_cell = self.cell(copy.source);
                copy.renamed_source_cell = self.cell(copy.renamed_source);
                copy.source_cells = self.list(Footprint::of(copy.renamed_source), table);
                copy.destination_cells = self.list(Footprint::of(destination), table);
            }
        }
        block.reads.truncate(kept as usize);
    }

    fn partition(&mut self, block: &Block, has_moves: bool) {
        self.cell_of.fill(None);
        self.lists.clear();
        let copies = || {
            let moves =
                block.instructions.iter().filter_map(|it| Some((it, it.register_move.as_ref()?)));
            moves.flat_map(|(lowered, it)| it.eliminations.iter().map(move |copy| (lowered, copy)))
        };
        let read = block.reads.iter().map(|read| read.register);
        for register in read.chain(copies().map(|(_, copy)| copy.renamed_source)) {
            if self.lists.insert(Footprint::of(register), Span::default()).is_none() {
                for register in Footprint::of(register).registers(self.isa) {
                    self.cell_of[register] = Some(UNWRITTEN);
                }
            }
        }
        for write in &block.writes {
            self.cell_of[usize::from(write.renamed_as.0)] = Some(UNWRITTEN);
        }

        self.lists.clear();
        let mut written = std::mem::take(&mut self.written);
        let aliased = copies().map(|(lowered, copy)| {
            Footprint::of(block.writes[lowered.writes.range()][copy.write].renamed_as)
        });
        let changed = block.writes.iter().filter(|_| has_moves).map(changed_by);
        let all = block.writes.iter().map(mapped_by).chain(changed).chain(aliased);
        written.extend(all.filter(|&it| self.lists.insert(it, Span::default()).is_none()));
        self.sizes.clear();
        // The unwritten cell is never taken whole, so it keeps its meaning.
        self.sizes.push(u16::MAX);
        written.drain(..).for_each(|footprint| self.split_by(footprint));
        self.written = written;
    }

    /// Splits each cell that the footprint covers only in part.
    fn split_by(&mut self, footprint: Footprint) {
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

    fn list(&mut self, footprint: Footprint, table: &mut Vec<u16>) -> Span {
        if let Some(&span) = self.lists.get(&footprint) {
            return span;
        }
        self.collect_cells(footprint);
        self.scratch.dedup();
        let span = Span::append(table, self.scratch.iter().copied().filter(|&it| it != UNWRITTEN));
        self.lists.insert(footprint, span);
        span
    }
}

/// The registers that have the write as their producer afterwards.
fn mapped_by(write: &super::Write) -> Footprint {
    Footprint { register: write.renamed_as, with_super_registers: write.clears_super_registers }
}

/// The registers whose value it replaces.
fn changed_by(write: &super::Write) -> Footprint {
    if write.clears_super_registers { mapped_by(write) } else { Footprint::of(write.register) }
}
