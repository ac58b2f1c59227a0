//! The facts of a cluster, as a guarded run needs them between its steps.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_engine::detect::is_system;
use holdshort_engine::target::cluster_state;
use holdshort_engine::{Clock, Engine, Policy};
use holdshort_model::facts::{ClusterId, Node, Nodes, Pod, Pods, Readiness, Role, Template};
use holdshort_model::run::{NodeView, Outage, Problem, View};
use holdshort_model::target::Target;
use holdshort_model::{Area, Cause, Facts, Finding, Gap, Plan, Severity, WrittenVersion};

use crate::health::{ETCD_PODS, is_essential, stale_proxy};

type Hosted<'a> = BTreeMap<&'a str, Vec<(&'a Template, &'a Pod)>>;

/// `engine` gives the problems, and only where `is_whole`. The nodes and the quorum do not depend on what it selects.
pub fn view(engine: &Engine, plan: &Plan, facts: &Facts, clock: Clock, is_whole: bool) -> Result<View, Gap> {
    let (nodes, pods, id) =
        (facts.get::<Nodes>().whole()?, facts.get::<Pods>().whole()?, facts.get::<ClusterId>().whole()?);
    // What such a server says of the nodes may come from its cache.
    if facts.get::<Readiness>().whole()?.failing.iter().any(|name| name.starts_with("etcd")) {
        let detail = "the API server answers, but its /readyz fails the etcd check";
        return Err(Gap::new(
            Cause::ServerError,
            detail,
            "if that lasts, look at etcd's members and their disks",
        ));
    }
    let change = engine.change(plan, facts, clock);
    let mut hosted = Hosted::new();
    for (template, pod) in pods.all().filter(|(template, _)| {
        template.workload.is_per_node() && (template.critical || is_system(&template.workload))
    }) {
        hosted.entry(pod.node.as_deref().unwrap_or_default()).or_default().push((template, pod));
    }
    // A line of a runbook may have no target. Its cluster is then judged as it is.
    let mut plan = plan.clone();
    plan.kubernetes.to.get_or_insert(WrittenVersion::Valid(change.from()?.clone()));
    let report = is_whole.then(|| engine.evaluate(&plan, facts, clock, Policy::default()));
    let state = cluster_state(&change, facts)?;
    let target = Target::at(
        &plan,
        plan.kubernetes.to.as_ref().and_then(WrittenVersion::valid).unwrap_or(change.from()?),
        &BTreeSet::new(),
    );
    let node_view = |node: &Node| {
        let wanted = target.of_node(node, state.labels_of(&node.name));
        let follows = wanted.is_some_and(|it| {
            let minor = target.control_plane.version().minor();
            it.names_image_or_template() || it.version.is_none_or(|own| own.version().minor() >= minor)
        });
        let in_plan = node.role == Role::ControlPlane || (follows && !node.leaving && !node.stopped);
        node_view(node, in_plan, nodes, &hosted)
    };
    Ok(View {
        server: id.server.clone(),
        uid: id.uid.clone(),
        is_whole,
        nodes: nodes.machines().map(node_view).collect(),
        state,
        problems: report
            .iter()
            .flat_map(|report| Problem::all_in(report, |finding| halts(finding, nodes, clock)))
            .collect(),
    })
}

/// Teams make claims and webhooks of their own all the time, and autoscalers nodes; their warnings are not the run's doing.
fn halts(finding: &Finding, nodes: &Nodes, clock: Clock) -> bool {
    let node = finding.subject.strip_prefix("Node/").and_then(|name| nodes.named(name));
    match finding.severity {
        Severity::Blocker => true,
        Severity::Warning => {
            finding.area() == Area::Health
                && !node.is_some_and(|node| !node.is_ready() && clock.is_recent(node.created))
        }
        Severity::Note => false,
    }
}

fn on<'a>(hosted: &'a Hosted, node: &Node) -> &'a [(&'a Template, &'a Pod)] {
    hosted.get(node.name.as_str()).map_or(&[], Vec::as_slice)
}

fn node_view(node: &Node, in_plan: bool, nodes: &Nodes, hosted: &Hosted) -> NodeView {
    let (name, pods) = (&node.name, on(hosted, node));
    let serving: BTreeSet<_> = pods
        .iter()
        .filter(|(_, pod)| pod.is_serving())
        .map(|(template, _)| template.workload.subject())
        .collect();
    let dead = pods.iter().filter(|(template, _)| {
        is_essential(&template.workload) && !serving.contains(&template.workload.subject())
    });
    let proxies = pods.iter().filter(|(template, _)| template.workload.is_static("kube-proxy"));
    let stale = proxies.filter_map(|(template, pod)| stale_proxy(template, pod, node).ok()?);
    let no_network = node.pressures.iter().filter(|pressure| pressure.name == "NetworkUnavailable");
    let flaws = match &node.not_ready {
        Some(condition) => vec![format!("{name} is not Ready: {condition}")],
        None => no_network
            .map(|condition| format!("{name} has no pod network: {condition}"))
            .chain(dead.map(|(_, pod)| pod.describe()))
            .chain(stale)
            .collect(),
    };
    NodeView {
        name: name.clone(),
        role: node.role,
        pool: node.group().to_owned(),
        in_plan,
        ready: node.is_ready(),
        is_unreachable: node.not_ready.as_ref().is_some_and(|condition| condition.name == "Ready is Unknown"),
        cordoned: node.cordoned,
        serving,
        flaws,
        outage: (node.role == Role::ControlPlane).then(|| outage(node, nodes, hosted)).flatten(),
    }
}

/// A pod is missed if another node with the same duties has one. Members outside pods show only as their node does.
fn outage(node: &Node, nodes: &Nodes, hosted: &Hosted) -> Option<Outage> {
    if let Some(condition) = &node.not_ready {
        return Some(Outage::Member(format!("control-plane node {} is not Ready: {condition}", node.name)));
    }
    let pod = |node, name| {
        on(hosted, node).iter().find(|(template, _)| template.workload.is_static(name)).map(|(_, pod)| *pod)
    };
    let down = |name| match pod(node, name) {
        Some(pod) => (!pod.is_serving()).then(|| pod.describe()),
        None => {
            let mut peers =
                nodes.iter().filter(|peer| peer.role == Role::ControlPlane && peer.duties == node.duties);
            peers.any(|peer| pod(peer, name).is_some()).then(|| format!("{} has no {name} pod", node.name))
        }
    };
    ETCD_PODS
        .into_iter()
        .find_map(down)
        .map(Outage::Member)
        .or_else(|| down("kube-apiserver").map(Outage::ApiServer))
}
