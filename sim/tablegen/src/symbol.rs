use std::cmp::Ordering;
use std::ops::Index;
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// A name or a string of the source, as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Symbol(u32);

#[derive(Default)]
pub(crate) struct Symbols {
    texts: Vec<Rc<str>>,
    numbers: FxHashMap<Rc<str>, Symbol>,
}

impl Symbols {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let symbol = Symbol(self.texts.len() as u32);
            let text: Rc<str> = text.into();
            self.texts.push(text.clone());
            self.numbers.insert(text, symbol);
            symbol
        })
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.numbers.get(text).copied()
    }
}

impl Index<Symbol> for Symbols {
    type Output = Rc<str>;

    fn index(&self, symbol: Symbol) -> &Rc<str> {
        &self.texts[symbol.0 as usize]
    }
}

/// The order in which TableGen lists records: by name, with `R2` before `R10`.
pub fn compare_names(left: &str, right: &str) -> Ordering {
    /// Among digits, the length of the number decides first.
    fn key(name: &str) -> impl Iterator<Item = (u8, usize, u8)> {
        let runs =
            name.as_bytes().chunk_by(|one, next| one.is_ascii_digit() && next.is_ascii_digit());
        runs.flat_map(|run| {
            run.iter()
                .map(|&byte| (if byte.is_ascii_digit() { b'0' } else { byte }, run.len(), byte))
        })
    }
    key(left).cmp(key(right))
}
