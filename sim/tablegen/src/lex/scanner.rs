//! The tokens of one file.

use super::Token;
use crate::error::{Result, fault};
use crate::source::Position;
use crate::symbol::Symbols;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Directive {
    Define,
    IfDefined,
    IfUndefined,
    Else,
    EndIf,
}

pub(super) struct Scanner<'a> {
    text: &'a str,
    start: Position,
    offset: usize,
    /// Only blanks and comments precede on this line.
    starts_line: bool,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn leading(text: &str, accepts: impl Fn(u8) -> bool) -> &str {
    &text[..text.bytes().position(|byte| !accepts(byte)).unwrap_or(text.len())]
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, start: Position) -> Self {
        Self { text, start, offset: 0, starts_line: true }
    }

    pub fn position(&self) -> Position {
        Position(self.start.0 + self.offset as u32)
    }

    pub fn is_at_end(&self) -> bool {
        self.offset == self.text.len()
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn take(&mut self, accepts: impl Fn(u8) -> bool) -> &'a str {
        let taken = leading(self.rest(), accepts);
        self.offset += taken.len();
        taken
    }

    pub fn skip_line(&mut self) {
        self.offset += self.rest().find('\n').unwrap_or(self.rest().len());
    }

    pub fn skip_blanks(&mut self) -> Result<()> {
        loop {
            match self.text.as_bytes()[self.offset..] {
                [b'\n' | b'\r', ..] => {
                    self.offset += 1;
                    self.starts_line = true;
                }
                [b' ' | b'\t', ..] => self.offset += 1,
                [b'/', b'/', ..] => self.skip_line(),
                [b'/', b'*', ..] => self.skip_nested_comment()?,
                _ => return Ok(()),
            }
        }
    }

    fn skip_nested_comment(&mut self) -> Result<()> {
        let opening = self.position();
        let mut depth = 0;
        loop {
            let (length, change) = match self.text.as_bytes()[self.offset..] {
                [] => return Err(fault(opening, "this comment is not closed")),
                [b'/', b'*', ..] => (2, 1),
                [b'*', b'/', ..] => (2, -1),
                _ => (1, 0),
            };
            self.offset += length;
            depth += change;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Takes a preprocessor directive, if one is next. Any other `#` is the paste operator.
    pub fn directive(&mut self) -> Option<Directive> {
        let word = leading(self.rest().strip_prefix('#')?, is_word_byte);
        let directive = match word {
            _ if !self.starts_line => return None,
            "define" => Directive::Define,
            "ifdef" => Directive::IfDefined,
            "ifndef" => Directive::IfUndefined,
            "else" => Directive::Else,
            "endif" => Directive::EndIf,
            _ => return None,
        };
        self.offset += 1 + word.len();
        Some(directive)
    }

    pub fn macro_name(&mut self) -> Result<&'a str> {
        self.take(|byte| byte == b' ' || byte == b'\t');
        match self.take(is_word_byte) {
            "" => Err(fault(self.position(), "expected the name of a macro")),
            name => Ok(name),
        }
    }

    pub fn token(&mut self, symbols: &mut Symbols) -> Result<Token> {
        self.starts_line = false;
        let at = self.position();
        match self.text.as_bytes()[self.offset..] {
            [] => Ok(Token::End),
            [b'"', ..] => Ok(Token::String(symbols.intern(&self.string()?))),
            [b'[', b'{', ..] => {
                let (code, _) = self.rest()[2..]
                    .split_once("}]")
                    .ok_or_else(|| fault(at, "this code block is not closed"))?;
                self.offset += code.len() + 4;
                Ok(Token::Code(symbols.intern(code)))
            }
            [b'.', b'.', b'.', ..] => {
                self.offset += 3;
                Ok(Token::Ellipsis)
            }
            [sigil @ (b'$' | b'!'), next, ..] if is_word_byte(next) => {
                self.offset += 1;
                let name = symbols.intern(self.take(is_word_byte));
                Ok(if sigil == b'$' { Token::Label(name) } else { Token::Bang(name) })
            }
            [b'-' | b'+', b'0'..=b'9', ..] => self.decimal(1),
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                Ok(Token::Int(self.digits(16)?.0 as i64))
            }
            [b'0', b'b', b'0' | b'1', ..] => match self.digits(2)? {
                (value, width @ ..=64) => Ok(Token::Binary { value, width: width as u8 }),
                _ => Err(fault(at, "this number has more than 64 bits")),
            },
            [first, ..] if is_word_byte(first) => {
                // A name may begin with digits.
                let word = leading(self.rest(), is_word_byte);
                if word.bytes().all(|byte| byte.is_ascii_digit()) {
                    return self.decimal(0);
                }
                self.offset += word.len();
                Ok(Token::reserved(word).unwrap_or_else(|| Token::Name(symbols.intern(word))))
            }
            [mark, ..] if b"-+[]{}()<>:;,.=?#".contains(&mark) => {
                self.offset += 1;
                Ok(Token::Punctuation(mark.into()))
            }
            _ => {
                let found = self.rest().chars().next().unwrap_or_default();
                Err(fault(at, format!("unexpected character {found:?}")))
            }
        }
    }

    fn decimal(&mut self, sign_length: usize) -> Result<Token> {
        let (at, rest) = (self.position(), self.rest());
        self.offset += sign_length;
        let literal = &rest[..sign_length + self.take(|byte| byte.is_ascii_digit()).len()];
        let value = literal.parse().or_else(|_| literal.parse::<u64>().map(|value| value as i64));
        value.map(Token::Int).map_err(|_| fault(at, "this number has more than 64 bits"))
    }

    /// The value of a number with a two-letter prefix, and how many digits it has.
    fn digits(&mut self, radix: u32) -> Result<(u64, usize)> {
        let at = self.position();
        self.offset += 2;
        let digits = self.take(|byte| char::from(byte).is_digit(radix));
        let value = u64::from_str_radix(digits, radix);
        Ok((value.map_err(|_| fault(at, "this number has more than 64 bits"))?, digits.len()))
    }

    fn string(&mut self) -> Result<String> {
        let opening = self.position();
        self.offset += 1;
        let mut text = String::new();
        loop {
            text += self.take(|byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            text.push(match self.text.as_bytes()[self.offset..] {
                [b'"', ..] => break,
                [b'\\', b'n', ..] => '\n',
                [b'\\', b't', ..] => '\t',
                [b'\\', quoted @ (b'\\' | b'\'' | b'"'), ..] => quoted.into(),
                [b'\\', ..] => {
                    let message = r#"unknown escape; a string may hold \\, \', \", \t and \n"#;
                    return Err(fault(self.position(), message));
                }
                _ => return Err(fault(opening, "this string is not closed on its line")),
            });
            self.offset += 2;
        }
        self.offset += 1;
        Ok(text)
    }
}
