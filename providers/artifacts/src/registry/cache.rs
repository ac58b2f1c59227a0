//! Remembers the manifests that have been fetched. A run probes its images before every node, and registries count
//! each GET of a manifest as a pull, so later probes use HEAD.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use holdshort_model::facts::FoundImage;
use holdshort_model::{Cause, Gap};
use reqwest::{Method, StatusCode};

use super::auth::Session;
use super::manifest::stated_digest;
use crate::routes::ImageSource;

#[derive(Default)]
pub struct ManifestCache(Mutex<HashMap<ImageSource, Fetched>>);

#[derive(Clone)]
struct Fetched {
    digest: String,
    image: FoundImage,
}

impl ManifestCache {
    pub fn remember(&self, source: &ImageSource, digest: String, image: &FoundImage) {
        // If the platforms could not be read, the next probe must try again. An image that declares no platform is
        // still cached, since a retry would not change that.
        if let Some(Err(gap)) = &image.platforms
            && gap.cause != Cause::NotVisible
        {
            return;
        }
        self.entries().insert(source.clone(), Fetched { digest, image: image.clone() });
    }

    /// Returns the cached image, if a HEAD shows that the registry still serves the same manifest. `None` means that a
    /// GET is needed: the image is not cached, its tag has moved or been deleted, or the HEAD was inconclusive.
    pub async fn revalidate(
        &self,
        session: &mut Session<'_>,
        source: &ImageSource,
    ) -> Result<Option<FoundImage>, Gap> {
        let Some(fetched) = self.entries().get(source).cloned() else { return Ok(None) };
        let response = match session.request(Method::HEAD, &format!("manifests/{}", source.selector)).await {
            Ok(response) => response,
            // A proxy or a signed redirect may allow GET and refuse HEAD.
            Err(gap) if gap.cause == Cause::Denied => return Ok(None),
            Err(gap) => return Err(gap),
        };
        let is_same_digest =
            source.selector == fetched.digest || stated_digest(&response) == Some(&fetched.digest);
        Ok((response.status() == StatusCode::OK && is_same_digest).then_some(fetched.image))
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<ImageSource, Fetched>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
