use std::collections::BTreeSet;

use holdshort_model::facts::HelmReleases;

use super::{GUIDE, fate, removal_of, target};
use crate::prelude::*;
use crate::presence::is_being_replaced;

pub struct InHelmRelease;

impl Check for InHelmRelease {
    const ID: &'static str = "api/removed-in-helm-release";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A Helm release holds an API that the target does not serve",
        trigger: "The stored manifest of a release's deployed revision has an API that this upgrade removes. It only warns \
            if the API is merely deprecated, is gone already, or the plan installs another version of the chart.",
        why: "Helm reads that manifest on every upgrade, rollback and uninstall, and fails once the server no longer knows \
            it. A new chart does not help by then.",
        fix: "Upgrade the release to a chart that has the new APIs before you upgrade the cluster. Afterwards only the \
            mapkubeapis plug-in can mend it.",
        sources: &["https://helm.sh/docs/topics/kubernetes_apis/", GUIDE],
    };
    type Facts<'a> = Part<'a, HelmReleases>;

    fn run(change: &Change, releases: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let (target, from) = (target(change, out)?, change.from()?.minor());
        for release in releases.iter() {
            let fates = release.uses.iter().filter_map(|used| {
                let removal = removal_of(change, used)?;
                let (severity, message) = fate(removal, target)?;
                let is_this_changes = !removal.is_gone_in(from) && !is_being_replaced(change, release);
                Some((if is_this_changes { severity } else { Warning }, message, used, removal))
            });
            let mut fates: Vec<_> = fates.collect();
            fates.sort_by_key(|(severity, ..)| std::cmp::Reverse(*severity));
            let Some((severity, message, ..)) = fates.first() else { continue };
            let advice: BTreeSet<_> = fates
                .iter()
                .map(|(_, _, used, removal)| format!("for {}: {}", used.kind, removal.advice()))
                .collect();
            let namespaced = |subject: &String| subject.replacen('/', &format!("/{}/", release.namespace), 1);
            out.finding(*severity, release.subject(), format!("in release {}, {message}", release.name))
                .evidence([format!(
                    "revision {} is of the chart {} {}",
                    release.revision, release.chart, release.chart_version
                )])
                .evidence(fates.iter().map(|(_, _, used, _)| format!("{} is {}", used.subject, used.api)))
                .evidence(advice)
                .explains(
                    fates
                        .iter()
                        .flat_map(|(_, _, used, _)| [used.subject.clone(), namespaced(&used.subject)]),
                )
                .explains(fates.iter().map(|(.., removal)| super::still_called::subject(removal)));
        }
        Ok(())
    }
}
