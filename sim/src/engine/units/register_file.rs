use crate::engine::lower::{Elimination, Read, Span, Write};
use crate::engine::{Block, Instance, Lowered, Options, Snapshot};

/// Register renaming: which write each register holds, and how many physical registers are taken.
pub(crate) struct RegisterFile<'a> {
    block: &'a Block,
    cells: Vec<Cell>,
    /// The default file, then the machine's.
    files: Vec<File>,
    /// Whether any file can run out.
    is_limited: bool,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    producer: Option<Producer>,
    /// After an eliminated move: the cells to read instead.
    alias: Option<Span>,
    is_zero: bool,
}

/// The last write to a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Producer {
    pub sequence: u64,
    /// An index into the block's writes.
    pub write: u32,
    /// The cycle of its dispatch, or of its write-back once it has retired.
    pub cycle: u64,
    pub has_retired: bool,
}

struct File {
    /// `u64::MAX` if there is no limit.
    size: u64,
    used: u64,
    /// `u32::MAX` if there is no limit.
    moves_per_cycle: u32,
    zero_moves_only: bool,
    last_move_cycle: u64,
    moves_in_that_cycle: u32,
}

impl Producer {
    pub fn instance(&self, block: &Block) -> Instance {
        Instance { sequence: self.sequence, index: self.written(block).instruction as usize }
    }

    pub fn written<'b>(&self, block: &'b Block) -> &'b Write {
        &block.writes[self.write as usize]
    }
}

impl<'a> RegisterFile<'a> {
    pub fn new(block: &'a Block, options: &Options) -> Self {
        let machine = block.machine();
        let descriptions = std::iter::once(None).chain(machine.register_files.iter().map(Some));
        let files =
            options.register_file_sizes_on(machine).zip(descriptions).map(|(size, file)| File {
                size: if size == 0 { u64::MAX } else { size.into() },
                used: 0,
                moves_per_cycle: match file.map_or(0, |file| file.max_moves_eliminated_per_cycle) {
                    0 => u32::MAX,
                    limit => limit,
                },
                zero_moves_only: file.is_some_and(|file| file.eliminates_zero_moves_only),
                last_move_cycle: 0,
                moves_in_that_cycle: 0,
            });
        let files: Vec<File> = files.collect();
        let is_limited =
            machine.is_out_of_order() && files.iter().any(|file| file.size != u64::MAX);
        Self { block, cells: vec![Cell::default(); block.cell_count], files, is_limited }
    }

    /// An instruction that needs more than a whole file can still dispatch when that is empty.
    #[inline]
    pub fn has_room_for(&self, lowered: &Lowered) -> bool {
        !self.is_limited
            || self.block.register_needs(lowered).iter().all(|need| {
                let file = &self.files[usize::from(need.file)];
                need.required == 0 || file.used + file.size.min(need.required.into()) <= file.size
            })
    }

    /// Carries out a move by renaming if it can, and returns how many of the copies were of zero.
    #[inline]
    pub fn eliminate_move(&mut self, lowered: &Lowered, now: u64) -> Option<u32> {
        let candidate = lowered.register_move.as_ref().filter(|it| !it.eliminations.is_empty())?;
        let file = &mut self.files[usize::from(candidate.file)];
        if file.last_move_cycle != now {
            (file.last_move_cycle, file.moves_in_that_cycle) = (now, 0);
        }
        let is_zero = |copy: &Elimination| self.cells[usize::from(copy.source_cell)].is_zero;
        let zero_moves = candidate.eliminations.iter().filter(|copy| is_zero(copy)).count() as u32;
        if candidate.count > file.moves_per_cycle - file.moves_in_that_cycle
            || (file.zero_moves_only && zero_moves < candidate.count)
        {
            return None;
        }
        file.moves_in_that_cycle += candidate.count;

        let writes = &self.block.writes[lowered.writes.range()];
        let mut zero = [false; 2];
        for copy in &candidate.eliminations {
            zero[copy.write] = self.cells[usize::from(copy.source_cell)].is_zero;
            let origin = self.cells[usize::from(copy.renamed_source_cell)].alias;
            for &cell in self.block.cells(copy.destination_cells) {
                self.cells[usize::from(cell)].alias = origin.or(Some(copy.source_cells));
            }
        }
        for (write, is_zero) in writes.iter().zip(zero) {
            self.set_zero(write, is_zero || write.writes_zero);
        }
        Some(zero_moves)
    }

    /// Visits each write that the read takes a part of its value from.
    #[inline]
    pub fn for_each_producer(&self, read: &Read, mut visit: impl FnMut(Producer)) {
        let cells =
            self.block.cells(self.cells[usize::from(read.cell)].alias.unwrap_or(read.cells));
        let producer_in = |cell: &u16| self.cells[usize::from(*cell)].producer;
        for (position, cell) in cells.iter().enumerate() {
            if let Some(producer) = producer_in(cell)
                && !cells[..position].iter().any(|earlier| producer_in(earlier) == Some(producer))
            {
                visit(producer);
            }
        }
    }

    /// Makes the instruction the producer of the registers it writes. `merges_with` is told the
    /// position of each partial write, and the write that it must wait for.
    #[inline]
    pub fn rename(
        &mut self,
        instruction: Instance,
        lowered: &Lowered,
        now: u64,
        mut merges_with: impl FnMut(usize, &Write, Producer),
    ) {
        let block = self.block;
        for (position, write) in block.writes[lowered.writes.range()].iter().enumerate() {
            self.set_zero(write, write.writes_zero);
            if let Some(previous) = self.cells[usize::from(write.cell)].producer {
                if previous.sequence == instruction.sequence {
                    // Of two writes by one instruction to one register, the slower one counts.
                    if previous.written(block).latency > write.latency {
                        continue;
                    }
                } else if write.is_partial && !previous.has_retired {
                    merges_with(position, write, previous);
                }
            }
            let producer = Some(Producer {
                sequence: instruction.sequence,
                write: lowered.writes.start + position as u32,
                cycle: now,
                has_retired: false,
            });
            for &cell in block.cells(write.cells) {
                let cell = &mut self.cells[usize::from(cell)];
                (cell.producer, cell.alias) = (producer, None);
            }
        }
        if self.is_limited {
            for need in block.register_needs(lowered) {
                self.files[usize::from(need.file)].used += u64::from(need.taken);
            }
        }
    }

    #[inline]
    fn set_zero(&mut self, write: &Write, is_zero: bool) {
        for &cell in self.block.cells(write.value_cells) {
            self.cells[usize::from(cell)].is_zero = is_zero;
        }
    }

    /// Frees what [`rename`](Self::rename) took. The write-back is remembered only if some
    /// operand of the block is read before issue.
    #[inline]
    pub fn retire(&mut self, instruction: Instance, lowered: &Lowered, written_back: u64) {
        let block = self.block;
        for write in &block.writes[lowered.writes.range()] {
            for &cell in block.cells(write.cells) {
                let held = &mut self.cells[usize::from(cell)].producer;
                if let Some(producer) = *held
                    && producer.sequence == instruction.sequence
                {
                    let retired = Producer { cycle: written_back, has_retired: true, ..producer };
                    *held = (block.longest_late_read > 0).then_some(retired);
                }
            }
        }
        if self.is_limited {
            for need in block.register_needs(lowered) {
                self.files[usize::from(need.file)].used -= u64::from(need.taken);
            }
        }
    }

    /// What the files hold is left out, as it follows from the instructions in flight.
    pub fn snapshot(&self, snapshot: &mut Snapshot) {
        for cell in &self.cells {
            let alias =
                cell.alias.map_or(u64::MAX, |it| u64::from(it.start) << 32 | u64::from(it.end));
            snapshot.extend([alias, cell.is_zero.into()]);
            let matters = |it: &Producer| {
                !it.has_retired || snapshot.age(it.cycle) < self.block.longest_late_read
            };
            match cell.producer.filter(matters) {
                None => snapshot.push(u64::MAX),
                Some(producer) => {
                    snapshot.extend([producer.write.into(), producer.has_retired.into()]);
                    snapshot.push_sequence(producer.sequence);
                    if producer.has_retired || !self.block.machine().is_out_of_order() {
                        snapshot.push(snapshot.age(producer.cycle));
                    }
                }
            }
        }
    }
}
