use holdshort_model::facts::HelmReleases;

use super::helm_range::admits;
use crate::prelude::*;
use crate::presence::is_being_replaced;

pub struct ChartKubeVersion;

impl Check for ChartKubeVersion {
    const ID: &'static str = "api/chart-kube-version";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A Helm release's chart excludes the target",
        trigger: "The kubeVersion of a deployed chart does not admit the target. It only warns if it excludes the present \
            version too, or only some patches of the target, or if the plan installs another version of the chart.",
        why: "Its makers say that it does not work there, and Helm refuses to apply it: no value of the release can be \
            changed until the chart is.",
        fix: "Upgrade the release to a chart that admits both versions first.",
        sources: &["https://helm.sh/docs/topics/charts/#the-kubeversion-field"],
    };
    type Facts<'a> = Part<'a, HelmReleases>;

    fn run(change: &Change, releases: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let (from, to) = (change.from()?, change.to()?);
        for release in releases.iter() {
            let Some(range) = &release.kube_version else { continue };
            let unreadable = || {
                Gap::new(Cause::Unparsable, "a chart's kubeVersion is in a form that is not understood", "")
                    .routine()
                    .about(release.subject())
            };
            let severity = match out.or_gap(admits(range, to).ok_or_else(unreadable)) {
                Some(Some(false))
                    if admits(range, from) == Some(Some(true)) && !is_being_replaced(change, release) =>
                {
                    Blocker
                }
                Some(Some(false) | None) => Warning,
                Some(Some(true)) | None => continue,
            };
            out.finding(
                severity,
                release.subject(),
                format!("the chart {} {} is not for Kubernetes {to}", release.chart, release.chart_version),
            )
            .evidence([format!("its kubeVersion is {range}")]);
        }
        Ok(())
    }
}
