//! Confirms that a Kubernetes release exists when it is too new to be in the release data.

use holdshort_model::Version;
use holdshort_model::facts::{Content, Nodes, Probe, Probes};

use super::Downloads;
use crate::needs::Hint;
use crate::{Change, Collected};

/// The facts that can confirm a release. They are present only if they were collected for other checks.
pub type Confirmations<'a> = (Hint<'a, Downloads>, Hint<'a, Probes>, Collected<'a>, Hint<'a, Nodes>);

/// Whether a download of the release was found, the cloud offers it, or a node runs it.
pub fn is_confirmed(
    release: &Version,
    change: &Change,
    (downloads, probes, Collected(facts), nodes): &Confirmations,
) -> bool {
    let offers = change.profile().ok().and_then(|profile| profile.versions.offers);
    let offered = offers.map(|offers| (offers.releases)(facts)).unwrap_or_default();
    let mut running = nodes.0.into_iter().flat_map(Nodes::machines).filter_map(|node| node.kubelet.valid());
    let is_release = |version: &Version| version.patch().is_some() && version.compare(release).is_eq();
    offered.iter().any(is_release)
        || running.any(is_release)
        || downloads.0.zip(probes.0).is_some_and(|(downloads, probes)| was_found(release, downloads, probes))
}

/// Whether any file or image with the release's version in its name was found.
fn was_found(release: &Version, downloads: &Downloads, probes: &Probes) -> bool {
    let is_error_page = |content| matches!(content, Content::Html | Content::Xml | Content::Empty);
    let mut files = downloads.files.iter().filter(|file| contains_version(&file.url.to_string(), release));
    let mut images = downloads
        .images
        .iter()
        .filter(|image| image.image.tag().is_some_and(|tag| contains_version(tag, release)));
    files.any(|file| {
        matches!(probes.files.get(&file.key()), Some(Probe::Present(found)) if !is_error_page(found.content))
    }) || images.any(|image| matches!(probes.images.get(&image.image), Some(Probe::Present(_))))
}

/// Whether `name` contains exactly this release. `1.34.12` does not contain `1.34.1`, and `1.34.1-rke2r1` does not
/// contain `1.34.1+rke2r2`.
fn contains_version(name: &str, release: &Version) -> bool {
    let name = name.replace("%2B", "-").replace(['+', '~'], "-");
    let release = release.to_string().replace('+', "-");
    let is_digit = |c: char| c.is_ascii_digit();
    name.match_indices(&release).any(|(start, _)| {
        let (before, rest) = name.split_at(start);
        !before.ends_with(is_digit) && !rest.split_at(release.len()).1.starts_with(is_digit)
    })
}
