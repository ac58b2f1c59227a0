use std::collections::BTreeSet;

use holdshort_model::Version;
use holdshort_model::facts::{Node, Nodes, Pods};

use crate::detect::group_by;
use crate::knowledge::Addon;
use crate::prelude::*;
use crate::presence::{Naming, Presence, Sight};

pub struct Behind;

const FOLLOWERS: [&str; 4] = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"];

impl Check for Behind {
    const ID: &'static str = "verify/behind";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "Part of the cluster is not at the target",
        trigger: "The API server, a kubelet of the plan's pools or a static control-plane pod is below the target; a \
            kube-proxy DaemonSet is below its minor; or a component runs an older version than the plan gives.",
        why: "An installer can exit with 0 and leave nodes or add-ons behind, which the next upgrade then takes too \
            far from the API server.",
        fix: "Find out why the installer passed over it, and run that part again.",
        sources: &["https://kubernetes.io/releases/version-skew-policy/"],
    };
    type Facts<'a> = (&'a Nodes, &'a Pods, Sight<'a>);

    fn run(change: &Change, (nodes, pods, sight): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let (to, server) = (change.to()?, change.from()?);
        let target = |node: &Node| change.kept_back_at(node).unwrap_or(to);
        let mut behind = Vec::new();
        if server.compare(to).is_lt() && pods.statics("kube-apiserver").next().is_none() {
            behind.push(("Component/kube-apiserver".to_owned(), to, format!("it answers as {server}")));
        }
        for node in nodes.machines().filter(|node| change.touches(node) && !node.leaving) {
            match node.kubelet.valid() {
                Some(kubelet) if kubelet.compare(target(node)).is_ge() => {}
                _ => behind.push((
                    format!("Pool/{}", node.group()),
                    target(node),
                    format!("{} is at {}", node.name, node.kubelet),
                )),
            }
        }
        for (template, pod) in pods.all().filter(|(template, _)| template.workload.is_per_node()) {
            let (workload, node) = (&template.workload, pod.node.as_ref().and_then(|name| nodes.named(name)));
            if !FOLLOWERS.contains(&workload.name.as_str()) || node.is_some_and(|node| !change.touches(node))
            {
                continue;
            }
            let to = node.map_or(to, target);
            let is_behind = |version: &Version| match workload.is_static(&workload.name) {
                true => version.upstream().compare(to).is_lt(),
                false => version.minor() < to.minor(),
            };
            match template.main_container(&workload.name).and_then(|container| container.version()) {
                Some(version) if is_behind(&version) => {
                    behind.push((workload.subject(), to, format!("{} runs {version}", pod.name)))
                }
                Some(_) => {}
                None => out.gap(gaps::unversioned().about(workload.subject())),
            }
        }
        for (subject, lines) in group_by(behind, |(subject, ..)| subject.clone()) {
            let to = lines.iter().map(|it| it.1).max_by_key(|it| it.sort_key()).unwrap_or(to);
            out.finding(Blocker, &subject, format!("{subject} is not at {to}"))
                .evidence(lines.iter().map(|it| &it.2));
        }
        components(change, sight, out);
        Ok(())
    }
}

fn components(change: &Change, sight: Sight, out: &mut Outcome) {
    let unseen = |name| {
        let detail = "the cluster does not show which version of a planned component runs";
        Gap::new(Cause::NotVisible, detail, "look at it on a node, or with `helm list`").routine().about(name)
    };
    change
        .plan
        .components
        .iter()
        .filter(|component| component.chart)
        .for_each(|chart| out.gap(unseen(chart.name.as_str())));
    let names =
        BTreeSet::from_iter(change.plan.components.iter().filter(|it| !it.chart).map(|it| it.name.as_str()));
    for name in names {
        let bare = Naming { name, images: &[], namespace: None, charts: &[] };
        let Presence { running, planned, .. } =
            Presence::of(change.knowledge.addon(name).map_or(bare, Addon::naming), change, sight);
        let Some(planned) =
            planned.iter().filter_map(|(_, it)| it.version.clone()).max_by_key(Version::sort_key)
        else {
            planned.iter().filter(|(_, it)| !it.build.is_empty()).for_each(|_| out.gap(unseen(name)));
            continue;
        };
        if running.iter().all(|instance| instance.version.is_none()) {
            out.gap(unseen(name));
        }
        let old =
            running.iter().filter(|it| it.version.as_ref().is_some_and(|own| own.compare(&planned).is_lt()));
        let lines =
            Vec::from_iter(old.map(|instance| format!("{} runs {}", instance.subject, instance.build)));
        if !lines.is_empty() {
            out.finding(Blocker, format!("Component/{name}"), format!("{name} is not at {planned}"))
                .evidence(lines)
                .aspect("plan");
        }
    }
}
