//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// These may lead to a file that the caller holds open.
const STREAMS: [&str; 3] = ["/dev/stdout", "/dev/stderr", "/dev/fd"];

/// Replaces the file at `path`, or leaves it as it was.
///
/// # Errors
/// If the file cannot be written.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = OutputFile::create(path)?;
    file.writer().write_all(contents.as_ref())?;
    file.commit()
}

pub(super) enum OutputFile {
    Staged {
        temporary: NamedTempFile,
        destination: PathBuf,
    },
    /// A device or a pipe, which must not be replaced.
    Direct(File),
}

impl OutputFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let is_stream = STREAMS.iter().any(|stream| path.starts_with(stream));
        if is_stream || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return File::create(path).map(Self::Direct);
        }
        // A link stays a link, and its target is replaced.
        let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = destination.parent().unwrap_or(&destination);
        // Unlike a usual temporary file, it gets the permissions of any new file.
        let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(metadata) = existing {
            temporary.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Self::Staged { temporary, destination })
    }

    pub fn writer(&mut self) -> &mut File {
        match self {
            Self::Staged { temporary, .. } => temporary.as_file_mut(),
            Self::Direct(file) => file,
        }
    }

    pub fn commit(self) -> io::Result<()> {
        if let Self::Staged { temporary, destination } = self {
            temporary.persist(destination)?;
        }
        Ok(())
    }
}
