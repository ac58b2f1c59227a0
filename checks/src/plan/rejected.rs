//! The check `plan/rejected-by-tool`, which reports that the tool that the file was written for will reject it.

use holdshort_model::plan::RemarkKind;

use super::report_remarks;
use holdshort_engine::prelude::*;

pub struct Rejected;

impl Check for Rejected {
    const ID: &'static str = "plan/rejected-by-tool";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The tool that the file was written for will reject it",
        trigger: "A Terraform plan gives an EKS node group a `release_version` of a different minor from its \
            `version`, or rotates an AKS pool that has no `temporary_name_for_rotation`. An eksctl file with an \
            unquoted version, or with an apiVersion that eksctl has dropped, only warns.",
        why: "Terraform fails only during the apply, when the control plane may already have been upgraded. eksctl \
            stops before it changes anything, and holdshort has checked the file as it was evidently intended.",
        fix: "Correct the file.",
        sources: &[
            "https://docs.aws.amazon.com/eks/latest/APIReference/API_UpdateNodegroupVersion.html",
            "https://github.com/hashicorp/terraform-provider-azurerm/tree/HEAD/internal/services/containers",
            "https://github.com/eksctl-io/eksctl/tree/HEAD/pkg/eks/testdata",
        ],
    };
    type Facts<'a> = ();

    fn run(change: &Change, (): (), out: &mut Outcome) -> Result<(), Gap> {
        report_remarks(change, RemarkKind::FailsMidway, Blocker, out)?;
        report_remarks(change, RemarkKind::Rejected, Warning, out)
    }
}
