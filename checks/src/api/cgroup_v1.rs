//! The check `api/cgroup-v1`, which reports that a node has cgroup v1, which the target's kubelet refuses.

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{Cgroups, Nodes};

use super::upgrades_in_place;

pub struct CgroupV1;

/// How `osImage` begins for the systems that boot with cgroup v1 unless they are told otherwise.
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
        trigger: "The change goes to 1.35 or later, and the metrics of one kubelet of each pool, system and kernel show cgroup \
            v1. That blocks where nodes are upgraded in place, and warns elsewhere. Where the metrics cannot be read, a \
            system that has cgroup v1 by default warns.",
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
        let (doubtful, sound): (Vec<_>, Vec<_>) = touched.partition(|node| node.may_have_cgroup_v1());
        out.examined(sound.len());
        for ((pool, system, kernel), nodes) in group_by(doubtful, |node| node.kind()) {
            let reported = nodes.iter().find_map(|node| cgroups.as_ref()?.0.get_key_value(&node.name));
            out.examined(reported.map_or(0, |_| nodes.len()));
            let (severity, message, sign) = match reported {
                Some((name, 1)) => (
                    if in_place { Blocker } else { Warning },
                    "has",
                    format!("the kubelet of {name} says so"),
                ),
                Some(_) => continue,
                None if V1_BY_DEFAULT.iter().any(|old| format!("{system} ").starts_with(old)) => {
                    (Warning, "may have", format!("that is the default of {system}"))
                }
                None => {
                    let remedy = "run `stat -fc %T /sys/fs/cgroup` on a node";
                    out.gap(
                        Gap::new(Cause::NotVisible, "the cgroup version of some nodes is not known", remedy)
                            .routine()
                            .about(pool),
                    );
                    continue;
                }
            };
            out.finding(
                severity,
                format!("Pool/{pool}"),
                format!("pool {pool} {message} cgroup v1, which a kubelet refuses from 1.35 on"),
            )
            .evidence([
                sign,
                format!("its nodes of that kind are {}", all_of(nodes.iter().map(|node| &node.name))),
            ])
            .on_nodes(nodes.iter().map(|node| &node.name))
            .aspect(format!("{system} {kernel}"));
        }
        Ok(())
    }
}
