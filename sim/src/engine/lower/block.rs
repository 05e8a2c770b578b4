use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::operands::{Destination, Operands, Source};
use super::renaming::Renaming;
use super::{Demand, Profile};
use crate::engine::ResourceMasks;
use crate::isa::{InstructionSet, Opcode, Register};
use crate::model::{Machine, Model, ReadAdvance, SchedClass};

/// What all the blocks of one target share.
pub(super) struct Hardware {
    pub isa: &'static InstructionSet,
    pub model: Arc<Model>,
    pub masks: ResourceMasks,
}

/// A region that is ready to simulate.
#[derive(Clone)]
pub struct Block {
    hardware: Arc<Hardware>,
    pub(super) instructions: Vec<Lowered>,
    /// Each distinct one once, so that the scheduler can test many instructions at a time.
    pub(crate) demands: Vec<Demand>,
    pub(crate) reads: Vec<Read>,
    pub(crate) writes: Vec<Write>,
    advances: Vec<ReadAdvance>,
    register_needs: Vec<RegisterNeed>,
    /// The lists of cells that reads and writes refer to.
    pub(super) cell_lists: Vec<u16>,
    pub(crate) cell_count: usize,
    /// How long after write-back a register can still delay a reader.
    pub(crate) longest_late_read: u64,
    /// llvm-mca's description of an opcode from its first use has changed a later use.
    pub(crate) is_misled_by_first_use: bool,
    notes: Vec<Note>,
}

/// Something in a block that the simulation does not model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    Call,
    Return,
}

/// One instruction of a [`Block`].
#[derive(Clone, Debug)]
pub struct Lowered {
    pub(super) profile: Arc<Profile>,
    pub(crate) opcode: Opcode,
    pub(crate) micro_ops: u32,
    pub(crate) latency: u32,
    /// The latency of its fastest write.
    pub(crate) first_write_back: u32,
    /// An index into the block's demands.
    pub(crate) demand: u32,
    pub(crate) reads: Span,
    pub(crate) writes: Span,
    pub(super) register_needs: Span,
    pub(crate) register_move: Option<Box<Move>>,
    pub(crate) begins_group: bool,
    pub(crate) ends_group: bool,
    pub(crate) retires_out_of_order: bool,
    /// It does not pass through the ready queue if its operands are ready at dispatch.
    pub(crate) issues_at_dispatch: bool,
    pub(crate) may_load: bool,
    pub(crate) may_store: bool,
    pub(super) has_side_effects: bool,
    pub(crate) is_load_barrier: bool,
    pub(crate) is_store_barrier: bool,
}

/// A stretch of one of the block's tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

/// A read of a register that the block also writes. No other read can ever wait.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Read {
    pub register: Register,
    pub is_independent: bool,
    /// The cell of the register itself.
    pub cell: u16,
    /// The cells of the register and of its parts.
    pub cells: Span,
    advances: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Write {
    /// The position of its instruction in the block.
    pub instruction: u32,
    pub register: Register,
    pub latency: u32,
    kind: u16,
    pub renamed_as: Register,
    pub(super) clears_super_registers: bool,
    /// It keeps the rest of the renamed register, so it depends on the previous write.
    pub is_partial: bool,
    pub writes_zero: bool,
    /// The cell of the renamed register.
    pub cell: u16,
    /// The cells that name it as their producer afterwards.
    pub cells: Span,
    /// The cells that it makes zero or not. Empty if the block has no move that would care.
    pub value_cells: Span,
}

/// An instruction's share of one register file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RegisterNeed {
    pub file: u16,
    /// What must be free at dispatch, which is before it is known whether a write takes any.
    pub required: u32,
    /// What it holds until it retires, unless it is eliminated.
    pub taken: u32,
}

/// A move or a swap that the model would like to carry out by renaming.
#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub file: u16,
    /// The registers that it writes.
    pub count: u32,
    /// Empty if the register file can never eliminate it.
    pub eliminations: SmallVec<[Elimination; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Elimination {
    /// Which of the instruction's writes.
    pub write: usize,
    pub(super) source: Register,
    pub(super) renamed_source: Register,
    pub source_cell: u16,
    pub renamed_source_cell: u16,
    pub source_cells: Span,
    pub destination_cells: Span,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(super) fn append<T>(table: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = table.len() as u32;
        table.extend(items);
        Self { start, end: table.len() as u32 }
    }
}

impl Move {
    pub(super) fn new(operands: &Operands, renaming: &Renaming) -> Option<Box<Self>> {
        let Operands { reads, writes, .. } = operands;
        let file = renaming.rule(writes.first()?.register).file;
        if reads.len() != writes.len() {
            return None;
        }
        // In a swap, each source goes to the other one's register.
        let eliminations = reads.iter().zip((0..writes.len()).rev()).map(|(read, write)| {
            let (source, destination) =
                (renaming.rule(read.register), renaming.rule(writes[write].register));
            let is_possible = writes.len() <= 2
                && source.file == file
                && destination.file == file
                && renaming.rule(destination.renamed_as).allows_move_elimination
                && !is_partial(&writes[write], renaming);
            is_possible.then_some(Elimination {
                write,
                source: read.register,
                renamed_source: source.renamed_as,
                source_cell: 0,
                renamed_source_cell: 0,
                source_cells: Span::default(),
                destination_cells: Span::default(),
            })
        });
        let eliminations = eliminations.collect::<Option<_>>().unwrap_or_default();
        Some(Box::new(Self { file, count: writes.len() as u32, eliminations }))
    }
}

fn is_partial(write: &Destination, renaming: &Renaming) -> bool {
    renaming.rule(write.register).renamed_as != write.register && !write.clears_super_registers
}

impl Lowered {
    pub fn class(&self) -> &SchedClass {
        &self.profile.class
    }

    pub fn micro_ops(&self) -> u32 {
        self.micro_ops
    }

    /// The cycles from issue to the end of execution, as simulated.
    pub fn latency(&self) -> u32 {
        self.latency
    }

    pub fn may_load(&self) -> bool {
        self.may_load
    }

    pub fn may_store(&self) -> bool {
        self.may_store
    }

    pub fn has_side_effects(&self) -> bool {
        self.has_side_effects
    }

    pub fn is_load_barrier(&self) -> bool {
        self.is_load_barrier
    }

    pub fn is_store_barrier(&self) -> bool {
        self.is_store_barrier
    }

    pub(crate) fn accesses_memory(&self) -> bool {
        self.may_load | self.may_store
    }
}

impl Block {
    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    pub fn is_empty(&self) -> bool {
        self.instructions.is_empty()
    }

    pub fn instructions(&self) -> &[Lowered] {
        &self.instructions
    }

    /// In the order of their first appearance.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub fn micro_ops(&self) -> u64 {
        self.instructions.iter().map(|lowered| u64::from(lowered.micro_ops)).sum()
    }

    pub(crate) fn machine(&self) -> &Machine {
        self.hardware.model.machine()
    }

    pub(crate) fn masks(&self) -> &ResourceMasks {
        &self.hardware.masks
    }

    pub(crate) fn isa(&self) -> &'static InstructionSet {
        self.hardware.isa
    }

    pub(crate) fn demand(&self, lowered: &Lowered) -> &Demand {
        &self.demands[lowered.demand as usize]
    }

    pub(crate) fn cells(&self, span: Span) -> &[u16] {
        &self.cell_lists[span.range()]
    }

    pub(crate) fn register_needs(&self, lowered: &Lowered) -> &[RegisterNeed] {
        &self.register_needs[lowered.register_needs.range()]
    }

    /// How many cycles after issue the operand is read, if it comes from this write.
    pub(crate) fn advance(&self, read: &Read, write: &Write) -> i64 {
        let mut advances = self.advances[read.advances.range()].iter();
        let advance = advances.find(|it| it.write_kind == 0 || it.write_kind == write.kind);
        advance.map_or(0, |advance| advance.cycles.into())
    }

    /// The most cycles after issue that the operand can be read, whatever wrote it.
    pub(crate) fn longest_advance(&self, read: &Read) -> i64 {
        self.advances[read.advances.range()].iter().fold(0, |most, it| most.max(it.cycles.into()))
    }
}

/// How lowering fills a block.
impl Block {
    pub(super) fn new(hardware: Arc<Hardware>, length: usize) -> Self {
        Self {
            hardware,
            instructions: Vec::with_capacity(length),
            demands: Vec::new(),
            reads: Vec::with_capacity(2 * length),
            writes: Vec::with_capacity(2 * length),
            advances: Vec::new(),
            register_needs: Vec::with_capacity(length),
            cell_lists: Vec::new(),
            cell_count: 0,
            longest_late_read: 0,
            is_misled_by_first_use: false,
            notes: Vec::new(),
        }
    }

    pub(super) fn note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// A model has few distinct demands, however long the block is.
    pub(super) fn intern_demand(&mut self, demand: &Demand) -> u32 {
        let is_same = |it: &Demand| it.groups == demand.groups && it == demand;
        self.demands.iter().position(is_same).unwrap_or_else(|| {
            self.demands.push(demand.clone());
            self.demands.len() - 1
        }) as u32
    }

    pub(super) fn push_reads(&mut self, sources: &[Source], class: &SchedClass) -> Span {
        let reads = sources.iter().map(|&Source { register, position, is_independent, .. }| {
            let advances = class.read_advances.iter().filter(|it| it.operand == position);
            let late = advances.clone().map(|it| it.cycles.min(0).unsigned_abs().into());
            self.longest_late_read = late.fold(self.longest_late_read, u64::max);
            let advances = Span::append(&mut self.advances, advances.copied());
            Read { register, is_independent, cell: 0, cells: Span::default(), advances }
        });
        Span::append(&mut self.reads, reads)
    }

    pub(super) fn push_writes(
        &mut self,
        index: usize,
        writes: &[Destination],
        renaming: &Renaming,
    ) -> Span {
        let writes = writes.iter().map(|write| Write {
            instruction: index as u32,
            register: write.register,
            latency: write.latency,
            kind: write.kind,
            renamed_as: renaming.rule(write.register).renamed_as,
            clears_super_registers: write.clears_super_registers,
            is_partial: is_partial(write, renaming),
            writes_zero: write.writes_zero,
            cell: 0,
            cells: Span::default(),
            value_cells: Span::default(),
        });
        Span::append(&mut self.writes, writes)
    }

    pub(super) fn push_register_needs(
        &mut self,
        writes: &[Destination],
        renaming: &Renaming,
    ) -> Span {
        let mut needs: SmallVec<[RegisterNeed; 4]> = SmallVec::new();
        let mut add = |file: u16, required: u32, taken: u32| {
            // The default file sees the registers of all the others too.
            for file in std::iter::once(0).chain((file != 0).then_some(file)) {
                match needs.iter_mut().find(|need| need.file == file) {
                    Some(need) => {
                        need.required = need.required.saturating_add(required);
                        need.taken = need.taken.saturating_add(taken);
                    }
                    None => needs.push(RegisterNeed { file, required, taken }),
                }
            }
        };
        for write in writes {
            let rule = renaming.rule(write.register);
            add(rule.file, rule.cost, 0);
            if !write.writes_zero && !is_partial(write, renaming) {
                let renamed = renaming.rule(rule.renamed_as);
                add(renamed.file, 0, renamed.cost);
            }
        }
        Span::append(&mut self.register_needs, needs)
    }
}

impl std::fmt::Debug for Block {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(&self.instructions).finish()
    }
}
