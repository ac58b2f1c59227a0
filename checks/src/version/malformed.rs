//! The check `version/malformed`, which reports that a version is malformed.

use holdshort_engine::platform::PlatformProfile;
use holdshort_engine::prelude::*;
use holdshort_model::{Version, WrittenVersion};

use super::{KUBERNETES, PlannedVersion, did_you_mean, planned_versions};

pub struct Malformed;

impl Check for Malformed {
    const ID: &'static str = "version/malformed";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A version is malformed",
        trigger: "A Kubernetes version, or that of a well-known component, is not two or three numbers with an \
            optional suffix, or has a suffix that the platform does not use. A component's `latest` or `stable` is \
            not malformed, but cannot be checked.",
        why: "Installers paste the text into download URLs, so the mistake only shows on the first node.",
        fix: "Write it as 1.34, 1.34.3 or 1.34.3+rke2r1.",
        sources: &[],
    };
    type Facts<'a> = ();

    fn run(change: &Change, (): (), out: &mut Outcome) -> Result<(), Gap> {
        let from = change.plan.kubernetes.from.clone().filter(|from| from.valid().is_none()).map(|version| {
            PlannedVersion {
                subject: KUBERNETES.into(),
                path: "kubernetes.from".into(),
                version,
                releases: change.knowledge.kubernetes(),
            }
        });
        for planned in planned_versions(change).into_iter().chain(from) {
            out.examined(1);
            let name = &planned.releases.name;
            let message = match &planned.version {
                WrittenVersion::Malformed(text)
                    if planned.subject != KUBERNETES && ["latest", "stable"].contains(&text.as_str()) =>
                {
                    out.gap(gaps::unversioned().about(&planned.subject));
                    continue;
                }
                WrittenVersion::Malformed(text) => {
                    format!("`{text}` is not a {name} version{}", did_you_mean(planned.releases, text))
                }
                WrittenVersion::Valid(version) if planned.subject == KUBERNETES => {
                    let Some(suggested) = corrected_suffix(version, change.profile().ok()) else { continue };
                    format!(
                        "`{version}` has the wrong suffix for a {name} version on this platform; did you mean {suggested}?"
                    )
                }
                WrittenVersion::Valid(_) => continue,
            };
            out.finding(Blocker, &planned.subject, message)
                .evidence([planned.evidence(change)])
                .aspect(&planned.version);
        }
        Ok(())
    }
}

/// Returns the corrected Kubernetes version if its suffix cannot be right. Other vendor suffixes are accepted.
fn corrected_suffix(version: &Version, profile: Option<&PlatformProfile>) -> Option<String> {
    let (written, upstream) = (version.to_string(), version.upstream().to_string());
    let suggested = match profile.and_then(|profile| profile.versions.revision_prefix) {
        _ if written == upstream => return None,
        _ if version.patch().is_none() => {
            let dotted = written.replacen(['-', '+'], ".", 1);
            if dotted.parse::<Version>().is_ok() { dotted } else { upstream }
        }
        Some(prefix) => format!("{upstream}+{prefix}{}", version.revision().unwrap_or(1)),
        None if version.revision().is_some() && profile.is_some_and(|profile| !profile.is_generic()) => {
            upstream
        }
        None => return None,
    };
    (suggested != written).then_some(suggested)
}
