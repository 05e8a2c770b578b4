use crate::symbol::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    Name(Symbol),
    Keyword(Keyword),
    Int(i64),
    /// A literal such as `0b010`, which has as many bits as digits.
    Binary {
        value: u64,
        width: u8,
    },
    String(Symbol),
    /// `[{ ... }]`
    Code(Symbol),
    /// `$name`
    Label(Symbol),
    /// `!name`
    Bang(Symbol),
    Punctuation(char),
    Ellipsis,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Assert,
    Bit,
    Bits,
    Class,
    Dag,
    Def,
    Defm,
    Defset,
    Deftype,
    Defvar,
    Dump,
    Else,
    Field,
    Foreach,
    If,
    In,
    Include,
    Int,
    Let,
    List,
    Multiclass,
    String,
    Then,
}

impl Token {
    pub fn reserved(word: &str) -> Option<Self> {
        Some(Self::Keyword(match word {
            "true" => return Some(Self::Int(1)),
            "false" => return Some(Self::Int(0)),
            "assert" => Keyword::Assert,
            "bit" => Keyword::Bit,
            "bits" => Keyword::Bits,
            "class" => Keyword::Class,
            "dag" => Keyword::Dag,
            "def" => Keyword::Def,
            "defm" => Keyword::Defm,
            "defset" => Keyword::Defset,
            "deftype" => Keyword::Deftype,
            "defvar" => Keyword::Defvar,
            "dump" => Keyword::Dump,
            "else" => Keyword::Else,
            "field" => Keyword::Field,
            "foreach" => Keyword::Foreach,
            "if" => Keyword::If,
            "in" => Keyword::In,
            "include" => Keyword::Include,
            "int" => Keyword::Int,
            "let" => Keyword::Let,
            "list" => Keyword::List,
            "multiclass" => Keyword::Multiclass,
            "string" | "code" => Keyword::String,
            "then" => Keyword::Then,
            _ => return None,
        }))
    }
}
