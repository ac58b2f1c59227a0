//! The check `api/cgroup-v1`, which reports that a node has cgroup v1, which the target's kubelet refuses.

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Cgroups, Nodes};

use super::upgrades_in_place;

pub struct CgroupV1;

/// The `osImage` prefixes of the operating systems that boot with cgroup v1 by default.
const V1_BY_DEFAULT: [&str; 10] = [
    "Ubuntu 18.",
    "Ubuntu 20.",
    "Debian GNU/Linux 10 ",
    "CentOS Linux ",
    "Red Hat Enterprise Linux 8",
    "Red Hat Enterprise Linux Server 7",
    "Rocky Linux 8",
    "AlmaLinux 8",
    "Oracle Linux Server 8",
    "Amazon Linux 2 ",
];

impl Check for CgroupV1 {
    const ID: &'static str = "api/cgroup-v1";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A node has cgroup v1, which the target's kubelet refuses",
        trigger: "The target is 1.35 or later, and a kubelet's metrics show cgroup v1. One kubelet is sampled for \
            each combination of pool, operating system and kernel. It blocks if nodes are upgraded in place, and \
            warns otherwise. If the metrics cannot be read, an operating system that defaults to cgroup v1 warns.",
        why: "The upgraded kubelet exits at once.",
        fix: "Boot the nodes with cgroup v2, or set failCgroupV1: false in the new kubelet's configuration.",
        sources: &["https://github.com/kubernetes/kubernetes/pull/134744"],
    };
    type Facts<'a> = (Part<'a, Nodes>, Option<Part<'a, Cgroups>>);

    fn applies(change: &Change) -> Result<(), Gap> {
        if change.to()?.minor() >= Cgroups::V2_ONLY {
            Ok(())
        } else {
            Err(Gap::not_applicable("the target still runs on cgroup v1"))
        }
    }

    fn run(change: &Change, (nodes, cgroups): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let in_place = upgrades_in_place(change)?;
        let touched = nodes.machines().filter(|node| change.touches(node));
        let (maybe_v1, known_v2): (Vec<_>, Vec<_>) = touched.partition(|node| node.may_have_cgroup_v1());
        out.examined(known_v2.len());
        for ((pool, system, kernel), nodes) in group_by(maybe_v1, |node| node.kind()) {
            let reported = nodes.iter().find_map(|node| cgroups.as_ref()?.0.get_key_value(&node.name));
            out.examined(reported.map_or(0, |_| nodes.len()));
            let (severity, verb, evidence) = match reported {
                Some((name, 1)) => (
                    if in_place { Blocker } else { Warning },
                    "has",
                    format!("the kubelet of {name} reports it"),
                ),
                Some(_) => continue,
                None if V1_BY_DEFAULT.iter().any(|old| format!("{system} ").starts_with(old)) => {
                    (Warning, "may have", format!("that is the default of {system}"))
                }
                None => {
                    let remedy = "run `stat -fc %T /sys/fs/cgroup` on a node";
                    out.gap(
                        Gap::new(Cause::NotVisible, "the cgroup version of some nodes is not known", remedy)
                            .strict_only()
                            .about(pool),
                    );
                    continue;
                }
            };
            out.finding(
                severity,
                format!("Pool/{pool}"),
                format!("pool {pool} {verb} cgroup v1, which a kubelet refuses from 1.35 on"),
            )
            .evidence([
                evidence,
                format!(
                    "the nodes with that operating system and kernel are {}",
                    join_with_commas(nodes.iter().map(|node| &node.name))
                ),
            ])
            .on_nodes(nodes.iter().map(|node| &node.name))
            .aspect(format!("{system} {kernel}"));
        }
        Ok(())
    }
}
