//! Messages about the input, each with its place.

use std::fmt::{self, Display, Formatter};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// A place in an input file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The whole line; empty if it is too long to show.
    pub source: String,
}

/// A message. It displays with its source line and a caret, and no final line break.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub location: Option<Location>,
    pub notes: Vec<Diagnostic>,
}

impl Diagnostic {
    pub(crate) fn new(
        severity: Severity,
        message: impl Into<String>,
        location: Option<Location>,
    ) -> Self {
        Self { severity, message: message.into(), location, notes: Vec::new() }
    }

    fn level(&self) -> Level<'static> {
        match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        }
    }

    fn group(&self) -> Group<'_> {
        let title = self.level().primary_title(&self.message);
        Group::with_title(title).elements(self.location.iter().map(|location| {
            let source = &location.source;
            if source.is_empty() {
                let origin = Origin::path(&location.file).line(location.line);
                return Element::from(origin.char_column(location.column));
            }
            let caret = source.char_indices().nth(location.column.saturating_sub(1));
            let span = caret.map_or(source.len()..source.len(), |(start, character)| {
                start..start + character.len_utf8()
            });
            Snippet::source(source)
                .path(&location.file)
                .line_start(location.line)
                .annotation(AnnotationKind::Primary.span(span))
                .into()
        }))
    }
}

impl Display for Diagnostic {
    fn fmt(&self, output: &mut Formatter) -> fmt::Result {
        let groups: Vec<_> = [self].into_iter().chain(&self.notes).map(Self::group).collect();
        output.write_str(&Renderer::plain().render(&groups))
    }
}

/// Why an input could not be assembled. It displays as all its messages, with no final line break.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Errors {
    /// In the order of the input. At least one is an error.
    pub diagnostics: Vec<Diagnostic>,
}

impl Display for Errors {
    fn fmt(&self, output: &mut Formatter) -> fmt::Result {
        let messages: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        output.write_str(&messages.join("\n"))
    }
}

impl std::error::Error for Errors {}
