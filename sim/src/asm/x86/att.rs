//! Operands in AT&T syntax.

use super::reader::Reader;
use super::register::Reg;
use super::statement::{Argument, Memory, Value};
use crate::asm::expr;
use crate::asm::syntax::SyntaxError;

impl Reader<'_, '_> {
    pub(super) fn att_operand(&mut self) -> Result<(), SyntaxError> {
        self.star();
        let argument = if self.cursor.eat(b'$') {
            Argument::Immediate(self.value()?)
        } else {
            match self.register()? {
                Some(segment) if self.segment_colon(segment)? => {
                    self.star();
                    self.att_address(Some(segment))?
                }
                Some(register) => Argument::Register(register),
                None => self.att_address(None)?,
            }
        };
        self.push(argument);
        Ok(())
    }

    fn star(&mut self) {
        if self.cursor.eat(b'*') {
            self.push(Argument::Star);
        }
    }

    fn value(&mut self) -> Result<Value, SyntaxError> {
        Ok(Value::of(&expr::parse(&mut self.cursor, self.symbols)?))
    }

    fn att_address(&mut self, segment: Option<Reg>) -> Result<Argument, SyntaxError> {
        let start = self.cursor;
        let displacement = if self.at_registers()? { Value::default() } else { self.value()? };
        let mut memory = Memory { segment, ..Memory::absolute(displacement) };
        if !self.cursor.eat(b'(') {
            return Ok(Argument::Memory(memory));
        }
        memory.base = self.register()?;
        if self.cursor.eat(b',') {
            memory.index = self.register()?;
            if (memory.index.is_none() || self.cursor.eat(b',')) && self.cursor.peek() != Some(b')')
            {
                let scale = expr::constant(&mut self.cursor, self.symbols)?;
                if memory.index.is_some() {
                    memory.scale = scale.try_into().unwrap_or_default();
                }
            }
        }
        if !self.cursor.eat(b')') {
            return Err(self.cursor.error("unexpected token in memory operand"));
        }
        // The port of `in` and `out`, as many manuals write it.
        if memory == Memory::at(Reg::DX) && self.statement.uses_port() {
            return Ok(Argument::Register(Reg::DX));
        }
        memory.check(self.mode).map_err(|message| start.error(message))?;
        Ok(Argument::Memory(memory))
    }

    /// Tells `(%rax)` from a displacement in parentheses.
    fn at_registers(&mut self) -> Result<bool, SyntaxError> {
        let start = self.cursor;
        let found = self.cursor.eat(b'(')
            && (matches!(self.cursor.peek(), Some(b'%' | b',')) || self.register()?.is_some());
        self.cursor = start;
        Ok(found)
    }
}
