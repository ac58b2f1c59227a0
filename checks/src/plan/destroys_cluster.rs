//! The check `plan/replaces-cluster`, which reports that the Terraform plan will delete the cluster.

use holdshort_model::plan::RemarkKind;

use super::report_remarks;
use holdshort_engine::prelude::*;

pub struct DestroysCluster;

impl Check for DestroysCluster {
    const ID: &'static str = "plan/replaces-cluster";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The Terraform plan will delete the cluster",
        trigger: "The cluster's resource is to be deleted, or deleted and created again.",
        why: "Every workload and all of the cluster's state are deleted with it. One changed attribute can force a \
            replacement, and is easily missed in a long plan.",
        fix: "Undo the change that forces the replacement, or add a `moved` block if the resource was only renamed. \
            If it is intended, pass --skip plan/replaces-cluster.",
        sources: &["https://developer.hashicorp.com/terraform/internals/json-format"],
    };
    type Facts<'a> = ();

    fn run(change: &Change, (): (), out: &mut Outcome) -> Result<(), Gap> {
        report_remarks(change, RemarkKind::DestroysCluster, Blocker, out)
    }
}
