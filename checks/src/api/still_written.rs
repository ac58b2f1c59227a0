//! The check `api/still-written`, which reports that a live object was last written through an API that this upgrade
//! removes.

use holdshort_engine::Hint;
use holdshort_engine::knowledge::Removal;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{ApiWrites, HelmReleases, Write, WrittenObject};

use super::{GUIDE, removed_by_change, target_minor};

pub struct StillWritten;

/// Field managers that are part of the control plane. They are upgraded with the cluster, so their writes are ignored.
const CONTROL_PLANE_MANAGERS: [&str; 4] =
    ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "api-priority-and-fairness"];

impl Check for StillWritten {
    const ID: &'static str = "api/still-written";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "A live object was last written through an API that this upgrade removes",
        trigger: "An object's managedFields or last-applied annotation shows that API, and nothing has written the \
            object through a remaining API since. An object that Helm wrote is checked through its release instead, \
            if that can be read.",
        why: "The object itself remains, unless its kind has no replacement. The client that wrote it will fail on \
            its next write.",
        fix: "Migrate the manifest or upgrade the program that wrote it.",
        sources: &[GUIDE],
    };
    type Facts<'a> = (Part<'a, ApiWrites>, Hint<'a, HelmReleases>);

    fn run(
        change: &Change,
        (objects, Hint(releases)): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let removals: Vec<_> = removed_by_change(change, target_minor(change, out)?)?.collect();
        out.examined(removals.len());
        // A Helm upgrade that changes only the API version leaves no trace in managedFields, so the release's stored
        // manifest is more reliable.
        let is_covered_by_helm_release = |object: &WrittenObject| {
            releases.is_some_and(|all| !all.is_empty())
                && object
                    .writes
                    .iter()
                    .max_by_key(|write| write.at)
                    .is_some_and(|write| write.manager == "helm")
        };
        for object in objects.iter().filter(|object| !is_covered_by_helm_release(object)) {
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

/// Returns the removed API that the object was last written through, with a line of evidence. An old managedFields
/// entry stays for as long as its manager owns one field, so only the newest write counts.
fn last_use<'a>(
    object: &WrittenObject,
    removal: impl Fn(&str) -> Option<&'a Removal>,
) -> Option<(&'a Removal, String)> {
    let client_writes = object
        .writes
        .iter()
        .filter(|write| !CONTROL_PLANE_MANAGERS.iter().any(|prefix| write.manager.starts_with(prefix)));
    match client_writes.max_by_key(|write| (write.at, removal(&write.api).is_none())) {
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
