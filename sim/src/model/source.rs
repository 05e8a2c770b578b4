//! What `-sched-model` names, and the loader for it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::file::ModelFile;
use super::{Model, ModelError, tablegen};
use crate::target::{TargetError, Triple};

/// The dump of the largest built-in model is under 3 MiB.
const LARGEST_FILE: u64 = 16 << 20;

/// A model that is not built in, for [`Target::with_model_source`](crate::Target::with_model_source).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModelSource(Source);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Source {
    Path { path: PathBuf, include_folders: Vec<PathBuf> },
    Yaml(String),
}

/// A model, and the CPU that it is for.
pub(crate) struct Loaded {
    pub(crate) model: Model,
    pub(crate) cpu: String,
    /// What the source says that the CPU has.
    pub(crate) features: Vec<String>,
}

impl ModelSource {
    /// An LLVM source tree, a `.td` file, or else a YAML model file. TableGen looks for included
    /// files in `include_folders` too.
    pub fn path(path: impl Into<PathBuf>, include_folders: Vec<PathBuf>) -> Self {
        Self(Source::Path { path: path.into(), include_folders })
    }

    /// The text of a YAML model file.
    pub fn yaml(text: impl Into<String>) -> Self {
        Self(Source::Yaml(text.into()))
    }

    /// Every model of an LLVM tree with a CPU that has it, for the price of reading the tree once.
    #[doc(hidden)]
    pub fn models_of_tree(
        tree: &Path,
        triple: &Triple,
    ) -> Result<Vec<(String, Model)>, ModelError> {
        let each = tablegen::load_each(tree, triple)?;
        Ok(each.into_iter().map(|loaded| (loaded.cpu, loaded.model)).collect())
    }

    /// Without a `cpu`, it is the one that the source names, or else the host's.
    pub(crate) fn load(&self, triple: &Triple, cpu: Option<&str>) -> Result<Loaded, TargetError> {
        match &self.0 {
            Source::Yaml(text) => ModelFile::parse("model", text)?.load(triple, cpu),
            Source::Path { path, include_folders } if tablegen::is_tablegen(path) => {
                Ok(tablegen::load(path, include_folders, triple, cpu).map_err(ModelError::from)?)
            }
            Source::Path { path, .. } => {
                let name = path.display().to_string();
                let text =
                    read(path).map_err(|fault| ModelError::new(format!("{name}: {fault}")))?;
                ModelFile::parse(&name, &text)?.load(triple, cpu)
            }
        }
    }
}

fn read(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
        let megabytes = LARGEST_FILE >> 20;
        return Err(std::io::Error::other(format!(
            "a model file may have at most {megabytes} MiB"
        )));
    }
    String::from_utf8(bytes).map_err(|_| std::io::Error::other("not UTF-8 text; save it as UTF-8"))
}
