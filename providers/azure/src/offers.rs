//! Which versions AKS offers a cluster at a later hop, when there is only the region's list to go by.

use holdshort_model::Version;

use crate::facts::{AksCluster, AksReleases};

/// Whether the cluster is known to be without long-term support.
pub fn lacks_long_term_support(aks: Option<&AksCluster>) -> bool {
    aks.and_then(|aks| aks.policy.as_ref()).is_some_and(|policy| !policy.long_term_support)
}

/// What AKS offers a cluster that is at `version`, if that is in the region's list. A bare minor means its newest patch.
///
/// The list includes the jumps of long-term support. Any other cluster goes one minor at a time, or from a minor that
/// is out of support to the oldest that is not.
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
