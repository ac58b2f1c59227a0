//! Stores journals in a local folder, and checks that the folder can hold them.

use std::collections::BTreeMap;
use std::fs::{DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use futures::future::BoxFuture;
use holdshort_runner::{ObjectJournals, Store, StoreError};
use object_store::local::LocalFileSystem;

pub struct Folder {
    path: PathBuf,
    journals: ObjectJournals,
}

#[derive(Debug, thiserror::Error)]
pub enum UnusableFolder {
    #[error("no file can be created in this folder: {0}; pass --state with a folder that is writable")]
    NotWritable(io::Error),
    /// A hard link publishes an entry atomically, and fails if another process has published that entry first. The
    /// lease depends on both, so there is no fallback to a rename or a plain write.
    #[error(
        "a journal needs hard links, and none can be made in this folder: {0}; pass --state with a folder on \
         another file system, s3://BUCKET/PREFIX or az://CONTAINER/PREFIX"
    )]
    NoHardLinks(io::Error),
}

impl Folder {
    /// Writes nothing. The folder need not exist yet.
    pub fn open(path: &Path) -> Result<Self, object_store::path::Error> {
        let path = resolved(path);
        let prefix = object_store::path::Path::from_absolute_path(&path)?;
        let files = Arc::new(LocalFileSystem::new().with_fsync(true));
        Ok(Self { path, journals: ObjectJournals::new(files, prefix) })
    }

    /// Tries the file operations that a journal entry needs, on temporary files.
    pub fn check_writable(&self) -> Result<(), UnusableFolder> {
        let runs = self.path.join("runs");
        create_private_folder(&runs).map_err(UnusableFolder::NotWritable)?;
        // The files are beside the runs' folders, and their names are not numbers, so no reader mistakes them for
        // entries.
        let original = tempfile::NamedTempFile::new_in(&runs).map_err(UnusableFolder::NotWritable)?;
        tempfile::Builder::new()
            .make_in(&runs, |link| fs::hard_link(original.path(), link))
            .map_err(UnusableFolder::NoHardLinks)?;
        Ok(())
    }
}

impl Store for Folder {
    fn runs(&self) -> BoxFuture<'_, Result<BTreeMap<u64, u64>, StoreError>> {
        self.journals.runs()
    }

    fn read(&self, run: u64, number: u64) -> BoxFuture<'_, Result<Option<Vec<u8>>, StoreError>> {
        self.journals.read(run, number)
    }

    fn create(&self, run: u64, number: u64, content: Vec<u8>) -> BoxFuture<'_, Result<(), StoreError>> {
        Box::pin(async move {
            // object_store creates files with the umask's mode, so the private folder protects each until its mode is
            // set.
            let folder = self.path.join("runs").join(run.to_string());
            create_private_folder(&folder)
                .map_err(|error| StoreError::permanent(UnusableFolder::NotWritable(error).to_string()))?;
            let created = self.journals.create(run, number, content).await;
            // The system's own error, such as "Operation not permitted", does not say which operation it was.
            if created.is_err() {
                self.check_writable().map_err(|cause| StoreError::permanent(cause.to_string()))?;
            } else {
                // A file system that has no modes must not halt a run.
                let _ = fs::set_permissions(
                    folder.join(format!("{number:06}.json")),
                    Permissions::from_mode(0o600),
                );
            }
            created
        })
    }
}

/// Each new folder's parent is synced, so that a power cut cannot lose an entry with its folder.
fn create_private_folder(folder: &Path) -> io::Result<()> {
    let missing = folder.ancestors().take_while(|folder| !folder.exists()).count();
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    folder.ancestors().skip(1).take(missing).try_for_each(|parent| File::open(parent)?.sync_all())
}

/// object_store rejects `..` in a path, so the part of the path that exists is made canonical.
fn resolved(folder: &Path) -> PathBuf {
    let from_existing =
        |existing: &Path| Some(existing.canonicalize().ok()?.join(folder.strip_prefix(existing).ok()?));
    folder.ancestors().find_map(from_existing).unwrap_or_else(|| folder.to_owned())
}
