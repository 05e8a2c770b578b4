//! Registers by bank and number, which is how the syntax tells them apart.

use serde::{Deserialize, Serialize};

use super::Mode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Bank {
    Byte,
    HighByte,
    Word,
    Dword,
    Qword,
    Segment,
    Stack,
    Mmx,
    Xmm,
    Ymm,
    Zmm,
    Mask,
    /// Written as either member, and printed as the even one.
    MaskPair,
    Tile,
    Control,
    Debug,
    /// What only an address can hold: the instruction pointer, and the index that is always zero.
    Addressing,
}

use Bank::*;

impl Bank {
    pub const ALL: [Self; 17] = [
        Byte, HighByte, Word, Dword, Qword, Segment, Stack, Mmx, Xmm, Ymm, Zmm, Mask, MaskPair,
        Tile, Control, Debug, Addressing,
    ];

    pub fn registers(self) -> impl Iterator<Item = Reg> {
        let count = match self {
            Byte | Word | Dword | Qword | Xmm | Ymm | Zmm => 32,
            Control | Debug => 16,
            Stack | Mmx | Mask | Tile => 8,
            Segment => 6,
            HighByte | MaskPair | Addressing => 4,
        };
        (0..count).map(move |number| self.register(number))
    }

    pub const fn register(self, number: u8) -> Reg {
        Reg { bank: self, number }
    }

    pub fn is_general(self) -> bool {
        matches!(self, Byte | HighByte | Word | Dword | Qword)
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Xmm | Ymm | Zmm)
    }
}

/// A register, numbered as instructions encode it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Reg {
    pub bank: Bank,
    pub number: u8,
}

pub(super) const BASE: u8 = 3;
pub(super) const STACK_POINTER: u8 = 4;
pub(super) const FRAME_POINTER: u8 = 5;
pub(super) const SOURCE: u8 = 6;
pub(super) const DESTINATION: u8 = 7;

const WORD_NAMES: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];

impl Reg {
    pub const DX: Self = Word.register(2);
    pub const ES: Self = Segment.register(0);
    pub const RIP: Self = Addressing.register(0);
    pub const EIP: Self = Addressing.register(1);
    pub const RIZ: Self = Addressing.register(2);
    pub const EIZ: Self = Addressing.register(3);
    pub const STACK_TOP: Self = Stack.register(0);

    pub fn all() -> impl Iterator<Item = Self> {
        Bank::ALL.into_iter().flat_map(Bank::registers)
    }

    /// A small number that no other register has.
    pub fn slot(self) -> usize {
        self.bank as usize * 32 + usize::from(self.number)
    }

    pub(super) fn from_slot(slot: usize) -> Self {
        Bank::ALL[slot / 32].register((slot % 32) as u8)
    }

    /// The register of another bank that overlaps this one.
    pub fn within(self, bank: Bank) -> Self {
        bank.register(if bank == MaskPair { self.number / 2 } else { self.number })
    }

    /// Whether its number needs a bit from a REX, VEX or EVEX prefix.
    pub fn is_extended(self) -> bool {
        self.number >= 8
    }

    pub(super) fn needs_rex(self) -> bool {
        self.is_extended() || self.bank == Byte && self.number >= STACK_POINTER
    }

    /// Whether it is one of the general registers that APX adds.
    pub fn needs_apx(self) -> bool {
        self.bank.is_general() && self.number >= 16
    }

    pub fn exists_in(self, mode: Mode) -> bool {
        mode == Mode::Bits64
            || !(self.needs_rex() || self.bank == Qword || matches!(self, Self::RIP | Self::RIZ))
    }

    /// The width of the addresses that it can be part of, as the bank of that width.
    pub(super) fn address_bank(self) -> Option<Bank> {
        match self {
            Self::RIP | Self::RIZ => Some(Qword),
            Self::EIP | Self::EIZ => Some(Dword),
            _ => matches!(self.bank, Word | Dword | Qword).then_some(self.bank),
        }
    }

    /// Without a `%`.
    pub fn name(self) -> String {
        let mut name = String::new();
        self.write_name(&mut name);
        name
    }

    pub(super) fn write_name(self, text: &mut String) {
        let named = |names: &[&'static str]| names[usize::from(self.number)];
        let (stem, number, suffix) = match (self.bank, self.number) {
            (Byte, 8..) => ("r", Some(self.number), "b"),
            (Word, 8..) => ("r", Some(self.number), "w"),
            (Dword, 8..) => ("r", Some(self.number), "d"),
            (Qword, 8..) => ("r", Some(self.number), ""),
            (Byte, ..4) => (&named(&WORD_NAMES)[..1], None, "l"),
            (Byte, _) => (named(&WORD_NAMES), None, "l"),
            (HighByte, _) => (&named(&WORD_NAMES)[..1], None, "h"),
            (Word, _) => ("", None, named(&WORD_NAMES)),
            (Dword, _) => ("e", None, named(&WORD_NAMES)),
            (Qword, _) => ("r", None, named(&WORD_NAMES)),
            (Segment, _) => (named(&["es", "cs", "ss", "ds", "fs", "gs"]), None, ""),
            (Addressing, _) => (named(&["rip", "eip", "riz", "eiz"]), None, ""),
            (Stack, 0) => ("st", None, ""),
            (Stack, number) => ("st(", Some(number), ")"),
            (Mmx, number) => ("mm", Some(number), ""),
            (Xmm, number) => ("xmm", Some(number), ""),
            (Ymm, number) => ("ymm", Some(number), ""),
            (Zmm, number) => ("zmm", Some(number), ""),
            (Mask, number) => ("k", Some(number), ""),
            (MaskPair, number) => ("k", Some(2 * number), ""),
            (Tile, number) => ("tmm", Some(number), ""),
            (Control, number) => ("cr", Some(number), ""),
            (Debug, number) => ("dr", Some(number), ""),
        };
        text.push_str(stem);
        if let Some(number) = number {
            if number >= 10 {
                text.push(char::from(b'0' + number / 10));
            }
            text.push(char::from(b'0' + number % 10));
        }
        text.push_str(suffix);
    }
}
