//! The check `aws/version-not-offered`, which reports that EKS does not offer the target.

use holdshort_engine::prelude::*;

use super::on_moving_control_plane;
use crate::facts::EksVersions;

pub struct VersionNotOffered;

impl Check for VersionNotOffered {
    const ID: &'static str = "aws/version-not-offered";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "EKS does not offer the target",
        trigger: "A hop's minor is not among those that EKS supports in the region.",
        why: "EKS refuses it. It takes a minor only, and chooses the patch itself.",
        fix: "Choose a minor that is offered.",
        sources: &["https://docs.aws.amazon.com/eks/latest/userguide/update-cluster.html"],
    };
    type Facts<'a> = &'a EksVersions;

    fn applies(change: &Change) -> Result<(), Gap> {
        on_moving_control_plane(change)
    }

    fn run(change: &Change, offered: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let current = change.from().ok().map(|from| from.minor());
        out.examined(0);
        for hop in change.hops()?.into_iter().map(|hop| hop.minor()).filter(|hop| Some(*hop) > current) {
            out.examined(1);
            if !offered.iter().any(|version| version.minor() == hop) {
                out.finding(Blocker, "Component/kubernetes", format!("EKS does not offer {hop}"))
                    .evidence([format!("it offers {}", all_of(offered.iter()))])
                    .aspect(hop);
            }
        }
        Ok(())
    }
}
