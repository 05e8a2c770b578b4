use crate::engine::lower::{Cells, Elimination, Move, Read, RegisterNeed, Write};
use crate::engine::{Block, Instance, Lowered, Options, Snapshot};

/// Register renaming: which write each register holds, and how many physical registers are taken.
pub(crate) struct RegisterFile<'a> {
    cells: Vec<Cell<'a>>,
    /// The default file, then the machine's.
    files: Vec<File>,
    /// How many of an instruction's needs to pass over as unlimited; `None` if all.
    unlimited_needs: Option<usize>,
    /// How long after write-back a register can still delay a reader.
    longest_late_read: u64,
    /// Nearly always, a write is of no concern to anybody once its instruction has executed, and
    /// retirement need not tell the cells.
    tracks_retirement: bool,
}

#[derive(Clone, Copy, Default)]
struct Cell<'a> {
    producer: Option<Producer<'a>>,
    /// After an eliminated move: the cells to read instead.
    alias: Option<&'a Cells>,
    is_zero: bool,
}

/// The last write to a register.
#[derive(Clone, Copy)]
pub(crate) struct Producer<'a> {
    pub write: &'a Write,
    pub sequence: u64,
    /// The cycle of its dispatch, or of its write-back if it is known to have retired.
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

impl Producer<'_> {
    pub fn instance(&self) -> Instance {
        Instance { sequence: self.sequence, index: self.write.instruction as usize }
    }

    fn identity(&self) -> (u64, u16) {
        (self.sequence, self.write.position)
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
        let first_limited = files.iter().position(|file| file.size != u64::MAX);
        let reads = block.instructions().iter().flat_map(|lowered| &lowered.reads);
        let longest_late_read =
            reads.map(|read| read.advance_range().0.unsigned_abs()).max().unwrap_or(0);
        let mut writes = block.instructions().iter().flat_map(|lowered| &lowered.writes);
        Self {
            cells: vec![Cell::default(); block.cell_count],
            files,
            unlimited_needs: first_limited
                .filter(|_| machine.is_out_of_order())
                .map(|first| first.min(1)),
            longest_late_read,
            tracks_retirement: longest_late_read > 0 || writes.any(|write| write.lead < 0),
        }
    }

    pub fn tracks_retirement(&self) -> bool {
        self.tracks_retirement
    }

    pub fn longest_late_read(&self) -> u64 {
        self.longest_late_read
    }

    #[inline(always)]
    fn limited_needs<'l>(&self, lowered: &'l Lowered) -> &'l [RegisterNeed] {
        self.unlimited_needs
            .and_then(|skipped| lowered.register_needs.get(skipped..))
            .unwrap_or_default()
    }

    /// An instruction that needs more than a whole file can still dispatch when that is empty.
    #[inline(always)]
    pub fn has_room_for(&self, lowered: &Lowered) -> bool {
        self.unlimited_needs.is_none()
            || self.limited_needs(lowered).iter().all(|need| {
                let file = &self.files[usize::from(need.file)];
                file.used + u64::from(need.required) <= file.size
                    || file.used == 0
                    || need.required == 0
            })
    }

    /// Carries out a move by renaming if it can, and returns how many of the copies were of zero.
    #[inline(always)]
    pub fn eliminate_move(&mut self, lowered: &'a Lowered, now: u64) -> Option<u32> {
        self.eliminate(lowered.register_move.as_ref()?, &lowered.writes, now)
    }

    fn eliminate(&mut self, candidate: &'a Move, writes: &[Write], now: u64) -> Option<u32> {
        let file = &mut self.files[usize::from(candidate.file)];
        if file.last_move_cycle != now {
            (file.last_move_cycle, file.moves_in_that_cycle) = (now, 0);
        }
        let is_zero = |copy: &&Elimination| self.cells[usize::from(copy.source_cell)].is_zero;
        let zero_moves = candidate.eliminations.iter().filter(is_zero).count() as u32;
        if candidate.eliminations.is_empty()
            || candidate.count > file.moves_per_cycle - file.moves_in_that_cycle
            || (file.zero_moves_only && zero_moves < candidate.count)
        {
            return None;
        }
        file.moves_in_that_cycle += candidate.count;

        let mut zero = [false; 2];
        for copy in &candidate.eliminations {
            zero[copy.write] = self.cells[usize::from(copy.source_cell)].is_zero;
            let origin = self.cells[usize::from(copy.renamed_source_cell)]
                .alias
                .or(Some(&copy.source_cells));
            copy.destination_cells.for_each(|cell| self.cells[cell].alias = origin);
        }
        for (write, is_zero) in writes.iter().zip(zero) {
            write
                .value_cells
                .for_each(|cell| self.cells[cell].is_zero = is_zero || write.writes_zero);
        }
        Some(zero_moves)
    }

    /// Visits each write that the read takes a part of its value from, however long ago it was.
    #[inline(always)]
    pub fn for_each_producer(&self, read: &Read, mut visit: impl FnMut(Producer<'a>)) {
        let Cells { first, rest } = self.cells[usize::from(read.cell)].alias.unwrap_or(&read.cells);
        let producer_in = |cell: &u16| self.cells[usize::from(*cell)].producer;
        if let Some(producer) = first.as_ref().and_then(producer_in) {
            visit(producer);
        }
        for (position, cell) in rest.iter().enumerate() {
            let mut earlier = first.iter().chain(&rest[..position]).filter_map(producer_in);
            if let Some(producer) = producer_in(cell)
                .filter(|it| earlier.all(|other| other.identity() != it.identity()))
            {
                visit(producer);
            }
        }
    }

    /// Makes the instruction the producer of the registers it writes. `merges_with` is told each
    /// partial write, and the write that it must wait for.
    #[inline(always)]
    pub fn rename(
        &mut self,
        instruction: Instance,
        lowered: &'a Lowered,
        now: u64,
        mut merges_with: impl FnMut(&Write, Producer<'a>),
    ) {
        let sequence = instruction.sequence;
        for write in &lowered.writes {
            write.value_cells.for_each(|cell| self.cells[cell].is_zero = write.writes_zero);
            if let Some(previous) =
                write.previous.and_then(|cell| self.cells[usize::from(cell)].producer)
            {
                if previous.sequence == sequence {
                    // Of two writes by one instruction to one register, the slower one counts.
                    if previous.write.latency > write.latency {
                        continue;
                    }
                } else if write.is_partial && !previous.has_retired {
                    merges_with(write, previous);
                }
            }
            write.cells.for_each(|cell| {
                let cell = &mut self.cells[cell];
                cell.producer = Some(Producer { write, sequence, cycle: now, has_retired: false });
                cell.alias = None;
            });
        }
        for need in self.limited_needs(lowered) {
            self.files[usize::from(need.file)].used += u64::from(need.taken);
        }
    }

    /// Frees what [`rename`](Self::rename) took.
    #[inline(always)]
    pub fn retire(&mut self, instruction: Instance, lowered: &Lowered, written_back: u64) {
        if self.tracks_retirement {
            self.note_write_back(instruction, lowered, written_back);
        }
        for need in self.limited_needs(lowered) {
            self.files[usize::from(need.file)].used -= u64::from(need.taken);
        }
    }

    fn note_write_back(&mut self, instruction: Instance, lowered: &Lowered, cycle: u64) {
        for write in &lowered.writes {
            write.cells.for_each(|cell| {
                if let Some(producer) = self.cells[cell]
                    .producer
                    .as_mut()
                    .filter(|it| it.sequence == instruction.sequence)
                {
                    (producer.cycle, producer.has_retired) = (cycle, true);
                }
            });
        }
    }

    /// What the files hold is left out, as it follows from the instructions in flight. `timing`
    /// gives `None` for a producer that no longer matters, or else what is to be kept of its time.
    pub fn snapshot(&self, snapshot: &mut Snapshot, timing: impl Fn(&Producer) -> Option<u64>) {
        for cell in &self.cells {
            let producer = cell.producer.and_then(|it| match it.has_retired {
                true => Some((it, snapshot.age(it.cycle)))
                    .filter(|&(_, age)| age < self.longest_late_read),
                false => Some((it, timing(&it)?)),
            });
            snapshot.push(
                u64::from(cell.is_zero)
                    | u64::from(cell.alias.is_some()) << 1
                    | u64::from(producer.is_some()) << 2,
            );
            cell.alias.into_iter().for_each(|alias| snapshot.push_hashable(alias));
            if let Some((Producer { write, sequence, has_retired, .. }, time)) = producer {
                snapshot.push_sequence(sequence);
                snapshot.extend([u64::from(write.position) << 1 | u64::from(has_retired), time]);
            }
        }
    }
}
