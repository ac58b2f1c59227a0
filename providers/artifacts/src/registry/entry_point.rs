//! Finds the Go modules that an image's entry point links. Layers are read from the top down, until it is found.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::path::Path;

use holdshort_model::{Cause, Gap};
use reqwest::Method;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::sync::mpsc;

use super::auth::Session;
use super::manifest::read_json;
use crate::build_info::{Entry, Modules, normalize_path, scan};
use crate::http;

/// The most bytes to download for one image, as stored in the registry.
const MAX_BYTES: usize = 1 << 30;
const MAX_LINKS: usize = 8;
const DEFAULT_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    manifests: Vec<Descriptor>,
    config: Descriptor,
    layers: Vec<Descriptor>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Descriptor {
    digest: String,
    platform: Platform,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Platform {
    os: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Image {
    config: Config,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Config {
    entrypoint: Option<Vec<String>>,
    cmd: Option<Vec<String>>,
    env: Option<Vec<String>>,
    working_dir: Option<String>,
}

/// The configuration's digest covers the layers, so it is the key of the cache.
pub async fn modules(
    session: &mut Session<'_>,
    selector: &str,
    cache: Option<&Path>,
) -> Result<Modules, Gap> {
    let mut manifest: Manifest =
        read_json(&mut session.request(Method::GET, &format!("manifests/{selector}")).await?).await?;
    // Any Linux build will do, since the builds for all architectures come from the same source.
    if let Some(linux) = manifest.manifests.iter().find(|part| part.platform.os == "linux") {
        manifest = read_json(&mut session.request(Method::GET, &linux.path("manifests")?).await?).await?;
    }
    let config = manifest.config.path("blobs")?;
    let file = cache.map(|folder| folder.join(format!("{}.json", hex::encode(Sha256::digest(&config)))));
    let cached = file.as_ref().and_then(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok());
    let modules: Option<Modules> = match cached {
        Some(modules) => modules,
        None => {
            let image: Image = read_json(&mut session.request(Method::GET, &config).await?).await?;
            let modules = search(session, &image.config, &manifest.layers).await?;
            if let (Some(folder), Some(file), Ok(json)) = (cache, file, serde_json::to_vec(&modules)) {
                // A cache that cannot be written only costs time.
                let _ = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(file, json));
            }
            modules
        }
    };
    modules.ok_or_else(|| unreadable("an image's entry point is not a Go program"))
}

async fn search(
    session: &mut Session<'_>,
    config: &Config,
    layers: &[Descriptor],
) -> Result<Option<Modules>, Gap> {
    let (mut files, mut bytes_left) = (BTreeMap::new(), MAX_BYTES);
    for layer in layers.iter().rev() {
        let mut lower = scan_layer(session, layer, &mut bytes_left).await?;
        lower.append(&mut files);
        files = lower;
        if config.words().all(|word| config.program(word, &files).is_some()) {
            break;
        }
    }
    // The entry point may be an init process or a wrapper, so the programs in its arguments count too.
    let programs = config.words().filter_map(|word| config.program(word, &files)?.clone());
    Ok(programs.reduce(|mut all, mut more| {
        all.append(&mut more);
        all
    }))
}

async fn scan_layer(
    session: &mut Session<'_>,
    layer: &Descriptor,
    bytes_left: &mut usize,
) -> Result<BTreeMap<String, Entry>, Gap> {
    let mut response = session.request(Method::GET, &layer.path("blobs")?).await?;
    if !response.status().is_success() {
        return Err(http::unexpected_status(&response));
    }
    let (sender, chunks) = mpsc::channel(4);
    let scanned = tokio::task::spawn_blocking(|| scan(Pipe { chunks, current: Cursor::default() }));
    while let Some(chunk) =
        response.chunk().await.map_err(|error| http::transport_gap(response.url(), &error))?
    {
        *bytes_left = bytes_left
            .checked_sub(chunk.len())
            .ok_or_else(|| unreadable("an image is over the limit of 1 GiB"))?;
        if sender.send(chunk.to_vec()).await.is_err() {
            break;
        }
    }
    drop(sender);
    scanned
        .await
        .ok()
        .and_then(Result::ok)
        .ok_or_else(|| unreadable("an image's layer is too large, or is not a plain or gzipped tar archive"))
}

fn unreadable(detail: &str) -> Gap {
    Gap::new(Cause::NotVisible, detail, "").strict_only()
}

impl Descriptor {
    fn path(&self, kind: &str) -> Result<String, Gap> {
        super::manifest::is_digest(&self.digest)
            .then(|| format!("{kind}/{}", self.digest))
            .ok_or_else(|| unreadable("an image has no build for Linux"))
    }
}

impl Config {
    /// The words that may name a program: those of the entry point and the first of the command, apart from flags.
    fn words(&self) -> impl Iterator<Item = &String> {
        self.entrypoint
            .iter()
            .flatten()
            .chain(self.cmd.iter().flatten().take(1))
            .filter(|word| !word.starts_with('-'))
    }

    fn program<'a>(&self, word: &str, files: &'a BTreeMap<String, Entry>) -> Option<&'a Option<Modules>> {
        let folders = if word.starts_with('/') {
            ""
        } else if word.contains('/') {
            self.working_dir.as_deref().unwrap_or_default()
        } else {
            let path = self.env.iter().flatten().find_map(|variable| variable.strip_prefix("PATH="));
            path.unwrap_or(DEFAULT_PATH)
        };
        // On most systems /bin is a link to /usr/bin.
        let find = |path: &str| files.get(path).or_else(|| files.get(&format!("usr/{path}")));
        let first = folders.split(':').find_map(|folder| find(&normalize_path(&format!("{folder}/{word}"))));
        let chain =
            std::iter::successors(
                first,
                |entry| if let Entry::Link(target) = entry { find(target) } else { None },
            );
        chain
            .take(MAX_LINKS)
            .find_map(|entry| if let Entry::Program(modules) = entry { Some(modules) } else { None })
    }
}

/// Passes the chunks that an async task downloads to the thread that unpacks them.
struct Pipe {
    chunks: mpsc::Receiver<Vec<u8>>,
    current: Cursor<Vec<u8>>,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            let Some(chunk) = self.chunks.blocking_recv() else { return Ok(0) };
            self.current = Cursor::new(chunk);
        }
        self.current.read(buffer)
    }
}
