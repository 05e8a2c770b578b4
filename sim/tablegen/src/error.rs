use std::fmt::{self, Display, Formatter};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Location, Position, Sources};

/// What is wrong with the input. It displays with file, line and caret, and no final line break.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The error itself, then its notes.
    remarks: Vec<(String, Option<Location>)>,
}

impl Error {
    pub fn new(message: impl Into<String>, location: Option<Location>) -> Self {
        Self { remarks: vec![(message.into(), location)] }
    }

    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>, location: Option<Location>) -> Self {
        self.remarks.push((note.into(), location));
        self
    }

    pub fn message(&self) -> &str {
        &self.remarks[0].0
    }

    pub fn location(&self) -> Option<&Location> {
        self.remarks[0].1.as_ref()
    }
}

impl Display for Error {
    fn fmt(&self, output: &mut Formatter) -> fmt::Result {
        let groups = self.remarks.iter().enumerate().map(|(index, (message, location))| {
            let level = if index == 0 { Level::ERROR } else { Level::NOTE };
            Group::with_title(level.primary_title(message)).elements(location.iter().map(|at| {
                let caret = at.source.char_indices().nth(at.column - 1);
                let end = at.source.len();
                let span = caret.map_or(end..end, |(start, found)| start..start + found.len_utf8());
                Snippet::source(&at.source)
                    .path(at.file.to_string_lossy())
                    .line_start(at.line)
                    .annotation(AnnotationKind::Primary.span(span))
            }))
        });
        output.write_str(&Renderer::plain().render(&groups.collect::<Vec<_>>()))
    }
}

impl std::error::Error for Error {}

/// An error whose places are not yet looked up.
#[derive(Debug)]
pub(crate) struct Fault {
    at: Position,
    message: String,
    note: Option<(Position, String)>,
}

pub(crate) type Result<T> = std::result::Result<T, Box<Fault>>;

pub(crate) fn fault(at: Position, message: impl Into<String>) -> Box<Fault> {
    Box::new(Fault { at, message: message.into(), note: None })
}

impl Fault {
    /// Only the first note is kept: it is the nearest to the cause.
    pub fn with_note(
        mut self: Box<Self>,
        at: Position,
        note: impl FnOnce() -> String,
    ) -> Box<Self> {
        self.note.get_or_insert_with(|| (at, note()));
        self
    }

    pub fn locate(self, sources: &Sources) -> Error {
        let error = Error::new(self.message, Some(sources.locate(self.at)));
        match self.note {
            Some((at, note)) => error.with_note(note, Some(sources.locate(at))),
            None => error,
        }
    }
}
