//! The x86 assembler and printer. What is public here is for the pack generator.
//!
//! A line is read into a [`Statement`] (`reader`, `att`, `intel`) and its shorthands are expanded.
//! `matcher` takes the first form of the mnemonic whose classes hold the arguments, `machine` lays
//! out the operands, and `print` fills in the opcode's template. The forms and the templates come
//! from the syntax pack (`tables`).

mod att;
mod class;
mod generate;
mod gnu;
mod intel;
mod machine;
mod matcher;
mod print;
mod reader;
mod register;
mod sample;
mod shorthand;
mod statement;
mod tables;

use std::sync::LazyLock;

pub use class::{Address, Class, Kind, Range};
pub use generate::{Generator, Variety};
pub use machine::{Assembled, Field};
pub use matcher::Matcher;
pub use print::{Printer, write_prefixes};
pub use register::{Bank, Reg};
pub(super) use sample::source;
pub use statement::{Argument, Encoding, Memory, Prefixes, Size, Statement, Value};
pub use tables::{
    Contents, Facts, Form, Needs, Origin, Piece, Restriction, Rewrite, Tables, Template, Wording,
};

use super::cursor::Cursor;
use super::symbols::Symbols;
use super::syntax::{Parsed, Style, Syntax, SyntaxError};
use crate::Target;
use crate::isa::Instruction;
use crate::pack::Pack;
use matcher::Mismatch;
use reader::Reader;

static TABLES: LazyLock<Tables> =
    LazyLock::new(|| Tables::open(Pack::new(include_bytes!("../../../packs/x86/syntax.pack"))));

/// In the order of LLVM's variant numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dialect {
    Att,
    Intel,
}

impl Dialect {
    pub const ALL: [Self; 2] = [Self::Att, Self::Intel];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Bits16,
    Bits32,
    Bits64,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Bits16, Self::Bits32, Self::Bits64];

    fn of(target: &Target) -> Self {
        match () {
            () if target.has_feature("64bit-mode") => Self::Bits64,
            () if target.has_feature("16bit-mode") => Self::Bits16,
            () => Self::Bits32,
        }
    }

    fn pointer_bank(self) -> Bank {
        [Bank::Word, Bank::Dword, Bank::Qword][self as usize]
    }

    fn pointer_size(self) -> Size {
        [Size::Word, Size::Dword, Size::Qword][self as usize]
    }
}

pub(super) fn syntax(target: &Target, style: &Style) -> Box<dyn Syntax> {
    Box::new(X86::new(&TABLES, target, *style))
}

/// Assembles one line with tables that are not embedded yet. `None` if it is refused.
pub fn assemble_with(
    tables: &Tables,
    target: &Target,
    dialect: Dialect,
    printer: Printer,
    line: &str,
) -> Option<Vec<(Instruction, String)>> {
    let style = Style {
        variant: Some(printer.dialect as u32),
        hex_immediates: printer.hex_immediates,
        intel_input: dialect == Dialect::Intel,
    };
    let mut output = Vec::new();
    X86::new(tables, target, style)
        .instruction(line, &mut Symbols::new(target), &mut output)
        .ok()?;
    Some(output.into_iter().map(|parsed| (parsed.instruction, parsed.text)).collect())
}

struct X86<'a> {
    matcher: Matcher<'a>,
    style: Style,
    /// The mode of the triple, which the printer stays in whatever `.code32` says.
    printing_mode: Mode,
}

impl<'a> X86<'a> {
    fn new(tables: &'a Tables, target: &Target, style: Style) -> Self {
        let dialect = if style.intel_input { Dialect::Intel } else { Dialect::Att };
        let mode = Mode::of(target);
        Self { matcher: Matcher { tables, dialect, mode }, style, printing_mode: mode }
    }

    fn assemble(&self, statement: &mut Statement) -> Result<Assembled, Mismatch> {
        let Matcher { tables, dialect, mode } = self.matcher;
        statement.complete(dialect, mode);
        if statement.mixes_address_widths() {
            return Err(Mismatch::Argument(1));
        }
        let form = self.matcher.choose(statement).or_else(|mismatch| {
            if statement.split_off_predicate(dialect) {
                self.matcher.choose(statement).or_else(|other| self.as_gnu_reads(statement, other))
            } else {
                self.as_gnu_reads(statement, mismatch)
            }
        })?;
        Ok(Assembled::new(tables, form, statement))
    }

    fn as_gnu_reads(
        &self,
        statement: &mut Statement,
        mismatch: Mismatch,
    ) -> Result<&'a Form, Mismatch> {
        gnu::respell(self.matcher, statement).ok_or(mismatch)
    }

    fn emit(&self, mut assembled: Assembled) -> Result<Parsed, &'static str> {
        let Matcher { tables, dialect, mode } = self.matcher;
        assembled.finish(tables, mode)?;
        let dialect = match self.style.variant {
            None => dialect,
            Some(0) => Dialect::Att,
            Some(_) => Dialect::Intel,
        };
        let printer = Printer { dialect, hex_immediates: self.style.hex_immediates };
        let text =
            printer.instruction(tables, &assembled).ok_or("invalid operand for instruction")?;
        Ok(Parsed::new(assembled.instruction(tables), self.for_printing_mode(text)))
    }

    /// Two opcodes are named after the mode.
    fn for_printing_mode(&self, text: String) -> String {
        match (self.printing_mode, text.strip_prefix("calll\t")) {
            (Mode::Bits64, Some(target)) if !target.starts_with('*') => format!("callq\t{target}"),
            (Mode::Bits16, _) if text == "data16" => "data32".to_owned(),
            _ => text,
        }
    }
}

impl Syntax for X86<'_> {
    fn instruction(
        &mut self,
        text: &str,
        symbols: &mut Symbols,
        output: &mut Vec<Parsed>,
    ) -> Result<(), SyntaxError> {
        let mut reader = Reader::new(text, symbols, self.matcher);
        loop {
            reader.read()?;
            if reader.statement.split_off_wait() {
                self.instruction("wait", reader.symbols, output)?;
            }
            let assembled = self.assemble(&mut reader.statement);
            let parsed = self.emit(assembled.map_err(|mismatch| reader.explain(mismatch))?);
            output.push(parsed.map_err(|message| SyntaxError::bad_operand(0, message))?);
            if reader.cursor.at_end() {
                return Ok(());
            }
        }
    }

    fn directive(
        &mut self,
        name: &str,
        _arguments: &mut Cursor,
        _symbols: &mut Symbols,
    ) -> Result<(), SyntaxError> {
        match name {
            ".att_syntax" => self.matcher.dialect = Dialect::Att,
            ".intel_syntax" => self.matcher.dialect = Dialect::Intel,
            ".code16" => self.matcher.mode = Mode::Bits16,
            // gcc's 16-bit code is written as 32-bit code is.
            ".code32" | ".code16gcc" => self.matcher.mode = Mode::Bits32,
            ".code64" => self.matcher.mode = Mode::Bits64,
            _ => {}
        }
        Ok(())
    }

    fn mnemonics(&self) -> Vec<String> {
        let names = self.matcher.tables.mnemonics_of(self.matcher.dialect);
        names.into_iter().map(str::to_owned).collect()
    }

    fn input_variant(&self) -> u32 {
        self.matcher.dialect as u32
    }
}
