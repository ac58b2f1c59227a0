//! The check `version/unreleased-image`, which reports that a system pod's image tag is a release that does not exist.

use holdshort_engine::detect::{group_by, is_system};
use holdshort_engine::knowledge::ReleaseStatus;
use holdshort_engine::prelude::*;
use holdshort_model::ImageRef;
use holdshort_model::facts::Pods;

use super::did_you_mean;

pub struct UnreleasedImage;

impl Check for UnreleasedImage {
    const ID: &'static str = "version/unreleased-image";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A system pod's image tag is a release that does not exist",
        trigger: "The image tag of a well-known component in a system namespace is a version that the project \
            skipped, according to its release list. It blocks when a pod with that tag is not Ready. If all are \
            Ready, the tag may belong to a private build, so it only warns.",
        why: "The mistyped version is stored in the cluster's configuration, and each node that is rebuilt \
            gets it.",
        fix: "Correct the version wherever the installer keeps it, then in the manifest.",
        sources: &["https://github.com/Azure/acs-engine/issues/2022"],
    };
    type Facts<'a> = Part<'a, Pods>;

    fn run(change: &Change, pods: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let uses = pods.all().filter(|(template, _)| is_system(&template.workload));
        let uses = uses.flat_map(|(template, pod)| {
            template.containers.iter().map(move |container| (template, container, pod))
        });
        for ((workload, image), uses) in
            group_by(uses, |(template, container, _)| (&template.workload, &container.image))
        {
            let Ok(image) = image.parse::<ImageRef>() else { continue };
            let Some(releases) = change.knowledge.releases(image.name()) else { continue };
            let Some(version) = image.tag().and_then(|tag| tag.parse().ok()) else { continue };
            let release_status = change.release_status(releases, &version);
            out.examined(usize::from(release_status != ReleaseStatus::BeyondData));
            if release_status != ReleaseStatus::NeverReleased {
                continue;
            }
            let version = version.upstream().to_string();
            let severity = if uses.iter().all(|(.., pod)| pod.is_serving()) { Warning } else { Blocker };
            out.finding(
                severity,
                workload.subject(),
                format!("no such release: {} {version}{}", releases.name, did_you_mean(releases, &version)),
            )
            .evidence([format!(
                "{image} is the image of {}",
                join_with_commas(uses.iter().map(|(.., pod)| &pod.name))
            )])
            .references(&releases.sources)
            .on_pods(uses.len())
            .aspect(version);
        }
        Ok(())
    }
}
