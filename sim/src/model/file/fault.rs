use std::fmt::Display;

use crate::suggest::unknown;

/// What is wrong in a model file, with the keys and list positions that lead to it.
pub(super) struct Fault {
    pub path: Vec<String>,
    pub message: String,
}

impl Fault {
    pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        unknown(kind, name, known).into()
    }
}

impl<T: Into<String>> From<T> for Fault {
    fn from(message: T) -> Self {
        Self { path: Vec::new(), message: message.into() }
    }
}

pub(super) trait Within<T> {
    /// Says under which key or list position a fault lies.
    fn within(self, step: impl Display) -> Result<T, Fault>;
}

impl<T, E: Into<Fault>> Within<T> for Result<T, E> {
    fn within(self, step: impl Display) -> Result<T, Fault> {
        self.map_err(|fault| {
            let mut fault = fault.into();
            fault.path.insert(0, step.to_string());
            fault
        })
    }
}

/// Converts each item of the list under `key`.
pub(super) fn each<T, U>(
    key: &str,
    items: &[T],
    mut convert: impl FnMut(&T) -> Result<U, Fault>,
) -> Result<Vec<U>, Fault> {
    let converted = items.iter().enumerate().map(|(position, item)| convert(item).within(position));
    converted.collect::<Result<_, _>>().within(key)
}
