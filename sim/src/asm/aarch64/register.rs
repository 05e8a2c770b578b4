//! Register names.

/// The slot value of `xzr` and `wzr`.
pub const ZERO_REGISTER: i64 = 31;
/// The slot value of `sp` and `wsp`.
pub const STACK_POINTER: i64 = 32;

/// A register without its arrangement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterName {
    /// How a shape writes it, with `%` for the number.
    pub bank: &'static str,
    pub number: i64,
}

impl RegisterName {
    /// `name` must be in lower case.
    pub fn parse(name: &str) -> Option<Self> {
        let (letters, digits) =
            name.split_at(name.bytes().take_while(u8::is_ascii_lowercase).count());
        let (digits, slice) =
            digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count());
        let number = match *digits.as_bytes() {
            [] => return Self::special(name),
            [units] => units - b'0',
            [tens @ b'1'..=b'3', units] => (tens - b'0') * 10 + (units - b'0'),
            _ => return None,
        };
        let (bank, count) = match (letters, slice) {
            ("x", "") => ("x%", 32),
            ("w", "") => ("w%", 32),
            ("v", "") => ("v%", 32),
            ("q", "") => ("q%", 32),
            ("d", "") => ("d%", 32),
            ("s", "") => ("s%", 32),
            ("h", "") => ("h%", 32),
            ("b", "") => ("b%", 32),
            ("z", "") => ("z%", 32),
            ("p", "") => ("p%", 16),
            ("pn", "") => ("pn%", 16),
            ("c", "") => ("c%", 16),
            ("za", "") => ("za%", 16),
            ("za", "h") => ("za%h", 16),
            ("za", "v") => ("za%v", 16),
            _ => return Self::special(name),
        };
        (number < count).then_some(Self { bank, number: number.into() })
    }

    fn special(name: &str) -> Option<Self> {
        let (bank, number) = match name {
            "sp" => ("x%", STACK_POINTER),
            "wsp" => ("w%", STACK_POINTER),
            "xzr" => ("x%", ZERO_REGISTER),
            "wzr" => ("w%", ZERO_REGISTER),
            "ip0" => ("x%", 16),
            "ip1" => ("x%", 17),
            "fp" => ("x%", 29),
            "lr" => ("x%", 30),
            _ => return None,
        };
        Some(Self { bank, number })
    }

    pub fn is_general(self) -> bool {
        matches!(self.bank, "x%" | "w%")
    }
}
