//! Finds case files, and the golden of each case.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::case::{self, Case};
use crate::error::{Error, Result};
use crate::files;

const CASES: &str = "cases";
const GOLDEN: &str = "golden";
const MODEL_KEYS: [&str; 6] =
    ["extends:", "architecture:", "resources:", "classes:", "opcodes:", "retire_control_unit:"];

/// The case files below some paths.
#[derive(Debug, Default)]
pub struct Suite {
    pub files: Vec<CaseFile>,
    /// The folders of goldens that mirror the folders of cases that were named.
    golden_trees: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct CaseFile {
    /// The path below cases/, without its extension.
    pub name: String,
    path: PathBuf,
    /// Holds the goldens of this file and of no other.
    pub(crate) golden_folder: PathBuf,
}

/// A case with its place in a suite.
#[derive(Clone, Debug)]
pub struct Member {
    /// Such as `x86/retire/narrow-retire@btver2`.
    pub id: String,
    pub case: Case,
    pub golden: PathBuf,
}

impl Suite {
    /// Without any path, finds those in cases/. A folder that has a cases/ stands for that.
    pub fn find(paths: &[PathBuf]) -> Result<Self> {
        if paths.is_empty() {
            if !Path::new(CASES).is_dir() {
                return Err(Error::other("there is no cases/ here; `mcacheck init .` makes one"));
            }
            return Self::find(&[CASES.into()]);
        }
        let mut suite = Self::default();
        let mut seen = HashSet::new();
        for path in paths {
            let path = match path.join(CASES) {
                inner if inner.is_dir() && mirror(path).is_none() => inner,
                _ => path.clone(),
            };
            let found = files::find(&path, case::EXTENSIONS)?;
            let found = found.into_iter().filter(|file| *file == path || !is_model(file));
            let new = found.filter(|file| seen.insert(file.canonicalize().unwrap_or(file.clone())));
            suite.files.extend(new.map(CaseFile::new));
            if path.is_dir() {
                let tree = mirror(&path).map(|(golden, below)| golden.join(below));
                suite.golden_trees.push(tree.unwrap_or(path.join(GOLDEN)));
            }
        }
        if suite.files.is_empty() {
            let paths: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
            return Err(Error::other(format!("no case file (*.yaml) in {}", paths.join(", "))));
        }
        Ok(suite)
    }

    /// Just these files, which need not exist yet.
    pub(crate) fn of_files(paths: &[PathBuf]) -> Self {
        Self { files: paths.iter().cloned().map(CaseFile::new).collect(), ..Self::default() }
    }

    /// The cases of the files that can be read, and each of the other files with its error.
    pub fn load(&self) -> (Vec<Member>, Vec<(&CaseFile, Error)>) {
        let (mut members, mut broken) = (Vec::new(), Vec::new());
        let mut owners = HashMap::new();
        for file in &self.files {
            match file.load().and_then(|more| claim_goldens(&mut owners, more)) {
                Ok(more) => members.extend(more),
                Err(error) => broken.push((file, error)),
            }
        }
        (members, broken)
    }

    /// The goldens that belong to no case. Those of a file that cannot be read may still do so.
    pub fn orphans(
        &self,
        members: &[Member],
        broken: &[(&CaseFile, Error)],
    ) -> Result<Vec<PathBuf>> {
        let claimed: HashSet<_> =
            members.iter().map(|member| files::portable(&member.golden)).collect();
        let mut goldens = Vec::new();
        for tree in self.golden_trees.iter().filter(|tree| tree.is_dir()) {
            goldens.extend(files::find(tree, &["snap"])?);
        }
        let folders: HashSet<_> = self.files.iter().map(|file| &*file.golden_folder).collect();
        for &folder in folders.iter().filter(|folder| folder.is_dir()) {
            let found = files::find(folder, &["snap"])?;
            goldens.extend(found.into_iter().filter(|golden| golden.parent() == Some(folder)));
        }
        goldens.retain(|golden| {
            let folder = files::folder_of(golden);
            let is_of_broken_file = broken.iter().any(|(file, _)| file.golden_folder == folder);
            let is_of_file_left_out = !folders.contains(folder) && has_case_file(folder);
            !claimed.contains(&files::portable(golden))
                && !is_of_broken_file
                && !is_of_file_left_out
        });
        goldens.sort();
        goldens.dedup();
        Ok(goldens)
    }
}

impl CaseFile {
    fn new(path: PathBuf) -> Self {
        let (golden, below) = mirror(&path).unwrap_or_else(|| {
            (path.with_file_name(GOLDEN), path.file_name().unwrap_or_default().into())
        });
        let below = below.with_extension("");
        Self { name: files::portable(&below), golden_folder: golden.join(below), path }
    }

    pub fn load(&self) -> Result<Vec<Member>> {
        let member = |case: Case| Member {
            id: format!("{}/{}", self.name, case.name),
            golden: self.golden_folder.join(format!("{}.snap", case.slug)),
            case,
        };
        Ok(case::load(&self.path)?.into_iter().map(member).collect())
    }
}

/// For a path in a cases/ folder, the golden/ beside that folder and the path below it.
fn mirror(path: &Path) -> Option<(PathBuf, PathBuf)> {
    swap_root(path, CASES, GOLDEN)
}

fn swap_root(path: &Path, root: &str, other_root: &str) -> Option<(PathBuf, PathBuf)> {
    let relative = path.strip_prefix(".").unwrap_or(path);
    let found = match relative.starts_with(root) {
        true => Path::new(root),
        false => relative.ancestors().find(|folder| folder.ends_with(root))?,
    };
    Some((found.with_file_name(other_root), relative.strip_prefix(found).ok()?.into()))
}

/// Whether a file in cases/ owns this folder of goldens, as x86.yaml would own golden/x86.
fn has_case_file(golden_folder: &Path) -> bool {
    swap_root(golden_folder, GOLDEN, CASES).is_some_and(|(cases, below)| {
        case::EXTENSIONS.iter().any(|end| cases.join(&below).with_added_extension(end).is_file())
    })
}

/// Model files are YAML too, and often lie beside the cases that name them.
fn is_model(path: &Path) -> bool {
    files::read_text(path).is_ok_and(|text| {
        let has_any =
            |keys: &[&str]| text.lines().any(|line| keys.iter().any(|key| line.starts_with(key)));
        has_any(&MODEL_KEYS) && !has_any(&["triple:", "asm:", "file:"])
    })
}

/// Refuses two cases with one golden, even if only a file system that ignores case would mix them.
fn claim_goldens(
    owners: &mut HashMap<String, String>,
    members: Vec<Member>,
) -> Result<Vec<Member>> {
    for Member { case, golden, .. } in &members {
        let place = format!("{}:{}", case.path.display(), case.line);
        if let Some(other) = owners.insert(files::portable(golden).to_lowercase(), place) {
            let message = format!("`{}` has the same name as the case at {other}", case.name);
            return Err(Error::Malformed { path: case.path.clone(), line: case.line, message });
        }
    }
    Ok(members)
}
