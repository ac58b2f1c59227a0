//! The check `drain/local-data`, which reports that data on the nodes' own disks will be lost.

use std::collections::BTreeSet;

use holdshort_engine::prelude::*;
use holdshort_engine::rollout::NodeFacts;
use holdshort_model::check_ids;
use holdshort_model::facts::{Pods, Template, Volumes};

use super::{DRAINING, by_workload, evicted, workloads};

pub struct LocalData;

impl Check for LocalData {
    const ID: &'static str = check_ids::LOCAL_DATA;
    const DOC: Doc = Doc {
        worst: Warning,
        title: "Data on the nodes' own disks will be lost",
        trigger: "A pod has a local or hostPath PersistentVolume on a node that is replaced or reimaged, which warns, \
            or an emptyDir on disk, which is a note.",
        why: "An emptyDir goes with its pod. A local volume goes with its node, and its claim stays bound to it.",
        fix: "Copy out what is needed, or move it to a volume that outlives the node.",
        sources: &[DRAINING, "https://kubernetes.io/docs/concepts/storage/volumes/#local"],
    };
    type Facts<'a> = (NodeFacts<'a>, Part<'a, Pods>, Part<'a, Volumes>);

    fn run(
        change: &Change,
        (node_facts, pods, volumes): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let schedule = node_facts.schedule(change)?;
        out.examined(schedule.node_count());
        let local = volumes.iter().filter(|volume| volume.is_local);
        let local: BTreeSet<_> = local.filter_map(|volume| volume.claim.as_ref()?.split_once('/')).collect();
        let has_local =
            |it: &Template| it.claims.iter().any(|claim| local.contains(&(&it.workload.namespace, claim)));
        let mut wiped = evicted(&schedule, &pods, has_local);
        wiped.retain(|evicted| evicted.from.iter().any(|(_, rollout)| !rollout.keeps_disks()));
        let lines = by_workload(&wiped);
        if !lines.is_empty() {
            let message =
                format!("the local volumes of {} go with their nodes", count(lines.len(), "workload"));
            out.finding(Warning, change.subject(), message)
                .evidence(lines)
                .on_objects(workloads(&wiped))
                .aspect("volumes");
        }
        let emptied = evicted(&schedule, &pods, |template| template.has_scratch);
        let lines = by_workload(&emptied);
        if !lines.is_empty() {
            let message =
                format!("the drain empties the emptyDir volumes of {}", count(lines.len(), "workload"));
            out.finding(Note, change.subject(), message)
                .evidence(lines)
                .on_objects(workloads(&emptied))
                .fix("Nothing, if they hold only what can be made again. `kubectl drain` needs --delete-emptydir-data.");
        }
        Ok(())
    }
}
