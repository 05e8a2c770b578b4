//! The notation of shapes, and the way back from a shape and its values to a line.
//!
//! A shape is the mnemonic, a blank, and the operands in lower case with these marks:
//!
//! ```text
//! x%  v%.4s  za%h.s   a register number          #      an integer
//! [$]  [w%,$:3]       an index; `$` to `$` + 3   ~      the bits of a double
//! {z%.d*2+8}          two registers, 8 apart     {&}    a mask of the 64-bit ZA tiles
//! @                   a symbol plus a constant   @@     any other expression
//! ^                   a system register
//! ```
//!
//! The marks of the last two rows have no value: their text is the line's symbol.

use std::fmt::Write;

use super::register::{STACK_POINTER, ZERO_REGISTER};

/// What [`write_line`] puts for `@@`, `@` and `^`.
pub const STAND_INS: [&str; 3] = ["sym-other", "sym", "S3_7_C15_C15_7"];
/// The encoding of the system register among the stand-ins.
pub(super) const STAND_IN_ENCODING: i64 = 0xffff;

/// What a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    General,
    Vector,
    /// A predicate, a tile or a coprocessor register: there are sixteen at most.
    Narrow,
    Integer,
    /// The integer after `lsl`, `uxtw`, `mul` and the like.
    Amount,
    Index,
    Float,
    TileMask,
}

pub fn slot_kinds(shape: &str) -> Vec<SlotKind> {
    let kind = |(at, mark)| match mark {
        '%' => Some(match shape.as_bytes()[at - 1] {
            b'x' | b'w' => SlotKind::General,
            b'p' | b'n' | b'a' | b'c' => SlotKind::Narrow,
            _ => SlotKind::Vector,
        }),
        '#' if shape[..at].ends_with(' ') && shape[..at].contains(',') => Some(SlotKind::Amount),
        '#' => Some(SlotKind::Integer),
        '$' => Some(SlotKind::Index),
        '~' => Some(SlotKind::Float),
        '&' => Some(SlotKind::TileMask),
        _ => None,
    };
    shape.char_indices().filter_map(kind).collect()
}

/// A line that has this shape and these values.
pub fn write_line(shape: &str, values: &[i64]) -> String {
    let mut values = values.iter().copied();
    let mut value = || values.next().expect("there is a value for each slot");
    let mut line = String::with_capacity(2 * shape.len());
    let mut rest = shape;
    while let Some(at) = rest.bytes().position(|byte| b"%#$~&@^,".contains(&byte)) {
        let mark = rest.as_bytes()[at];
        line.push_str(&rest[..at]);
        rest = &rest[at + 1..];
        match mark {
            b',' => line.push_str(", "),
            b'%' if rest.matches([',', '*']).next() == Some("*") => {
                write_list(value(), &mut rest, &mut line)
            }
            b'%' => write_register(value(), &mut line),
            b'#' => push(&mut line, format_args!("#{}", value())),
            b'$' => write_index(value(), &mut rest, &mut line),
            b'~' => push(&mut line, format_args!("#{:?}", f64::from_bits(value() as u64))),
            b'&' => write_tiles(value(), &mut line),
            b'@' if rest.starts_with('@') => {
                rest = &rest[1..];
                push(&mut line, format_args!("#{}", STAND_INS[0]));
            }
            b'@' => line.push_str(STAND_INS[1]),
            _ => line.push_str(STAND_INS[2]),
        }
    }
    line.push_str(rest.trim_end());
    // LLVM looks for a shift only after an operand that starts with `#`.
    if shape.contains("@,lsl") { line.replacen(", :", ", #:", 1) } else { line }
}

fn push(line: &mut String, text: std::fmt::Arguments) {
    line.write_fmt(text).expect("a string takes any text");
}

/// The letters of the bank are already in `line`.
fn write_register(number: i64, line: &mut String) {
    match (line.as_bytes().last(), number) {
        (Some(b'x' | b'w'), ZERO_REGISTER) => line.push_str("zr"),
        (Some(b'w'), STACK_POINTER) => line.push_str("sp"),
        (Some(b'x'), STACK_POINTER) => line.replace_range(line.len() - 1.., "sp"),
        _ => push(line, format_args!("{number}")),
    }
}

fn write_list(first: i64, rest: &mut &str, line: &mut String) {
    let (list, after) = rest.split_at(rest.find('}').expect("a list ends"));
    let (arrangement, size) = list.split_once('*').expect("a list has a size");
    let (count, stride) = size.split_once('+').unwrap_or((size, "1"));
    let [count, stride] = [count, stride].map(|number| number.parse::<i64>().expect("a number"));
    let bank = line.pop().expect("a register has a bank");
    for member in 0..count {
        let number = (first + member * stride) % bank_size(bank == 'p');
        let comma = if member == 0 { "" } else { ", " };
        push(line, format_args!("{comma}{bank}{number}{arrangement}"));
    }
    *rest = after;
}

/// Lists wrap around from the last register to the first.
pub(super) fn bank_size(is_predicate: bool) -> i64 {
    if is_predicate { 16 } else { 32 }
}

fn write_index(index: i64, rest: &mut &str, line: &mut String) {
    push(line, format_args!("{index}"));
    if let Some(range) = rest.strip_prefix(':') {
        let (span, after) = range.split_at(range.bytes().take_while(u8::is_ascii_digit).count());
        push(line, format_args!(":{}", index + span.parse::<i64>().expect("a number")));
        *rest = after;
    }
}

fn write_tiles(mask: i64, line: &mut String) {
    let tiles = (0..8).filter(|tile| mask >> tile & 1 == 1).map(|tile| format!("za{tile}.d"));
    line.push_str(&tiles.collect::<Vec<_>>().join(", "));
}
