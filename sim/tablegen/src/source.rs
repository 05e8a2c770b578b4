//! The text that was read, and places in it.

use std::cell::OnceCell;
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// An offset into all files, laid end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position(pub u32);

/// A place in a file. It displays as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Location {
    pub file: PathBuf,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The whole line.
    pub source: String,
}

impl Display for Location {
    fn fmt(&self, output: &mut Formatter) -> fmt::Result {
        write!(output, "{}:{}", self.file.display(), self.line)
    }
}

struct File {
    path: PathBuf,
    text: Rc<str>,
    start: usize,
    line_starts: OnceCell<Vec<usize>>,
}

#[derive(Default)]
pub(crate) struct Sources {
    files: Vec<File>,
}

impl Sources {
    fn len(&self) -> usize {
        // The end of a file is a position too.
        self.files.last().map_or(0, |file| file.start + file.text.len() + 1)
    }

    /// Keeps a file without its byte-order mark and carriage returns; gives that text and its start.
    pub fn add(&mut self, path: PathBuf, text: &str) -> (Rc<str>, Position) {
        let text: Rc<str> = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into();
        let start = self.len();
        self.files.push(File { path, text: text.clone(), start, line_starts: OnceCell::new() });
        (text, Position(start as u32))
    }

    /// Where the first file of that path begins.
    pub fn start_of_first(&self, path: &Path) -> Position {
        let file = self.files.iter().find(|file| file.path == path);
        Position(file.map_or(0, |file| file.start as u32))
    }

    pub fn locate(&self, position: Position) -> Location {
        let position = position.0 as usize;
        let file = &self.files[self.files.partition_point(|file| file.start <= position) - 1];
        let offset = position - file.start;
        let line_starts = file.line_starts.get_or_init(|| {
            [0].into_iter().chain(file.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let line = line_starts.partition_point(|&start| start <= offset);
        let start = line_starts[line - 1];
        Location {
            file: file.path.clone(),
            line,
            column: file.text[start..offset].chars().count() + 1,
            source: file.text[start..].lines().next().unwrap_or_default().to_owned(),
        }
    }
}
