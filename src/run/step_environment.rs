//! Builds the environment variables that point a step's `kubectl` and `helm` at the run's cluster.

use std::env;
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{self, Path, PathBuf};

use holdshort_kubernetes::{COLLISION_REMEDY, Logins};
use holdshort_model::Finding;
use holdshort_runner::process::Environment;
use serde_json::json;
use tempfile::NamedTempFile;

/// `folder` is where the run may write a kubeconfig that selects its context.
pub fn of(kubeconfig: Option<PathBuf>, context: Option<String>, folder: PathBuf) -> Environment {
    Box::new(move || {
        // A retry starts even when the cluster cannot be read, and its kubectl would then reach the wrong one.
        let collision = |context: &String| Logins::read(kubeconfig.as_deref()).ok()?.collision(context);
        if let Some(collision) = context.as_ref().and_then(collision) {
            return Err(io::Error::other(format!("{collision}; {COLLISION_REMEDY}")));
        }
        let mut variables =
            Vec::from_iter(context.iter().map(|context| ("HOLDSHORT_CONTEXT", context.into())));
        match &context {
            Some(context) if another_is_current(kubeconfig.as_deref(), context) => {
                let mut files = vec![write_context_kubeconfig(context, &folder)?];
                // A step may run in another directory.
                for file in kubeconfig.clone().map_or_else(Logins::default_files, |given| vec![given]) {
                    files.extend(path::absolute(file));
                }
                variables.push(("KUBECONFIG", env::join_paths(files).map_err(io::Error::other)?));
            }
            _ => variables.extend(kubeconfig.iter().map(|path| ("KUBECONFIG", path.into()))),
        }
        Ok(variables)
    })
}

/// Whether the kubeconfig has this context, but a different current one. A context that is not in the kubeconfig is
/// either the in-cluster one, or has yet to be written by a create.
fn another_is_current(kubeconfig: Option<&Path>, context: &str) -> bool {
    Logins::read(kubeconfig)
        .is_ok_and(|logins| logins.contexts().contains(context) && logins.current_context() != Some(context))
}

/// Writes a kubeconfig that only sets `current-context`. Of the files in `KUBECONFIG`, the first to set it wins.
///
/// kubectl also adds new entries to the first file. The file is read-only, so that such a write fails and leaves no
/// credentials in the state folder. It is also private, because root can write to it regardless.
fn write_context_kubeconfig(context: &str, folder: &Path) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(
        json!({"apiVersion": "v1", "kind": "Config", "current-context": context}).to_string().as_bytes(),
    )?;
    let mut permissions = file.as_file().metadata()?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions)?;
    let path = folder.join(format!("kubeconfig-{}", Finding::fingerprint(context, "", "")));
    file.persist(&path)?;
    Ok(path)
}
