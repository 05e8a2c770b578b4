//! A model or a source tree as it was at a git revision.

use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::files;

/// A temporary copy of the files that a model can come from.
pub(super) struct Checkout {
    folder: TempDir,
    revision: String,
    /// The copy of the path that was asked for.
    pub path: PathBuf,
}

impl Checkout {
    /// The work tree is left alone.
    pub fn of(path: &Path, revision: &str) -> Result<Self> {
        let (inside, file) = match path.is_dir() {
            true => (path, Path::new("")),
            false => (files::folder_of(path), path.file_name().unwrap_or_default().as_ref()),
        };
        let git = |arguments: &[&str], input: String| {
            let command = duct::cmd("git", arguments).dir(inside).stdin_bytes(input);
            let output = command.stdout_capture().stderr_capture().unchecked().run();
            let output =
                output.map_err(|error| Error::other(format!("cannot run git: {error}")))?;
            if !output.status.success() {
                let cause = String::from_utf8_lossy(&output.stderr);
                return Err(Error::other(format!(
                    "{}@{revision}: {}",
                    path.display(),
                    cause.trim()
                )));
            }
            Ok(output.stdout)
        };
        let text = |arguments| {
            git(arguments, String::new()).map(|out| String::from_utf8_lossy(&out).into_owned())
        };
        let wanted =
            Path::new(text(&["rev-parse", "--show-prefix"])?.trim_end_matches('\n')).join(file);
        let list_all = ["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", revision];
        let listing = text(&list_all)?;

        // An entry is `mode type object<TAB>path`.
        let entries = listing.split('\0').filter_map(|entry| {
            let (fields, name) = entry.split_once('\t')?;
            Some((fields.split_once(" blob ")?.1, Path::new(name)))
        });
        let (objects, names): (Vec<_>, Vec<_>) = entries
            .filter(|(_, name)| *name == wanted || files::has_extension(name, &["td"]))
            .filter(|(_, name)| name.components().all(|part| matches!(part, Component::Normal(_))))
            .unzip();
        if !names.iter().any(|name| name.starts_with(&wanted)) {
            return Err(Error::other(format!("{} holds no model at {revision}", path.display())));
        }

        let folder = TempDir::new().map_err(Error::other)?;
        let contents = git(&["cat-file", "--batch=%(objectsize)"], objects.join("\n") + "\n")?;
        let mut rest = &contents[..];
        for name in names {
            let content = next_object(&mut rest);
            let content = content.ok_or_else(|| {
                Error::other(format!("git lacks {} at {revision}", name.display()))
            })?;
            let copy = folder.path().join(name);
            let written = std::fs::create_dir_all(files::folder_of(&copy))
                .and_then(|()| std::fs::write(&copy, content));
            written.map_err(Error::at(&copy))?;
        }
        Ok(Self { path: folder.path().join(wanted), folder, revision: revision.into() })
    }

    /// Rewrites the paths of copies in a message as `REVISION:path`.
    pub fn name_in_git(&self, text: &str) -> String {
        text.replace(
            &self.folder.path().join("").display().to_string(),
            &format!("{}:", self.revision),
        )
    }
}

/// Whether the repository that holds `path` has such a revision.
pub(super) fn is_revision(path: &Path, name: &str) -> bool {
    let inside = if path.is_dir() { path } else { files::folder_of(path) };
    let verify = duct::cmd!("git", "rev-parse", "--verify", "--end-of-options", name);
    verify.dir(inside).stdin_null().stdout_null().stderr_null().run().is_ok()
}

/// An object is its size on a line, then its bytes and a line break.
fn next_object<'a>(stream: &mut &'a [u8]) -> Option<&'a [u8]> {
    let header = stream.split_off(..=stream.iter().position(|&byte| byte == b'\n')?)?;
    let size: usize = str::from_utf8(header).ok()?.trim().parse().ok()?;
    stream.split_off(..=size).map(|object| &object[..size])
}
