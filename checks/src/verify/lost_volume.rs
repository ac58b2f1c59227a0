//! The check `verify/lost-volume`, which reports that a PersistentVolumeClaim has lost its volume, or a volume has
//! failed.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_engine::Hint;
use holdshort_engine::prelude::*;
use holdshort_model::Facts;
use holdshort_model::facts::{BoundClaim, BoundClaims, FailedVolumes, Pods, Volumes};

use super::{Before, EXISTED_BEFORE};

pub struct LostVolume;

impl Check for LostVolume {
    const ID: &'static str = "verify/lost-volume";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A PersistentVolumeClaim has lost its volume, or a volume has failed",
        trigger: "A PersistentVolumeClaim is Lost, or is bound to a PersistentVolume that does not exist. A \
            PersistentVolume that is Failed warns. Each is only a note if a snapshot from before the change shows the same.",
        why: "A pod that has the volume mounted goes on running, and then cannot start on any other node.",
        fix: "If the disk still exists, create its PersistentVolume again with the same name and a claimRef to the \
            claim. Otherwise restore the data from a backup. Do not restart the pods that mount it until then.",
        sources: &["https://kubernetes.io/docs/concepts/storage/persistent-volumes/#phase"],
    };
    type Facts<'a> = (
        Option<Part<'a, BoundClaims>>,
        Option<&'a Volumes>,
        Option<Part<'a, FailedVolumes>>,
        Hint<'a, Pods>,
        Hint<'a, Before>,
    );

    fn run(
        _: &Change,
        (claims, volumes, failed, Hint(pods), Hint(before)): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let claims = claims.as_ref().map_or(&[][..], |claims| claims.0.as_slice());
        out.examined(claims.len() + volumes.map_or(0, |volumes| volumes.len()));
        let was_broken = |subject: &String| {
            before.is_some_and(|it| it.predates_change() && it.broken_storage.contains(subject))
        };
        let severity = |subject: &String| if was_broken(subject) { Note } else { Blocker };

        let lost = without_volume(claims, volumes);
        let mounts = pods.filter(|_| !lost.is_empty()).map(pods_by_claim).unwrap_or_default();
        for claim in lost {
            let (subject, BoundClaim { namespace, name, volume, is_lost }) = (claim_subject(claim), claim);
            let state = if *is_lost {
                format!("its phase is Lost; it was bound to the PersistentVolume {volume}")
            } else {
                format!("it is bound to the PersistentVolume {volume}, which does not exist")
            };
            let mounting_pods = mounts.get(&(namespace.as_str(), name.as_str()));
            out.finding(
                severity(&subject),
                &subject,
                format!("claim {namespace}/{name} has lost its volume"),
            )
            .evidence([state])
            .evidence(mounting_pods.map(|pods| format!("it is mounted by {}", join_with_commas(pods))))
            .evidence(was_broken(&subject).then_some(EXISTED_BEFORE));
        }
        for volume in failed.iter().flat_map(|failed| failed.iter()) {
            let subject = volume_subject(&volume.name);
            let reason =
                if volume.message.is_empty() { String::new() } else { format!(": {}", volume.message) };
            // A volume fails only when it is reclaimed, so its claim is gone and no pod needs it.
            let severity = if was_broken(&subject) { Note } else { Warning };
            out.finding(severity, &subject, format!("volume {} has failed", volume.name))
                .evidence([format!("its phase is Failed{reason}")])
                .evidence(was_broken(&subject).then_some(EXISTED_BEFORE))
                .fix("Read its events, and the log of its CSI driver. Delete it by hand if its data is not needed.");
        }
        Ok(())
    }
}

/// The subjects that this check would report on a snapshot's facts.
pub fn broken_subjects(facts: &Facts) -> BTreeSet<String> {
    let volumes = facts.get::<Volumes>().whole().ok();
    let claims = facts.get::<BoundClaims>().value().map_or(&[][..], |claims| claims.0.as_slice());
    let failed: Vec<&String> = match facts.get::<FailedVolumes>().value() {
        Some(failed) => failed.iter().map(|volume| &volume.name).collect(),
        // A snapshot from an earlier holdshort release has no volume phases, so every unbound volume counts as failed.
        None => volumes
            .iter()
            .flat_map(|all| all.iter())
            .filter(|it| it.claim.is_none())
            .map(|it| &it.name)
            .collect(),
    };
    let lost = without_volume(claims, volumes).into_iter().map(claim_subject);
    lost.chain(failed.into_iter().map(|name| volume_subject(name))).collect()
}

/// A claim stays `Bound` until the controller notices that its volume is gone.
fn without_volume<'a>(claims: &'a [BoundClaim], volumes: Option<&Volumes>) -> Vec<&'a BoundClaim> {
    let names = volumes.map(|volumes| BTreeSet::from_iter(volumes.iter().map(|volume| &volume.name)));
    let is_missing =
        |volume: &String| !volume.is_empty() && names.as_ref().is_some_and(|all| !all.contains(volume));
    claims.iter().filter(|claim| claim.is_lost || is_missing(&claim.volume)).collect()
}

/// The names of the pods that mount each claim, by its namespace and name.
fn pods_by_claim(pods: &Pods) -> BTreeMap<(&str, &str), Vec<&str>> {
    let mut mounts = BTreeMap::<_, Vec<_>>::new();
    for (template, pod) in pods.all() {
        for claim in &template.claims {
            mounts
                .entry((template.workload.namespace.as_str(), claim.as_str()))
                .or_default()
                .push(pod.name.as_str());
        }
    }
    mounts
}

fn claim_subject(claim: &BoundClaim) -> String {
    format!("PersistentVolumeClaim/{}/{}", claim.namespace, claim.name)
}

fn volume_subject(name: &str) -> String {
    format!("PersistentVolume/{name}")
}
