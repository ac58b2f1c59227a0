//! Works out which upgrades AKS will offer a cluster at a later hop, from the region's list of versions.

use holdshort_model::Version;

use crate::facts::{AksCluster, AksReleases};

/// Whether the cluster is known to be without long-term support.
pub fn lacks_long_term_support(aks: Option<&AksCluster>) -> bool {
    aks.and_then(|aks| aks.policy.as_ref()).is_some_and(|policy| !policy.long_term_support)
}

/// The upgrades that AKS offers a cluster at `version`, if the region lists that version. A version without a patch
/// means its newest patch.
///
/// The list includes the multi-version jumps that long-term support allows. Any other cluster upgrades one minor
/// version at a time, or from an unsupported version to the oldest supported one.
pub fn offers_from(
    releases: Option<&AksReleases>,
    aks: Option<&AksCluster>,
    version: &Version,
) -> Option<Vec<Version>> {
    let releases = releases?;
    let matching = releases.iter().filter(|release| release.version.compare(version).is_eq());
    let mut offers = matching.max_by_key(|release| release.version.sort_key())?.upgrades.clone();
    if lacks_long_term_support(aks) {
        let furthest = releases.oldest_supported().max(Some(version.minor().next()));
        offers.retain(|offer| Some(offer.minor()) <= furthest);
    }
    Some(offers)
}
