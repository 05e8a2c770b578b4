use std::fmt::Display;

/// Why a model cannot be loaded or built. It displays as a whole message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    message: String,
}

impl ModelError {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { message: message.to_string() }
    }
}

impl From<mcasim_tablegen::Error> for ModelError {
    fn from(error: mcasim_tablegen::Error) -> Self {
        // Whoever prints a model's error puts the label before it.
        Self::new(error.to_string().trim_start_matches("error: "))
    }
}
