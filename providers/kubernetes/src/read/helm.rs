//! Reads Helm's record of the deployed revision of each release. A record contains the release's values and Secrets,
//! none of which are kept.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::GzDecoder;
use holdshort_model::facts::{ApiUse, HelmConfigMapCount, HelmRelease, HelmReleases};
use holdshort_model::manifest::{is_prerelease, scan};
use holdshort_model::{Cause, Gap, Observed, quote};
use serde::Deserialize;

use super::Meta;
use crate::api::{Api, List};

/// A Secret or a ConfigMap holds up to 1 MiB, so this limits the memory that one page uses.
const PER_PAGE: usize = 20;
const MAX_UNPACKED_BYTES: u64 = 64 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    metadata: Meta,
    data: Data,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    release: String,
}

#[derive(Deserialize)]
struct Release {
    name: String,
    version: u64,
    chart: Chart,
    #[serde(default)]
    manifest: String,
}

#[derive(Deserialize)]
struct Chart {
    metadata: ChartMetadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ChartMetadata {
    name: String,
    version: String,
    app_version: Option<String>,
    kube_version: Option<String>,
}

/// A release, or the name of the object that could not be decoded.
type Decoded = Result<HelmRelease, String>;

/// Reads the releases from both Secrets and ConfigMaps. A failure to list ConfigMaps does not make the releases
/// incomplete, so an RBAC role without that permission keeps working.
pub async fn releases(api: &Api<'_>) -> (Observed<HelmReleases>, Observed<HelmConfigMapCount>) {
    let (in_secrets, in_config_maps) =
        futures::join!(list(api, Storage::Secrets), list(api, Storage::ConfigMaps));
    let config_maps = in_config_maps.as_ref().map(|listed| HelmConfigMapCount(listed.len()));
    let listed = match in_config_maps.value().filter(|listed| !listed.is_empty()) {
        Some(more) => in_secrets.and(Observed::Known(more), Extend::extend),
        None => in_secrets,
    };
    let names = listed.as_ref().value().into_iter().flatten().filter_map(|release| release.as_ref().err());
    let undecoded = Gap::new(
        Cause::Unparsable,
        "a Helm release could not be decoded",
        "check whether `helm get manifest` can read it",
    );
    let undecoded = names.fold(undecoded, Gap::about);
    let releases = listed.map(newest_of_each);
    if undecoded.objects.is_empty() {
        (releases, config_maps)
    } else {
        (releases.with_gap(undecoded), config_maps)
    }
}

/// Where Helm's storage driver keeps its records.
#[derive(Clone, Copy)]
enum Storage {
    Secrets,
    ConfigMaps,
}

async fn list(api: &Api<'_>, storage: Storage) -> Observed<Vec<Decoded>> {
    let (resource, denial) = match storage {
        Storage::Secrets => ("secrets", "Helm keeps its releases in Secrets, which this user may not read"),
        Storage::ConfigMaps => {
            ("configmaps", "Helm can keep its releases in ConfigMaps, which this user may not list")
        }
    };
    let list = List::of("v1", resource).with_labels("owner=helm,status=deployed").in_pages_of(PER_PAGE);
    let decoded = |record: Record| {
        let Meta { namespace, name, .. } = &record.metadata;
        [decode(&record, storage).ok_or_else(|| format!("{namespace}/{name}"))]
    };
    match api.list(list, decoded).await {
        Observed::Unavailable(gap) if gap.cause == Cause::Denied => {
            Observed::Unavailable(Gap::new(Cause::Denied, denial, gap.remedy).strict_only())
        }
        listed => listed,
    }
}

/// An interrupted upgrade can leave two revisions marked as deployed. Helm uses the newer one.
fn newest_of_each(listed: Vec<Decoded>) -> HelmReleases {
    let mut releases: Vec<_> = listed.into_iter().flatten().collect();
    releases.sort_by(|a, b| (&a.namespace, &a.name, b.revision).cmp(&(&b.namespace, &b.name, a.revision)));
    releases.dedup_by(|older, newer| (&older.namespace, &older.name) == (&newer.namespace, &newer.name));
    HelmReleases(releases)
}

/// Helm base64-encodes a release, and Kubernetes base64-encodes a Secret's data a second time.
fn decode(record: &Record, storage: Storage) -> Option<HelmRelease> {
    let mut json = STANDARD.decode(&record.data.release).ok()?;
    if let Storage::Secrets = storage {
        json = STANDARD.decode(json).ok()?;
    }
    // These two bytes begin every gzip stream.
    if json.starts_with(&[0x1f, 0x8b]) {
        let packed = std::mem::take(&mut json);
        GzDecoder::new(&packed[..]).take(MAX_UNPACKED_BYTES).read_to_end(&mut json).ok()?;
    }
    let Release { name, version, chart: Chart { metadata }, manifest } =
        serde_json::from_slice(&json).ok()?;
    let mut uses = Vec::new();
    let found = |object: holdshort_model::manifest::Object| {
        if is_prerelease(&object.api) {
            uses.push(ApiUse {
                api: quote(&object.api),
                kind: quote(&object.kind),
                subject: object.subject,
                place: String::new(),
                only_in_last_applied: false,
            });
        }
    };
    scan(&manifest, found).ok()?;
    Some(HelmRelease {
        namespace: record.metadata.namespace.clone(),
        name: quote(&name),
        revision: version,
        chart: quote(&metadata.name),
        chart_version: quote(&metadata.version),
        app_version: metadata.app_version.as_deref().map(quote),
        kube_version: metadata.kube_version.as_deref().map(quote).filter(|range| !range.is_empty()),
        uses,
    })
}
