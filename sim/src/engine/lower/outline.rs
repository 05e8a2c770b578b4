//! A block without its names: all that decides its timing, and neither opcodes nor registers.
//!
//! Every struct is taken apart in full here, so that a new field cannot be forgotten.

use std::hash::{Hash, Hasher};

use super::{Block, Dependency, Elimination, Lowered, Move, Read, Write};

/// Blocks of one [`Lowering`](super::Lowering) that have the same outline run alike.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Outline(Vec<u8>);

/// Keeps every byte, and condenses nothing.
impl Hasher for Outline {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

impl Outline {
    pub fn draw(&mut self, block: &Block) {
        self.0.clear();
        let renames = !block.has_fixed_dependencies;
        (renames, block.outlives_execution, block.longest_late_read).hash(self);
        for lowered in block.instructions() {
            self.instruction(lowered, renames);
        }
    }

    fn instruction(&mut self, lowered: &Lowered, renames: bool) {
        let Lowered {
            profile,
            index: _,
            opcode: _,
            micro_ops,
            group_room: _,
            slots: _,
            latency,
            first_write_back,
            demand_number: _,
            reads,
            writes,
            dependencies,
            register_needs,
            register_move,
            begins_group,
            ends_group,
            retires_out_of_order,
            issues_at_dispatch,
            may_load,
            may_store,
            has_side_effects: _,
            is_load_barrier,
            is_store_barrier,
        } = lowered;
        (profile.demand_id, micro_ops, latency, first_write_back, register_needs).hash(self);
        (begins_group, ends_group, retires_out_of_order, issues_at_dispatch).hash(self);
        (may_load, may_store, is_load_barrier, is_store_barrier).hash(self);
        if renames {
            self.list(reads, Self::read);
            self.list(writes, Self::written);
            self.list(register_move.as_slice(), |outline, it| outline.moved(it));
        } else {
            self.list(dependencies, Self::dependency);
        }
    }

    fn list<T>(&mut self, items: &[T], add: impl Fn(&mut Self, &T)) {
        self.write_u32(items.len() as u32);
        items.iter().for_each(|item| add(self, item));
    }

    fn dependency(&mut self, dependency: &Dependency) {
        let Dependency {
            operand,
            register: _,
            producer: _,
            distance,
            cycles,
            overlap,
            advance,
            lead,
        } = dependency;
        (operand, distance, cycles, overlap, advance, lead).hash(self);
    }

    fn read(&mut self, read: &Read) {
        let Read { register: _, position, is_independent, cell, cells, advances } = read;
        (position, is_independent, cell, cells, advances).hash(self);
    }

    fn written(&mut self, write: &Write) {
        let Write {
            instruction: _,
            position: _,
            register: _,
            latency,
            lead: _,
            kind,
            renamed_as: _,
            clears_super_registers: _,
            is_partial,
            writes_zero,
            previous,
            cells,
            value_cells,
        } = write;
        (latency, kind, is_partial, writes_zero, previous, cells, value_cells).hash(self);
    }

    fn moved(&mut self, Move { file, count, eliminations }: &Move) {
        (file, count).hash(self);
        self.list(eliminations, |outline, elimination| {
            let Elimination {
                write,
                source: _,
                renamed_source: _,
                source_cell,
                renamed_source_cell,
                source_cells,
                destination_cells,
            } = elimination;
            (write, source_cell, renamed_source_cell, source_cells, destination_cells)
                .hash(outline);
        });
    }
}
