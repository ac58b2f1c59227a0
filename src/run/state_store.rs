//! Opens the store that `--state` names. Opening it writes nothing.

#[cfg(feature = "aws")]
mod aws_keys;
mod connector;
mod folder;
#[cfg(feature = "aws")]
mod s3_endpoint;

use std::env;
use std::path::{self, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use holdshort_model::text::join_with_commas;
use holdshort_model::{is_loopback, quote};
use holdshort_runner::{Catalog, Journal, ObjectJournals, Store};
use object_store::aws::AmazonS3Builder;
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::path::Path;
use object_store::{ClientConfigKey, ObjectStore, RetryConfig};
use url::Url;

use self::connector::SameOrigin;
use self::folder::Folder;
use crate::error::Error;
use crate::files;

pub struct StateStore {
    pub store: Arc<dyn Store>,
    /// The store's name in messages.
    pub name: String,
    /// The value of `--state` that selects this store. `None` for the default store.
    pub flag: Option<String>,
    /// The folder for commands' output, which may hold secrets and so stays on this machine.
    pub output: PathBuf,
    /// `None` for a remote store.
    folder: Option<Arc<Folder>>,
}

impl StateStore {
    pub async fn open(given: Option<&str>) -> Result<Self, Error> {
        if given.is_some_and(|given| given.trim().is_empty()) {
            return Err(Error::usage("--state is empty"));
        }
        let Some(remote) = given.filter(|given| given.contains("://")) else {
            let folder = given.map_or_else(default_folder, |given| {
                path::absolute(given).map_err(Error::io("find the state"))
            })?;
            let name = folder.display().to_string();
            let store = Arc::new(Folder::open(&folder).map_err(unusable)?);
            return Ok(Self {
                store: store.clone(),
                flag: given.map(|_| name.clone()),
                name,
                output: folder.join("output"),
                folder: Some(store),
            });
        };
        let url = Url::parse(remote)
            .ok()
            .filter(|url| url.username().is_empty() && url.password().is_none() && url.query().is_none());
        let (objects, prefix): (Arc<dyn ObjectStore>, _) = match url
            .as_ref()
            .map(|url| (url.scheme(), url.host_str(), url.path()))
        {
            Some(("s3", Some(bucket), prefix)) => (Arc::new(s3(bucket).await?), prefix),
            Some(("az", Some(container), prefix)) => (Arc::new(blobs(container)?), prefix),
            _ => {
                return Err(Error::usage(
                    "--state is a directory, s3://BUCKET/PREFIX or az://CONTAINER/PREFIX; the credentials come from the environment",
                ));
            }
        };
        let store = Arc::new(ObjectJournals::new(objects, Path::from_url_path(prefix).map_err(unusable)?));
        Ok(Self {
            store,
            name: remote.to_owned(),
            flag: Some(remote.to_owned()),
            output: default_folder()?.join("output"),
            folder: None,
        })
    }

    /// Refuses a folder that cannot hold a journal. This writes a temporary file, so it is for the moment before a
    /// run's first write, and not for `status` or `--dry-run`.
    pub fn ensure_writable(&self) -> Result<(), Error> {
        match &self.folder {
            Some(folder) => folder.check_writable().map_err(Error::context(&self.name)),
            None => Ok(()),
        }
    }

    pub async fn catalog(&self) -> Result<Catalog, Error> {
        Catalog::read(self.store.clone()).await.map_err(self.failure())
    }

    /// Opens the run with that number. With no number, opens the store's only unfinished run or, if there is none, its
    /// last run.
    pub async fn open_run(&self, id: Option<u64>) -> Result<Journal, Error> {
        let catalog = self.catalog().await?;
        let unfinished: Vec<_> = catalog.runs.iter().filter(|run| !run.has_ended).collect();
        let run = match (id, unfinished.as_slice()) {
            (Some(id), _) => catalog.runs.iter().find(|run| run.id == id),
            (None, []) => catalog.runs.last(),
            (None, [only]) => Some(*only),
            (None, several) => {
                let listed = join_with_commas(
                    several.iter().map(|run| format!("--run {} for {}", run.id, run.spec.cluster.label())),
                );
                return Err(Error::usage(format!(
                    "{} has several unfinished runs; pass {listed}",
                    self.name
                )));
            }
        };
        let run = run.ok_or_else(|| {
            let which = id.map(|id| format!(" {id}")).unwrap_or_default();
            Error::usage(format!(
                "there is no run{which} in {}; pass the --state that it was begun with",
                self.name
            ))
        })?;
        catalog.open(run).await.map_err(self.failure())
    }

    pub fn failure(&self) -> impl FnOnce(holdshort_runner::JournalError) -> Error {
        |error| Error::Journal { place: self.name.clone(), error }
    }
}

fn default_folder() -> Result<PathBuf, Error> {
    files::xdg_folder("XDG_STATE_HOME", ".local/state")
        .ok_or_else(|| Error::usage("there is no home folder; set HOME or XDG_STATE_HOME"))
}

fn unusable(error: impl std::error::Error) -> Error {
    Error::usage(format!("--state cannot be used: {}", quote(&error.to_string())))
}

/// These retries are short, because the runner retries for minutes itself and says that it is waiting.
fn retries() -> RetryConfig {
    RetryConfig { max_retries: 4, retry_timeout: Duration::from_secs(30), ..RetryConfig::default() }
}

fn is_local(variables: &[&str]) -> bool {
    let endpoint = variables.iter().find_map(|name| Url::parse(&env::var(name).ok()?).ok());
    endpoint.is_some_and(|url| url.host_str().is_some_and(is_loopback))
}

/// object_store supports no profiles, no SSO and only one AWS partition, so the SDK supplies the keys and the endpoint.
#[cfg(feature = "aws")]
async fn s3(bucket: &str) -> Result<impl ObjectStore + use<>, Error> {
    let keys = aws_keys::RenewedKeys::fetch()
        .await
        .map_err(|gap| Error::usage(format!("--state cannot be used: {gap}")))?;
    let builder = AmazonS3Builder::from_env()
        .with_bucket_name(bucket)
        .with_retry(retries())
        .with_http_connector(SameOrigin)
        .with_credentials(Arc::new(keys));
    let config = holdshort_aws::sdk::shared_config().await;
    s3_endpoint::configure(builder, &config, bucket).await?.build().map_err(unusable)
}

#[cfg(not(feature = "aws"))]
async fn s3(bucket: &str) -> Result<impl ObjectStore + use<>, Error> {
    let mut builder = AmazonS3Builder::from_env()
        .with_bucket_name(bucket)
        .with_retry(retries())
        .with_http_connector(SameOrigin);
    if is_local(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"]) {
        builder = builder.with_allow_http(true);
    }
    builder.build().map_err(unusable)
}

fn blobs(container: &str) -> Result<impl ObjectStore + use<>, Error> {
    let mut builder = MicrosoftAzureBuilder::from_env()
        .with_container_name(container)
        .with_retry(retries())
        .with_http_connector(SameOrigin);
    if is_local(&["AZURE_STORAGE_ENDPOINT"]) {
        builder = builder.with_config(AzureConfigKey::Client(ClientConfigKey::AllowHttp), "true");
    }
    // object_store tries the Azure CLI after keys and service principals, and before the instance metadata service.
    if ["AZURE_USE_AZURE_CLI", "IDENTITY_ENDPOINT"].iter().all(|name| env::var_os(name).is_none()) {
        builder = builder.with_use_azure_cli(true);
    }
    builder.build().map_err(unusable)
}
