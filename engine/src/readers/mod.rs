//! What a provider implements and uses to turn its tools' files into plans.

mod draft;
mod field;
mod nearest;
pub mod recorder;
mod section;
pub mod terraform;
pub mod values;

use std::collections::HashMap;

use holdshort_model::Plan;
use holdshort_model::yaml::InputError;

pub use self::draft::PlanDraft;
pub use self::field::Field;
pub use self::nearest::{Nearest, SearchArea};
pub use self::section::SectionReader;

/// Reads one format of YAML or JSON documents. A format is recognised by its content, never by a file's name.
pub trait Reader: Send + Sync {
    /// The format's name in a plan's provenance.
    fn format(&self) -> &'static str;

    /// Text that only files of this format contain. In a folder, a file with one of these must parse.
    fn marks(&self) -> &'static [&'static str];

    /// Whether the document is of this format. The first reader to claim a document gets it.
    fn claims(&self, document: Field) -> bool;

    /// Reads all the documents that it has claimed, from every file together. It leaves out those of no cluster.
    fn read<'a>(&self, documents: &[Field<'a>]) -> Result<Vec<ClusterInFiles<'a>>, FileError>;

    /// What a file with these documents appears to be, and what to give instead, if it is only a part of this format.
    /// `kinds` lists the documents' kinds.
    fn describe_part(&self, _documents: &[Field], _kinds: &str) -> Option<String> {
        None
    }

    /// Whether there is such a document for each node. These do not count towards the limit on documents.
    fn is_per_node(&self, _document: Field) -> bool {
        false
    }

    /// Whether the version in the file is the one that the cluster has now, when `--to` gives the target.
    fn states_current_version(&self) -> bool {
        false
    }
}

/// One cluster that a reader found.
pub struct ClusterInFiles<'a> {
    pub plan: Plan,
    pub documents: ClusterDocuments<'a>,
}

/// The documents of one cluster.
pub struct ClusterDocuments<'a> {
    /// The one that stands for the cluster. Plans are listed in the order of these.
    pub root: Field<'a>,
    /// All of them, with the root.
    pub parts: Vec<Field<'a>>,
}

impl<'a> ClusterDocuments<'a> {
    /// Groups the documents by the root that `root_of` gives each, and leaves out those that have none.
    pub fn group(documents: &[Field<'a>], root_of: impl Fn(Field<'a>) -> Option<Field<'a>>) -> Vec<Self> {
        let mut by_root = HashMap::<_, Vec<_>>::new();
        for document in documents.iter().copied() {
            if let Some(root) = root_of(document) {
                by_root.entry(root.id()).or_default().push(document);
            }
        }
        documents
            .iter()
            .filter_map(|root| Some(Self { root: *root, parts: by_root.remove(&root.id())? }))
            .collect()
    }

    /// Makes a plan of each group with `read`, which gets its root and its parts.
    pub fn read_each(
        groups: Vec<Self>,
        read: impl Fn(Field<'a>, &[Field<'a>]) -> Result<Plan, FileError>,
    ) -> Result<Vec<ClusterInFiles<'a>>, FileError> {
        let read_one =
            |documents: Self| Ok(ClusterInFiles { plan: read(documents.root, &documents.parts)?, documents });
        groups.into_iter().map(read_one).collect()
    }
}

/// A fault in a user's file.
#[derive(Debug, thiserror::Error)]
#[error("{file}{error}")]
pub struct FileError {
    pub file: String,
    #[source]
    pub error: InputError,
}

impl FileError {
    /// For `map_err`.
    pub fn in_file(file: &str) -> impl FnOnce(InputError) -> Self {
        |error| Self { file: file.to_owned(), error }
    }

    /// Refuses a Kustomize patch. Read as they stand, a base and its overlay would give the base's version.
    pub fn is_a_patch(document: Field) -> Self {
        let message = "this appears to be a patch of another object; give the output of `kustomize build`";
        Self::in_file(document.file)(InputError::on_line(document.line(), message))
    }
}
