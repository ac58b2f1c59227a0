//! Stores journals in an object store or a folder. Each entry is a file, `runs/RUN/NUMBER.json`, that is written once
//! and never changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::BoxFuture;
use futures::{FutureExt, TryStreamExt};
use holdshort_model::root_cause;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt, PutMode};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct StoreError {
    pub message: String,
    /// The same request may well succeed later.
    pub is_transient: bool,
}

impl StoreError {
    pub fn permanent(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_transient: false }
    }
}

pub trait Store: Send + Sync {
    /// The number of the last entry of each run.
    fn runs(&self) -> BoxFuture<'_, Result<BTreeMap<u64, u64>, StoreError>>;

    fn read(&self, run: u64, number: u64) -> BoxFuture<'_, Result<Option<Vec<u8>>, StoreError>>;

    /// Fails if the entry exists. After any other failure, the entry may still have been written.
    fn create(&self, run: u64, number: u64, content: Vec<u8>) -> BoxFuture<'_, Result<(), StoreError>>;
}

pub struct ObjectJournals {
    objects: Arc<dyn ObjectStore>,
    root: Path,
}

impl ObjectJournals {
    pub fn new(objects: Arc<dyn ObjectStore>, prefix: Path) -> Self {
        Self { objects, root: prefix.join("runs") }
    }

    fn path(&self, run: u64, number: u64) -> Path {
        self.root.clone().join(run.to_string()).join(format!("{number:06}.json"))
    }

    /// The run and entry numbers in a path. `None` for other files, such as those that a backup tool leaves.
    fn parse_path(&self, path: &Path) -> Option<(u64, u64)> {
        let mut parts = path.prefix_match(&self.root)?;
        let run = parts.next()?.as_ref().parse().ok()?;
        let number = parts.next()?.as_ref().strip_suffix(".json")?.parse().ok()?;
        (self.path(run, number) == *path).then_some((run, number))
    }
}

impl Store for ObjectJournals {
    fn runs(&self) -> BoxFuture<'_, Result<BTreeMap<u64, u64>, StoreError>> {
        let listed = self.objects.list(Some(&self.root)).map_err(to_store_error);
        let fold = listed.try_fold(BTreeMap::new(), move |mut runs, object| {
            if let Some((run, number)) = self.parse_path(&object.location) {
                runs.entry(run).and_modify(|last| *last = number.max(*last)).or_insert(number);
            }
            async { Ok(runs) }
        });
        fold.boxed()
    }

    fn read(&self, run: u64, number: u64) -> BoxFuture<'_, Result<Option<Vec<u8>>, StoreError>> {
        Box::pin(async move {
            match self.objects.get(&self.path(run, number)).await {
                Ok(found) => Ok(Some(found.bytes().await.map_err(to_store_error)?.into())),
                Err(object_store::Error::NotFound { .. }) => Ok(None),
                Err(error) => Err(to_store_error(error)),
            }
        })
    }

    fn create(&self, run: u64, number: u64, content: Vec<u8>) -> BoxFuture<'_, Result<(), StoreError>> {
        Box::pin(async move {
            let path = self.path(run, number);
            self.objects
                .put_opts(&path, content.into(), PutMode::Create.into())
                .await
                .map(drop)
                .map_err(to_store_error)
        })
    }
}

/// Keeps only the error code of a service's response, because the rest can contain the signed request.
fn to_store_error(error: object_store::Error) -> StoreError {
    let cause = root_cause(&error);
    let (summary, body) = cause.split_once('<').unwrap_or((&cause, ""));
    let code = body.split_once("Code>").and_then(|(_, rest)| rest.split('<').next()).unwrap_or_default();
    let is_transient = match &error {
        // object_store reports 5xx responses, timeouts and expired keys as `Generic`. For a local folder it means a
        // full or read-only disk, which a retry does not fix.
        object_store::Error::Generic { store, .. } => *store != "LocalFileSystem",
        // If the entry then cannot be read, this was S3's 409 ConditionalRequestConflict, which asks for a retry.
        object_store::Error::AlreadyExists { .. } => true,
        _ => false,
    };
    StoreError { message: format!("{summary}{code}"), is_transient }
}
