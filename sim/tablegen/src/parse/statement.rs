use super::Parser;
use super::value::Mode;
use crate::error::{Fault, Result, fault};
use crate::lex::{Keyword, Token};
use crate::source::Position;
use crate::symbol::Symbol;
use crate::syntax::{Arguments, Block, Check, Expr, ExprId, Multiclass, Statement, Type, Variable};

impl Parser {
    /// Reads a statement, and adds what it does when run to `statements`.
    pub(super) fn statement(&mut self, statements: &mut Vec<Statement>) -> Result<()> {
        let at = self.position();
        let expected = "a statement, such as def, defm, class or let";
        let Token::Keyword(keyword) = self.peek() else {
            return if self.eat(';') { Ok(()) } else { Err(self.expected(expected)) };
        };
        let is_declaration = matches!(
            keyword,
            Keyword::Class | Keyword::Multiclass | Keyword::Defset | Keyword::Deftype
        );
        if is_declaration && self.repeaters > 0 {
            return Err(fault(at, "this is not allowed inside if, foreach or multiclass"));
        }
        self.advance();
        let statement = match keyword {
            Keyword::Class => return self.class(),
            Keyword::Multiclass => return self.multiclass(),
            Keyword::Deftype => return self.deftype(),
            Keyword::Let => return self.let_statement(statements),
            Keyword::Def => Statement::Def { name: self.record_name()?, body: self.def_body(at)? },
            Keyword::Defm => self.defm(at)?,
            Keyword::Defset => self.defset(at)?,
            Keyword::Defvar => {
                let (variable, value) = self.defvar()?;
                Statement::Defvar(variable, value)
            }
            Keyword::Foreach => self.repeating(Self::foreach)?,
            Keyword::If => self.repeating(Self::if_statement)?,
            Keyword::Assert | Keyword::Dump => Statement::Check(self.check(keyword)?),
            _ => return Err(fault(at, format!("expected {expected}"))),
        };
        statements.push(statement);
        Ok(())
    }

    /// One statement, or any number of them in braces.
    fn group(&mut self, statements: &mut Vec<Statement>) -> Result<()> {
        self.nested(|parser| {
            let opening = parser.position();
            if !parser.eat('{') {
                return parser.statement(statements);
            }
            while !parser.eat('}') {
                if parser.peek() == Token::End {
                    return Err(fault(opening, "this '{' is not closed"));
                }
                parser.statement(statements)?;
            }
            Ok(())
        })
    }

    fn scoped_group(&mut self) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        self.scopes.open();
        self.group(&mut statements)?;
        self.scopes.close();
        Ok(statements)
    }

    fn repeating<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.repeaters += 1;
        let parsed = parse(self);
        self.repeaters -= 1;
        parsed
    }

    pub(super) fn declare(&mut self, (name, at): (Symbol, Position)) -> Result<Variable> {
        self.scopes.declare(name, false).ok_or_else(|| self.defined_twice(name, at))
    }

    pub(super) fn defined_twice(&self, name: Symbol, at: Position) -> Box<Fault> {
        fault(at, format!("{} is already defined", self.text(name)))
    }

    pub(super) fn defvar(&mut self) -> Result<(Variable, ExprId)> {
        let (name, at) = self.identifier("the name of a variable")?;
        self.expect('=')?;
        self.scopes.mentioned_name = false;
        let value = self.value()?;
        self.expect(';')?;
        let variable = self.scopes.declare(name, self.scopes.mentioned_name);
        Ok((variable.ok_or_else(|| self.defined_twice(name, at))?, value))
    }

    pub(super) fn check(&mut self, keyword: Keyword) -> Result<Check> {
        let first = self.value()?;
        let check = if keyword == Keyword::Dump {
            Check::Dump(first)
        } else {
            self.expect(',')?;
            Check::Assert { condition: first, message: self.value()? }
        };
        self.expect(';')?;
        Ok(check)
    }

    fn deftype(&mut self) -> Result<()> {
        let (name, at) = self.identifier("the name of a type")?;
        self.expect('=')?;
        let aliased = self.parse_type()?;
        if self.type_aliases.insert(name, aliased).is_some() {
            return Err(self.defined_twice(name, at));
        }
        self.expect(';')
    }

    fn defset(&mut self, at: Position) -> Result<Statement> {
        let of_type = self.parse_type()?;
        if !matches!(self.program[of_type], Type::List(_)) {
            return Err(fault(at, "a defset must have a list type"));
        }
        let (name, name_at) = self.identifier("the name of the set")?;
        self.expect('=')?;
        let mut statements = Vec::new();
        self.group(&mut statements)?;
        let variable =
            self.scopes.declare_global(name).ok_or_else(|| self.defined_twice(name, name_at))?;
        Ok(Statement::Defset { at, variable, of_type, statements })
    }

    fn let_statement(&mut self, statements: &mut Vec<Statement>) -> Result<()> {
        let outer = self.lets.len();
        loop {
            let assignment = self.assignment()?;
            self.lets.push(assignment);
            if !self.eat(',') {
                break;
            }
        }
        self.expect_keyword(Keyword::In, "',' or 'in'")?;
        statements.append(&mut self.scoped_group()?);
        self.lets.truncate(outer);
        Ok(())
    }

    fn foreach(&mut self) -> Result<Statement> {
        let item = self.identifier("the name of the loop's variable")?;
        self.expect('=')?;
        let at = self.position();
        let ranges =
            if self.eat('{') { self.separated('}', Self::range)? } else { vec![self.range()?] };
        let list = self.add(Expr::Ranges(ranges.into()), at);
        self.expect_keyword(Keyword::In, "'in'")?;
        self.scopes.open_frame();
        self.declare(item)?;
        let statements = self.scoped_group()?;
        Ok(Statement::Foreach {
            list,
            block: Block { statements, slots: self.scopes.close_frame() },
        })
    }

    fn if_statement(&mut self) -> Result<Statement> {
        let condition = self.value()?;
        self.expect_keyword(Keyword::Then, "'then'")?;
        let then = self.scoped_group()?;
        let has_else = self.eat_token(Token::Keyword(Keyword::Else));
        let otherwise = if has_else { self.scoped_group()? } else { Vec::new() };
        Ok(Statement::If { condition, then, otherwise })
    }

    fn multiclass(&mut self) -> Result<()> {
        let (name, at) = self.identifier("the name of the multiclass")?;
        self.scopes.open_frame();
        let prefix = self.scopes.declare(self.name, true).expect("the scope is new");
        let parameters = self.parameters()?;
        self.scopes.multiclass_name = Some(prefix);
        let mut statements = Vec::new();
        if self.eat(':') {
            let mut uses = vec![self.multiclass_use()?];
            while self.eat(',') {
                uses.push(self.multiclass_use()?);
            }
            let name = self.add(Expr::Variable(prefix), at);
            statements.push(Statement::Defm { at, name, uses, addition: None });
        }
        if self.is_at('{') {
            statements.append(&mut self.repeating(Self::scoped_group)?);
        } else {
            self.expect(';')?;
        }
        self.scopes.multiclass_name = None;
        let block = Block { statements, slots: self.scopes.close_frame() };
        if self.multiclasses.insert(name, self.program.multiclasses.len()).is_some() {
            return Err(self.defined_twice(name, at));
        }
        self.program.multiclasses.push(Multiclass { parameters, name_slot: prefix.slot, block });
        Ok(())
    }

    fn multiclass_use(&mut self) -> Result<(usize, Arguments)> {
        let (name, at) = self.identifier("the name of a multiclass")?;
        let Some(&index) = self.multiclasses.get(&name) else {
            return Err(fault(at, format!("there is no multiclass {}", self.text(name))));
        };
        let parameters = self.program.multiclasses[index].parameters.clone();
        Ok((index, self.arguments(name, at, &parameters)?))
    }

    fn defm(&mut self, at: Position) -> Result<Statement> {
        let name = match self.record_name()? {
            Some(name) => name,
            None => {
                let fresh = self.add(Expr::FreshName, at);
                self.prefixed(fresh)
            }
        };
        self.expect(':')?;
        let mut uses = vec![self.multiclass_use()?];
        let mut has_classes = false;
        while !has_classes && self.eat(',') {
            match self.peek() {
                Token::Name(name) if self.program.classes.contains_key(&name) => has_classes = true,
                _ => uses.push(self.multiclass_use()?),
            }
        }
        let adds = has_classes || !self.lets.is_empty();
        let addition = adds.then(|| self.defm_addition(at, has_classes)).transpose()?;
        self.expect(';')?;
        Ok(Statement::Defm { at, name, uses, addition })
    }

    fn record_name(&mut self) -> Result<Option<ExprId>> {
        if self.is_at_body() {
            return Ok(None);
        }
        self.scopes.mentioned_name = false;
        let name = self.value_in(Mode::Name)?;
        Ok(Some(if self.scopes.mentioned_name { name } else { self.prefixed(name) }))
    }

    /// In a multiclass, a name that does not say where `NAME` goes begins with it.
    fn prefixed(&mut self, name: ExprId) -> ExprId {
        let Some(prefix) = self.scopes.multiclass_name else { return name };
        let at = self.program.position(name);
        let prefix = self.add(Expr::Variable(prefix), at);
        self.add(Expr::Paste([prefix, name].into()), at)
    }
}
