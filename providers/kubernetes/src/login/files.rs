//! Reads kubeconfigs, and the files that they name, within fixed limits.

use std::fs::File;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use holdshort_model::yaml;
use kube::config::Kubeconfig;
use serde_saphyr::Error;

use super::LoginError;

/// This is enough for about 2,500 contexts that each embed their certificates.
const MAX_BYTES: usize = 16 << 20;
const MAX_VALUES: usize = 250_000;

/// A file may hold several YAML documents, and each counts as a kubeconfig.
pub struct Document {
    pub file: PathBuf,
    pub kubeconfig: Kubeconfig,
}

pub fn read_documents(paths: &[PathBuf]) -> Result<Vec<Document>, LoginError> {
    let mut documents = Vec::new();
    for path in paths {
        for mut kubeconfig in parse(path)? {
            resolve_paths(&mut kubeconfig, path.parent().unwrap_or(path));
            documents.push(Document { file: path.clone(), kubeconfig });
        }
    }
    Ok(documents)
}

/// The first file to define a name wins, as in kubectl.
pub fn merge(documents: Vec<Document>) -> Result<Kubeconfig, LoginError> {
    documents.into_iter().try_fold(Kubeconfig::default(), |merged, Document { file, kubeconfig }| {
        merged.merge(kubeconfig).map_err(|error| LoginError::Unusable(format!("{}: {error}", file.display())))
    })
}

/// Reads a file of at most `MAX_BYTES`. The limit is enforced while reading, since a pipe or a device reports no size.
pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_BYTES >> 20)));
    }
    Ok(bytes)
}

fn parse(path: &Path) -> Result<Vec<Kubeconfig>, LoginError> {
    let name = path.display();
    let bytes = read(path)
        .map_err(|error| LoginError::Unusable(format!("cannot read the kubeconfig {name}: {error}")))?;
    let text = yaml::decode(&bytes).map_err(|error| LoginError::Unusable(format!("{name}{error}")))?;
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: MAX_VALUES,
            max_total_scalar_bytes: MAX_BYTES,
            enforce_alias_anchor_ratio: false,
        },
        with_snippet: false,
    };
    serde_saphyr::from_multiple_with_options(&text, options).map_err(|error| {
        // The parser's own message is not shown, because it can quote a token.
        let cause = match error.original_error() {
            Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => format!(
                "the kubeconfig is nested too deeply, or is over the limit of {MAX_VALUES} values or {} MiB once \
                 aliases are expanded",
                MAX_BYTES >> 20
            ),
            _ => "not a valid kubeconfig".to_owned(),
        };
        LoginError::Unusable(format!("{name}:{}: {cause}", error.location().map_or(1, |at| at.line())))
    })
}

/// A relative path starts at the kubeconfig's own folder. A command with no separator in it is looked up on the PATH.
fn resolve_paths(kubeconfig: &mut Kubeconfig, folder: &Path) {
    let mut paths = Vec::new();
    for cluster in kubeconfig.clusters.iter_mut().filter_map(|named| named.cluster.as_mut()) {
        paths.push(&mut cluster.certificate_authority);
    }
    for user in kubeconfig.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut()) {
        paths.extend([&mut user.client_certificate, &mut user.client_key, &mut user.token_file]);
        if let Some(plugin) = &mut user.exec
            && plugin.command.as_ref().is_some_and(|command| command.contains(MAIN_SEPARATOR))
        {
            paths.push(&mut plugin.command);
        }
    }
    for path in paths {
        // kubectl treats an empty path as unset.
        let given = path.take().filter(|given| !given.is_empty());
        *path = given.map(|given| folder.join(given).to_string_lossy().into_owned());
    }
}
