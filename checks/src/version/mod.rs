//! The `version/*` checks: whether the versions exist, and whether the upgrade path between them is supported.

mod downgrade;
mod end_of_life;
mod etcd_path;
mod kube_proxy_skew;
mod kubelet_skew;
mod malformed;
mod never_released;
pub(crate) mod skew;
mod skipped_minor;
mod stale_data;
mod unfinished_upgrade;
mod unreleased_image;

use holdshort_engine::knowledge::Releases;
use holdshort_engine::{Change, Rule};
use holdshort_model::{Version, WrittenVersion};

pub fn rules() -> Vec<Rule> {
    vec![
        Rule::of::<downgrade::Downgrade>(),
        Rule::of::<end_of_life::EndOfLife>(),
        Rule::of::<etcd_path::EtcdPath>(),
        Rule::of::<kube_proxy_skew::KubeProxySkew>(),
        Rule::of::<kubelet_skew::KubeletSkew>(),
        Rule::of::<malformed::Malformed>(),
        Rule::of::<never_released::NeverReleased>(),
        Rule::of::<skipped_minor::SkippedMinor>(),
        Rule::of::<stale_data::StaleData>(),
        Rule::of::<unfinished_upgrade::UnfinishedUpgrade>(),
        Rule::of::<unreleased_image::UnreleasedImage>(),
    ]
}

const SKEW_POLICY: &str = "https://kubernetes.io/releases/version-skew-policy/";
const KUBERNETES: &str = "Component/kubernetes";

/// A version that the plan gives for Kubernetes or for a well-known component.
struct PlannedVersion<'a> {
    subject: String,
    /// The field's path in the plan, such as `kubernetes.to`.
    path: String,
    version: WrittenVersion,
    releases: &'a Releases,
}

impl PlannedVersion<'_> {
    /// Returns a line of evidence, such as `kubernetes.to is 1.34 (plan.yaml:4)`.
    fn evidence(&self, change: &Change) -> String {
        let origin = change.plan.provenance.origins.get(&self.path).map(|origin| format!(" ({origin})"));
        format!("{} is {}{}", self.path, self.version, origin.unwrap_or_default())
    }
}

/// Every version that the plan will install and for which there is release data.
fn planned_versions<'a>(change: &'a Change) -> Vec<PlannedVersion<'a>> {
    let kubernetes = &change.plan.kubernetes;
    let via = kubernetes.via.iter().enumerate().map(|(index, hop)| (format!("kubernetes.via[{index}]"), hop));
    let hops =
        via.chain(kubernetes.to.iter().map(|to| ("kubernetes.to".to_owned(), to))).map(|(path, version)| {
            PlannedVersion {
                subject: KUBERNETES.into(),
                path,
                version: version.clone(),
                releases: change.releases(),
            }
        });
    let listed = change.plan.components.iter().enumerate().filter(|(_, it)| !it.chart && !it.remove);
    let components = listed.flat_map(|(index, component)| {
        let written = component.version.clone().map(WrittenVersion::from);
        let matches_written_version = |tag: &Version| {
            written.as_ref().is_some_and(|own| {
                own.valid().is_none_or(|own| own.upstream().compare(&tag.upstream()).is_eq())
            })
        };
        // An image tag need not be a version, so a tag that does not parse is ignored.
        let tag = component.release().filter(|tag| !matches_written_version(tag)).map(WrittenVersion::Valid);
        let releases = change
            .knowledge
            .releases(&component.name)
            .or_else(|| change.knowledge.releases(component.image_ref()?.name()));
        [("version", written), ("image", tag)].into_iter().filter_map(move |(field, version)| {
            let path = format!("components[{index}].{field}");
            Some(PlannedVersion {
                subject: component.subject(),
                path,
                version: version?,
                releases: releases?,
            })
        })
    });
    hops.chain(components).collect()
}

/// Returns a suggestion such as `; did you mean 2.2.5?`, or an empty string.
fn did_you_mean(releases: &Releases, typed: &str) -> String {
    releases.did_you_mean(typed).map(|meant| format!("; did you mean {meant}?")).unwrap_or_default()
}
