//! The check `addon/essential-removed`, which reports that the plan removes an add-on that the cluster cannot do
//! without.

use holdshort_engine::prelude::*;

/// Each by its name as an EKS add-on or a chart, with what stops without it.
const ESSENTIALS: [(&str, &str); 8] = [
    ("vpc-cni", "new pods get no address"),
    ("aws-vpc-cni", "new pods get no address"),
    ("cilium", "new pods get no address"),
    ("tigera-operator", "new pods get no address"),
    ("kube-proxy", "Services no longer follow their pods"),
    ("coredns", "names in the cluster no longer resolve"),
    ("aws-ebs-csi-driver", "EBS volumes can no longer be attached"),
    ("karpenter", "no node is launched for pending pods"),
];

pub struct EssentialRemoved;

impl Check for EssentialRemoved {
    const ID: &'static str = "addon/essential-removed";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "The plan removes an add-on that the cluster cannot do without",
        trigger: "A component that is removed is a network plug-in, kube-proxy, CoreDNS, the EBS CSI driver or \
            Karpenter, and the plan does not install it again.",
        why: "Unless something else has taken over its job, workloads fail as soon as it is gone.",
        fix: "Make sure that its successor is running first. To keep an EKS add-on running unmanaged, set `preserve`.",
        sources: &["https://docs.aws.amazon.com/eks/latest/userguide/removing-an-add-on.html"],
    };
    type Facts<'a> = ();

    fn run(change: &Change, (): (), out: &mut Outcome) -> Result<(), Gap> {
        let components = &change.plan.components;
        out.examined(components.iter().filter(|component| component.remove).count());
        for (name, loss) in ESSENTIALS {
            let own = Vec::from_iter(components.iter().filter(|component| component.name == name));
            if let Some(removed) = own.first().filter(|_| own.iter().all(|component| component.remove)) {
                out.finding(Warning, removed.subject(), format!("the plan removes {name}"))
                    .evidence([format!("unless something else does its job, {loss}")]);
            }
        }
        Ok(())
    }
}
