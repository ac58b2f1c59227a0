//! The check `version/malformed`, which reports that a version is not a version.

use holdshort_engine::platform::PlatformProfile;
use holdshort_engine::prelude::*;
use holdshort_model::{Version, WrittenVersion};

use super::{KUBERNETES, Stated, did_you_mean, stated};

pub struct Malformed;

impl Check for Malformed {
    const ID: &'static str = "version/malformed";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A version is not a version",
        trigger: "A Kubernetes version, or that of a well-known component, is not two or three numbers with an \
            optional suffix; or its suffix is not the platform's. A component's `latest` or `stable` \
            is not malformed, but says nothing that can be checked.",
        why: "Installers paste the text into download addresses, and find out on the first node.",
        fix: "Write it as 1.34, 1.34.3 or 1.34.3+rke2r1.",
        sources: &[],
    };
    type Facts<'a> = ();

    fn run(change: &Change, (): (), out: &mut Outcome) -> Result<(), Gap> {
        let from =
            change.plan.kubernetes.from.clone().filter(|from| from.valid().is_none()).map(|version| Stated {
                subject: KUBERNETES.into(),
                path: "kubernetes.from".into(),
                version,
                releases: change.knowledge.kubernetes(),
            });
        for stated in stated(change).into_iter().chain(from) {
            out.examined(1);
            let name = &stated.releases.name;
            let message = match &stated.version {
                WrittenVersion::Malformed(text)
                    if stated.subject != KUBERNETES && ["latest", "stable"].contains(&text.as_str()) =>
                {
                    out.gap(gaps::unversioned().about(&stated.subject));
                    continue;
                }
                WrittenVersion::Malformed(text) => {
                    format!("`{text}` is not a {name} version{}", did_you_mean(stated.releases, text))
                }
                WrittenVersion::Valid(version) if stated.subject == KUBERNETES => {
                    let Some(meant) = with_right_suffix(version, change.profile().ok()) else { continue };
                    format!("`{version}` does not end as a {name} version does here; did you mean {meant}?")
                }
                WrittenVersion::Valid(_) => continue,
            };
            out.finding(Blocker, &stated.subject, message)
                .evidence([stated.evidence(change)])
                .aspect(&stated.version);
        }
        Ok(())
    }
}

/// What a Kubernetes version should be, if its suffix cannot be right. Vendors' other suffixes are let be.
fn with_right_suffix(version: &Version, profile: Option<&PlatformProfile>) -> Option<String> {
    let (written, upstream) = (version.to_string(), version.upstream().to_string());
    let meant = match profile.and_then(|profile| profile.versions.revision_prefix) {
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
    (meant != written).then_some(meant)
}
