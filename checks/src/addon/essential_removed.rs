//! The check `addon/essential-removed`, which reports that the plan removes an essential add-on.

use holdshort_engine::prelude::*;

/// Each add-on's name, as an EKS add-on or a Helm chart, and what breaks without it.
const ESSENTIALS: [(&str, &str); 8] = [
    ("vpc-cni", "new pods get no IP address"),
    ("aws-vpc-cni", "new pods get no IP address"),
    ("cilium", "new pods get no IP address"),
    ("tigera-operator", "new pods get no IP address"),
    ("kube-proxy", "Service routing is no longer updated when pods change"),
    ("coredns", "DNS names in the cluster no longer resolve"),
    ("aws-ebs-csi-driver", "EBS volumes can no longer be attached"),
    ("karpenter", "no node is launched for pending pods"),
];

pub struct EssentialRemoved;

impl Check for EssentialRemoved {
    const ID: &'static str = "addon/essential-removed";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "The plan removes an essential add-on",
        trigger: "The plan removes a network plug-in, kube-proxy, CoreDNS, the EBS CSI driver or Karpenter, and does \
            not install it again.",
        why: "Unless something else has taken over its job, workloads fail as soon as it is gone.",
        fix: "Make sure that its replacement is running first. To keep an EKS add-on running unmanaged, set \
            `preserve`.",
        sources: &["https://docs.aws.amazon.com/eks/latest/userguide/removing-an-add-on.html"],
    };
    type Facts<'a> = ();

    fn run(change: &Change, (): (), out: &mut Outcome) -> Result<(), Gap> {
        let components = &change.plan.components;
        out.examined(components.iter().filter(|component| component.remove).count());
        for (name, consequence) in ESSENTIALS {
            let entries = Vec::from_iter(components.iter().filter(|component| component.name == name));
            let is_reinstalled = entries.iter().any(|component| !component.remove);
            if !is_reinstalled && let Some(removed) = entries.first() {
                out.finding(Warning, removed.subject(), format!("the plan removes {name}"))
                    .evidence([format!("unless something else does its job, {consequence}")]);
            }
        }
        Ok(())
    }
}
