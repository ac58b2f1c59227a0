//! Parses an image's manifest to find the platforms that the image is built for.

use std::collections::BTreeSet;

use holdshort_model::facts::NodePlatform;
use holdshort_model::{Cause, Gap};
use reqwest::{Method, Response};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::auth::Session;
use crate::http;

/// A registry responds with 404 for a manifest whose media type is not in the request's `Accept` header.
pub const MEDIA_TYPES: &str = "application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.list.v2+json, \
    application/vnd.oci.image.manifest.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json";

/// The size of manifest that the distribution specification asks registries to accept.
const MAX_BYTES: usize = 4 << 20;

/// An index, which lists platforms, or one image, whose platform is in its configuration.
#[derive(Deserialize)]
pub struct Manifest {
    /// This field is required, so that other JSON is not mistaken for a manifest.
    #[serde(rename = "schemaVersion")]
    _schema_version: u32,
    manifests: Option<Vec<Entry>>,
    config: Option<Blob>,
}

#[derive(Deserialize)]
struct Entry {
    platform: Option<Target>,
}

#[derive(Deserialize)]
struct Blob {
    digest: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Target {
    os: String,
    architecture: String,
}

impl Manifest {
    /// Returns the manifest and its digest, which is computed if the registry does not state it.
    pub async fn read(response: &mut Response) -> Result<(Self, String), Gap> {
        let body = http::read_up_to(response, MAX_BYTES).await?;
        let digest = match stated_digest(response) {
            Some(digest) => digest.to_owned(),
            None => format!("sha256:{}", hex::encode(Sha256::digest(&body))),
        };
        Ok((parse_json(response, &body)?, digest))
    }

    pub fn is_index(&self) -> bool {
        self.manifests.is_some()
    }

    pub async fn platforms(self, session: &mut Session<'_>) -> Result<Vec<NodePlatform>, Gap> {
        let targets: Vec<Target> = match (self.manifests, self.config) {
            (Some(entries), _) => {
                entries.into_iter().map(|entry| entry.platform.unwrap_or_default()).collect()
            }
            (None, Some(Blob { digest })) if is_digest(&digest) => {
                vec![read_json(&mut session.request(Method::GET, &format!("blobs/{digest}")).await?).await?]
            }
            _ => vec![Target::default()],
        };
        // A runtime tries an image that names no platform, so nothing can be ruled out.
        if targets.iter().any(|target| target.os.is_empty() || target.architecture.is_empty()) {
            return Err(Gap::new(Cause::NotVisible, "the image does not say which platform it is for", "")
                .strict_only());
        }
        // Attestations are listed as unknown/unknown.
        let runnable = targets.iter().filter(|target| target.os != "unknown");
        Ok(runnable
            .map(|target| NodePlatform::new(&target.os, &target.architecture))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect())
    }
}

pub async fn read_json<T: DeserializeOwned>(response: &mut Response) -> Result<T, Gap> {
    if !response.status().is_success() {
        return Err(http::unexpected_status(response));
    }
    let body = http::read_up_to(response, MAX_BYTES).await?;
    parse_json(response, &body)
}

fn parse_json<T: DeserializeOwned>(response: &Response, body: &[u8]) -> Result<T, Gap> {
    serde_json::from_slice(body).map_err(|_| {
        let detail = format!("the answer from {} is not what a registry sends", http::host(response.url()));
        Gap::new(Cause::Unparsable, detail, "look for a proxy or login page in between")
    })
}

pub fn stated_digest(response: &Response) -> Option<&str> {
    response.headers().get("docker-content-digest")?.to_str().ok()
}

/// Whether `text` has only the characters of a digest. It is put into a URL, and must not change the URL's structure.
pub fn is_digest(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == ':')
}
