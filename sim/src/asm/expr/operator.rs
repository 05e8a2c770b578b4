use crate::target::ObjectFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOperator {
    Plus,
    Minus,
    Complement,
    Not,
}

impl UnaryOperator {
    pub(super) fn from_sign(sign: u8) -> Option<Self> {
        let all = [Self::Minus, Self::Plus, Self::Complement, Self::Not];
        all.into_iter().find(|operator| operator.sign() == char::from(sign))
    }

    pub(super) fn sign(self) -> char {
        match self {
            Self::Plus => '+',
            Self::Minus => '-',
            Self::Complement => '~',
            Self::Not => '!',
        }
    }

    pub fn apply(self, value: i64) -> i64 {
        match self {
            Self::Plus => value,
            Self::Minus => value.wrapping_neg(),
            Self::Complement => !value,
            Self::Not => (value == 0).into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    /// What `>>` means in COFF.
    ShiftRightSigned,
    And,
    Or,
    OrNot,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Both,
    Either,
}

use BinaryOperator::*;

impl BinaryOperator {
    /// The operator that `text` starts with. Its length is that of its sign.
    pub(super) fn starting(text: &str, format: ObjectFormat) -> Option<Self> {
        Some(match text.as_bytes() {
            [b'+', ..] => Add,
            [b'-', ..] => Subtract,
            [b'*', ..] => Multiply,
            [b'/', ..] => Divide,
            [b'%', ..] => Remainder,
            [b'<', b'<', ..] => ShiftLeft,
            [b'>', b'>', ..] if format == ObjectFormat::Coff => ShiftRightSigned,
            [b'>', b'>', ..] => ShiftRight,
            [b'&', b'&', ..] => Both,
            [b'|', b'|', ..] => Either,
            [b'=', b'=', ..] => Equal,
            [b'!', b'=', ..] | [b'<', b'>', ..] => NotEqual,
            [b'<', b'=', ..] => LessOrEqual,
            [b'>', b'=', ..] => GreaterOrEqual,
            [b'<', ..] => Less,
            [b'>', ..] => Greater,
            [b'&', ..] => And,
            [b'|', ..] => Or,
            [b'^', ..] => Xor,
            [b'!', _, ..] if format != ObjectFormat::MachO => OrNot,
            _ => return None,
        })
    }

    pub(super) fn sign(self) -> &'static str {
        match self {
            Add => "+",
            Subtract => "-",
            Multiply => "*",
            Divide => "/",
            Remainder => "%",
            ShiftLeft => "<<",
            ShiftRight | ShiftRightSigned => ">>",
            And => "&",
            Or => "|",
            OrNot => "!",
            Xor => "^",
            Equal => "==",
            NotEqual => "!=",
            Less => "<",
            LessOrEqual => "<=",
            Greater => ">",
            GreaterOrEqual => ">=",
            Both => "&&",
            Either => "||",
        }
    }

    /// Higher binds tighter. Apple's assembler and GNU's disagree, and neither follows C.
    pub(super) fn precedence(self, format: ObjectFormat) -> u8 {
        let (gnu, apple) = match self {
            Either => (1, 1),
            Both => (2, 1),
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => (3, 3),
            Add | Subtract => (4, 5),
            And | Or | OrNot | Xor => (5, 2),
            ShiftLeft | ShiftRight | ShiftRightSigned => (6, 4),
            Multiply | Divide | Remainder => (6, 6),
        };
        if format == ObjectFormat::MachO { apple } else { gnu }
    }

    /// `None` for a division by zero. A true comparison is -1.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Divide | Remainder if right == 0 => return None,
            Add => left.wrapping_add(right),
            Subtract => left.wrapping_sub(right),
            Multiply => left.wrapping_mul(right),
            Divide => left.wrapping_div(right),
            Remainder => left.wrapping_rem(right),
            ShiftLeft => left.wrapping_shl(right as u32),
            ShiftRight => (left as u64).wrapping_shr(right as u32) as i64,
            ShiftRightSigned => left.wrapping_shr(right as u32),
            And => left & right,
            Or => left | right,
            OrNot => left | !right,
            Xor => left ^ right,
            Equal => -i64::from(left == right),
            NotEqual => -i64::from(left != right),
            Less => -i64::from(left < right),
            LessOrEqual => -i64::from(left <= right),
            Greater => -i64::from(left > right),
            GreaterOrEqual => -i64::from(left >= right),
            Both => (left != 0 && right != 0).into(),
            Either => (left != 0 || right != 0).into(),
        })
    }
}
