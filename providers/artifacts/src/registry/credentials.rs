//! Looks up the registry credentials that `docker login` and Docker's credential helpers have stored.

use std::time::Duration;

use docker_credential::DockerCredential;
use holdshort_model::ImageRef;
use tokio::sync::OnceCell;

/// A credential helper can block for ever on a locked keychain.
const HELPER_TIMEOUT: Duration = Duration::from_secs(5);

/// One registry's credentials. They are looked up only when that registry requires them, and only once.
#[derive(Default)]
pub struct Credentials(OnceCell<Option<DockerCredential>>);

impl Credentials {
    /// A failed lookup is not an error, because the image may be public.
    pub async fn of(&self, registry: &str) -> Option<&DockerCredential> {
        let server = if registry == ImageRef::DOCKER_HUB { "https://index.docker.io/v1/" } else { registry };
        let server = server.to_owned();
        let look_up = || async {
            let lookup = tokio::task::spawn_blocking(move || docker_credential::get_credential(&server).ok());
            tokio::time::timeout(HELPER_TIMEOUT, lookup).await.ok()?.ok()?
        };
        self.0.get_or_init(look_up).await.as_ref()
    }
}
