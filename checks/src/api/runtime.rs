//! The check `api/runtime`, which reports that the target's kubelet cannot use a node's container runtime.

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::Minor;
use holdshort_model::facts::{Node, Nodes};

use super::upgrades_in_place;

pub struct Runtime;

impl Check for Runtime {
    const ID: &'static str = "api/runtime";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The target's kubelet cannot use a node's container runtime",
        trigger: "A node runs Docker through dockershim and the target is 1.24 or later, or containerd before 1.6 and it is \
            1.26 or later. That blocks where nodes are upgraded in place, and warns where new machines take their place. \
            containerd 1.x warns from 1.36 on. RKE2 and k3s bring their own, and a plan may list a newer one.",
        why: "The upgraded kubelet does not start, and its node does not come back.",
        fix: "Move the nodes to a current containerd, or put cri-dockerd in front of Docker, before the kubelet.",
        sources: &[
            "https://github.com/containerd/containerd/issues/7799",
            "https://github.com/containerd/containerd/blob/HEAD/RELEASES.md",
        ],
    };
    type Facts<'a> = Part<'a, Nodes>;

    fn run(change: &Change, nodes: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        if change.profile()?.components.brings_runtime {
            return Err(Gap::not_applicable("the distribution brings its own runtime"));
        }
        let (target, in_place) = (change.to()?.minor(), upgrades_in_place(change)?);
        // One that is installed after a hop comes too late for it.
        let planned_for = |minor| {
            let minor = Minor::new(1, minor);
            let in_time = change.plan.components.iter().filter(|component| {
                component.name == "containerd"
                    && !component.remove
                    && component.before.as_ref().is_none_or(|hop| hop.minor() <= minor)
                    && component.after.as_ref().is_none_or(|hop| hop.minor() < minor)
            });
            in_time.filter_map(|component| Some(component.release()?.minor())).max()
        };
        let trouble = |node: &Node| {
            let is_crossed = |minor| {
                target >= Minor::new(1, minor)
                    && node.kubelet.valid().is_some_and(|kubelet| kubelet.minor() < Minor::new(1, minor))
            };
            let at = |minor| {
                planned_for(minor).or(node.runtime_version("containerd").map(|version| version.minor()))
            };
            if at(24).is_none()
                && node.runtime.starts_with("docker://")
                && !node.has_cri_dockerd
                && is_crossed(24)
            {
                Some((true, "1.24 has no dockershim"))
            } else if at(26).is_some_and(|version| version < Minor::new(1, 6)) && is_crossed(26) {
                Some((true, "1.26 needs containerd 1.6 or later"))
            } else if at(38).is_some_and(|version| version.major < 2)
                && in_place
                && target >= Minor::new(1, 36)
            {
                Some((
                    false,
                    "containerd 1.x is not supported from 1.36 on, and is due to stop working in 1.38",
                ))
            } else {
                None
            }
        };
        let touched = nodes.machines().filter(|node| change.touches(node) && !node.runtime.is_empty());
        let (unreadable, judged): (Vec<_>, Vec<_>) = touched.partition(|node| {
            node.runtime.starts_with("containerd://") && node.runtime_version("containerd").is_none()
        });
        for node in unreadable {
            let detail = "nodes report no readable version of containerd";
            out.gap(
                Gap::new(Cause::Unparsable, detail, "run `containerd --version` there")
                    .routine()
                    .about(&node.name),
            );
        }
        out.examined(judged.len());
        let troubled = judged.into_iter().filter_map(|node| Some((node, trouble(node)?)));
        for ((pool, (is_fatal, message)), nodes) in
            group_by(troubled, |(node, trouble)| (node.group(), *trouble))
        {
            out.finding(
                if is_fatal && in_place { Blocker } else { Warning },
                format!("Pool/{pool}"),
                message,
            )
            .evidence(nodes.iter().map(|(node, _)| format!("{} runs {}", node.name, node.runtime)))
            .on_nodes(nodes.iter().map(|(node, _)| &node.name))
            .aspect(message);
        }
        Ok(())
    }
}
