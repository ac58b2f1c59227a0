//! The check `api/still-written`, which reports that a live object was last written through an API that this upgrade
//! removes.

use holdshort_engine::Hint;
use holdshort_engine::knowledge::Removal;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{ApiWrites, HelmReleases, Write, WrittenObject};

use super::{GUIDE, crossed, target};

pub struct StillWritten;

/// The control plane is upgraded with the cluster.
const OWN: [&str; 4] =
    ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "api-priority-and-fairness"];

impl Check for StillWritten {
    const ID: &'static str = "api/still-written";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A live object was last written through an API that this upgrade removes",
        trigger: "An object's managedFields or last-applied annotation shows that API, and nobody has written it through a \
            surviving one since. What Helm wrote is judged by its release, if that can be read.",
        why: "The object itself survives, unless its kind has no successor. Whatever wrote it will fail the next time.",
        fix: "Migrate the manifest or upgrade the program that wrote it.",
        sources: &[GUIDE],
    };
    type Facts<'a> = (Part<'a, ApiWrites>, Hint<'a, HelmReleases>);

    fn run(
        change: &Change,
        (objects, Hint(releases)): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let removals: Vec<_> = crossed(change, target(change, out)?)?.collect();
        out.examined(removals.len());
        // An upgrade that changes only the API leaves no trace in managedFields. The release's own record is right.
        let is_helms = |object: &WrittenObject| {
            releases.is_some_and(|all| !all.is_empty())
                && object
                    .writes
                    .iter()
                    .max_by_key(|write| write.at)
                    .is_some_and(|write| write.manager == "helm")
        };
        for object in objects.iter().filter(|object| !is_helms(object)) {
            let removal = |api: &str| {
                removals.iter().find(|removal| removal.kind == object.kind && removal.api == api).copied()
            };
            let Some((removal, evidence)) = last_use(object, removal) else { continue };
            let Removal { api, removed, .. } = removal;
            out.finding(
                Warning,
                &object.subject,
                format!("it was last written as {api}, which {removed} removes"),
            )
            .evidence([evidence])
            .fix(format!("Migrate what wrote it. {}", removal.advice()))
            .symptom();
        }
        Ok(())
    }
}

/// An old entry stays for as long as its manager owns one field, so only the newest write says anything.
fn last_use<'a>(
    object: &WrittenObject,
    removal: impl Fn(&str) -> Option<&'a Removal>,
) -> Option<(&'a Removal, String)> {
    let theirs = object.writes.iter().filter(|write| !OWN.iter().any(|own| write.manager.starts_with(own)));
    match theirs.max_by_key(|write| (write.at, removal(&write.api).is_none())) {
        Some(Write { manager, api, at }) => {
            let when = at.map(|at| format!(" at {at}")).unwrap_or_default();
            Some((removal(api)?, format!("{manager} wrote {} as {api}{when}", object.subject)))
        }
        None => Some((
            removal(object.recorded.as_ref()?)?,
            format!("the last-applied annotation of {} says so", object.subject),
        )),
    }
}
