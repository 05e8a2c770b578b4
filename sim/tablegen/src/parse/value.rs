use super::Parser;
use crate::error::Result;
use crate::lex::Token;
use crate::source::Position;
use crate::symbol::Symbol;
use crate::syntax::{Expr, ExprId, Range, Type};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Value,
    /// After `def`, `defm` or `#`: a global name is only a word, and `{` begins a body.
    Name,
}

impl Parser {
    pub(super) fn value(&mut self) -> Result<ExprId> {
        self.value_in(Mode::Value)
    }

    pub(super) fn value_in(&mut self, mode: Mode) -> Result<ExprId> {
        self.nested(|parser| {
            let at = parser.position();
            let first = parser.suffixed(mode)?;
            if !parser.is_at('#') {
                return Ok(first);
            }
            let mut parts = vec![first];
            while parser.eat('#') && !parser.is_at_body() {
                parts.push(parser.suffixed(Mode::Name)?);
            }
            Ok(parser.add(Expr::Paste(parts.into()), at))
        })
    }

    pub(super) fn is_at_body(&self) -> bool {
        matches!(self.peek(), Token::Punctuation(':' | ';' | '{'))
    }

    fn suffixed(&mut self, mode: Mode) -> Result<ExprId> {
        let mut value = self.simple_value(mode)?;
        loop {
            let mut at = self.position();
            let suffixed = if mode == Mode::Value && self.eat('{') {
                Expr::BitRange(value, self.separated('}', Self::range)?.into())
            } else if self.eat('[') {
                self.subscript(self.program.meaning(value))?
            } else if self.eat('.') {
                let field;
                (field, at) = self.identifier("the name of a field")?;
                Expr::Field(self.program.meaning(value), field)
            } else {
                return Ok(value);
            };
            value = self.add(suffixed, at);
        }
    }

    fn subscript(&mut self, list: ExprId) -> Result<Expr> {
        let ranges = self.separated(']', Self::range)?;
        let ends_in_comma = self.tokens[self.next - 2].0 == Token::Punctuation(',');
        Ok(match ranges[..] {
            [Range { first, last: None }] if !ends_in_comma => Expr::Element(list, first),
            _ => Expr::Slice(list, ranges.into()),
        })
    }

    pub(super) fn range(&mut self) -> Result<Range> {
        let first = self.value()?;
        let last = match self.tokens[self.next] {
            (Token::Ellipsis | Token::Punctuation('-'), _) => {
                self.advance();
                Some(self.value()?)
            }
            // In `7-4` the dash was read as a sign.
            (Token::Int(negated @ ..=0), at) => {
                self.advance();
                Some(self.add(Expr::Constant(Value::Int(negated.wrapping_neg())), at))
            }
            _ => None,
        };
        Ok(Range { first, last })
    }

    fn simple_value(&mut self, mode: Mode) -> Result<ExprId> {
        let (token, at) = self.tokens[self.next];
        if matches!(token, Token::Name(_)) && self.peek_second() == Token::Punctuation('<') {
            let (class, arguments) = self.class_use()?;
            return Ok(self.add(Expr::Instance(class, arguments), at));
        }
        let start = self.next;
        self.advance();
        let expr = match token {
            Token::Int(value) => Expr::Constant(Value::Int(value)),
            Token::Binary { value, width } => Expr::Constant(Value::bits(value, width.into())),
            Token::String(text) => Expr::Constant(self.adjacent_strings(text)),
            Token::Code(text) => Expr::Constant(Value::String(self.program.symbols[text].clone())),
            Token::Name(name) => self.name_use(name, at, mode),
            Token::Bang(name) => self.bang(name, at)?,
            Token::Punctuation('?') => Expr::Constant(Value::Unset),
            Token::Punctuation('{') => Expr::Bits(self.separated('}', Self::value)?.into()),
            Token::Punctuation('[') => self.list(at)?,
            Token::Punctuation('(') => self.dag()?,
            _ => {
                self.next = start;
                return Err(self.expected("a value"));
            }
        };
        Ok(self.add(expr, at))
    }

    fn adjacent_strings(&mut self, first: Symbol) -> Value {
        if !matches!(self.peek(), Token::String(_)) {
            return Value::String(self.program.symbols[first].clone());
        }
        let mut text = self.text(first).to_owned();
        while let Token::String(more) = self.peek() {
            text += self.text(more);
            self.advance();
        }
        Value::String(text.into())
    }

    fn name_use(&mut self, name: Symbol, at: Position, mode: Mode) -> Expr {
        if let Some(local) = self.scopes.local(name, &self.program) {
            return local;
        }
        if name == self.name && self.scopes.is_in_class {
            return Expr::OwnName;
        }
        let global = self.scopes.global(name).map_or(Expr::Record(name), Expr::Variable);
        if mode == Mode::Name {
            return Expr::Word { spelling: name, meaning: self.add(global, at) };
        }
        if matches!(global, Expr::Record(_)) {
            self.program.record_names.entry(name).or_insert(at);
        }
        global
    }

    fn list(&mut self, at: Position) -> Result<Expr> {
        let list = Expr::List(self.separated(']', Self::value)?.into());
        if !self.is_at('<') {
            return Ok(list);
        }
        let element = self.type_in_brackets()?;
        Ok(Expr::Convert(self.add(list, at), self.type_id(Type::List(element))))
    }

    fn dag(&mut self) -> Result<Expr> {
        let mut parts = vec![self.dag_part()?];
        parts.append(&mut self.separated(')', Self::dag_part)?);
        Ok(Expr::Dag(parts.into()))
    }

    fn dag_part(&mut self) -> Result<(ExprId, Option<Symbol>)> {
        let value = if matches!(self.peek(), Token::Label(_)) {
            self.add(Expr::Constant(Value::Unset), self.position())
        } else {
            let value = self.value()?;
            if !self.eat(':') {
                return Ok((value, None));
            }
            value
        };
        let Token::Label(name) = self.peek() else {
            return Err(self.expected("a name that begins with '$'"));
        };
        self.advance();
        Ok((value, Some(name)))
    }
}
