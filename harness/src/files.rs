//! Reading, writing and finding files.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Result};

/// Reads text as editors save it: lines end in `\n` afterwards, and a byte-order mark is gone.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let text = File::open(path).and_then(mcasim::asm::read).map_err(Error::at(path))?;
    if text.contains('\0') {
        return Err(Error::at(path)(io::Error::other("this is not UTF-8 text")));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Writes all of the file or none of it, and makes its folder.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    let folder = folder_of(path);
    fs::create_dir_all(folder).map_err(Error::at(folder))?;
    mcasim::cli::write_atomically(path, text.as_bytes()).map_err(Error::at(path))
}

/// The file itself, or the files below a folder that have one of the extensions, in name order.
pub(crate) fn find(path: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    if !fs::metadata(path).map_err(Error::at(path))?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_hidden = |entry: &walkdir::DirEntry| {
        entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name();
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry.map_err(Error::other)?;
        if entry.file_type().is_file() && has_extension(entry.path(), extensions) {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path with `/` between its parts on every system.
pub(crate) fn portable(path: &Path) -> String {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    parts.collect::<PathBuf>().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Any text as one short part of a file name.
pub(crate) fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_+.".contains(c));
    let slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let slug = slug.trim_start_matches(['.', '-']);
    if slug.is_empty() { "_".into() } else { slug[..slug.floor_char_boundary(100)].into() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_slug_stays_in_its_folder() {
        assert_eq!(super::slug("../../a b/<c>"), "a-b-c");
        assert_eq!(super::slug("/"), "_");
    }
}
