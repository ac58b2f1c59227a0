//! Makes a scenario from a seed. Each is built round one rule, with sizes on both sides of where that rule bites.
//! Nothing here knows whether a scenario stalls: only the real drain says.

use holdshort_mock_servers::objects::{Patch, waiting};
use serde_json::{Value, json};

use super::scenario::{HOST, Scenario, Setup, Way, ZONE, container, node_terms, requesting, towards};

type Build = fn(&mut Scenario);

pub const RULES: [(&str, Build); 26] = [
    ("budget as a number", numbers),
    ("budget as a percentage", percentages),
    ("overlapping budgets", overlapping),
    ("empty selector", empty_selector),
    ("unready pods", unready),
    ("DaemonSet, mirror and finished pods", exempt),
    ("bare pods", bare),
    ("pool left alone", left_alone),
    ("requests", requests),
    ("init and sidecar containers", init_containers),
    ("overhead", overhead),
    ("extended resources", extended),
    ("pod count", pod_count),
    ("DaemonSets' share", daemon_share),
    ("taints", taints),
    ("node selector", node_selector),
    ("node affinity", node_affinity),
    ("pod affinity", pod_affinity),
    ("pod anti-affinity", anti_affinity),
    ("topology spread", spread),
    ("host ports", host_ports),
    ("volume zones", volume_zones),
    ("local volumes", local_volumes),
    ("attach limits", attach_limits),
    ("workloads that compete", competition),
    ("priorities", priorities),
];

pub fn generate(seed: u64) -> Scenario {
    let (rule, build) = RULES[seed as usize % RULES.len()];
    let mut scenario = Scenario::empty(seed, rule);
    build(&mut scenario);
    for index in 0..scenario.pick(&[0, 1, 1, 2]) {
        let (name, replicas) = (format!("other{index}"), scenario.pick(&[1, 2, 3]));
        scenario.deployment(&name, replicas, json!({}));
        if scenario.pick(&[false, true]) && rule != "empty selector" {
            scenario.budget(&name, json!({"maxUnavailable": 1}));
        }
    }
    scenario
}

fn roomy(s: &mut Scenario) -> usize {
    let nodes = s.pick(&[2, 3, 4]);
    s.add_nodes(nodes, 1, json!({}));
    nodes
}

/// Nodes with a few slots each, nearly all taken by `web`. `allocatable` is that of a node with so many.
fn crowded(s: &mut Scenario, allocatable: impl Fn(usize) -> Value) -> usize {
    let (nodes, each, spare) = (s.pick(&[2, 3, 3, 4]), s.pick(&[2, 3]), s.pick(&[0, 0, 0, 1]));
    s.add_nodes(nodes, 1, allocatable(each + spare));
    nodes * each
}

fn half_cores(slots: usize) -> Value {
    json!({"cpu": format!("{}m", slots * 500 + 100)})
}

fn web(s: &mut Scenario, replicas: usize, spec: Value) {
    s.deployment("web", replicas, spec);
    s.usual_budget(replicas);
}

fn numbers(s: &mut Scenario) {
    roomy(s);
    let (replicas, down) = (s.pick(&[1, 2, 3, 4]), s.pick(&[0, 1]));
    s.deployment("web", replicas, json!({}));
    let spec = s.pick(&[json!({"maxUnavailable": down}), json!({"minAvailable": replicas - down})]);
    s.budget("web", spec);
}

fn percentages(s: &mut Scenario) {
    roomy(s);
    let (replicas, percent) = (s.pick(&[1, 2, 3, 4, 5]), s.pick(&[50, 60, 70, 80, 100]));
    s.deployment("web", replicas, json!({}));
    let [least, most] = [percent, 100 - percent].map(|share| format!("{share}%"));
    let spec = s.pick(&[
        json!({"minAvailable": least}),
        json!({"minAvailable": least}),
        json!({"maxUnavailable": most}),
    ]);
    s.budget("web", spec);
}

fn overlapping(s: &mut Scenario) {
    roomy(s);
    s.deployment("web", 3, json!({}));
    s.deployment("api", 2, json!({}));
    s.budget("web", json!({"maxUnavailable": 2}));
    let (operator, apps) = s.pick(&[
        ("In", ["web", "api"]),
        ("In", ["api", "db"]),
        ("NotIn", ["other0", "other1"]),
        ("In", ["db", "api"]),
    ]);
    let selector = json!({"matchExpressions": [{"key": "app", "operator": operator, "values": apps}]});
    s.budget("second", json!({"maxUnavailable": 1, "selector": selector}));
}

fn empty_selector(s: &mut Scenario) {
    roomy(s);
    s.deployment("web", 3, json!({}));
    match s.pick(&[0, 1, 2, 3]) {
        0 => s.budget("all", json!({"maxUnavailable": 0, "selector": {}})),
        1 => s.budget("all", json!({"maxUnavailable": 1, "selector": {}})),
        2 => s.create("policy/v1", "PodDisruptionBudget", "none", json!({"spec": {"maxUnavailable": 0}})),
        _ => {
            s.usual_budget(3);
            s.budget("all", json!({"maxUnavailable": 1, "selector": {}}));
        }
    }
}

fn unready(s: &mut Scenario) {
    roomy(s);
    let (healthy, broken) = s.pick(&[(0, 1), (0, 2), (2, 1), (3, 1), (3, 0), (2, 0)]);
    s.deployment("web", healthy, json!({}));
    if broken > 0 {
        s.deployment("web-crashes", broken, json!({}));
    } else {
        s.setup.push(Setup::PatchPod("web", waiting("Running", "", 0)));
    }
    let (down, policy) = (s.pick(&[1, 1, 2]), s.pick(&["IfHealthyBudget", "IfHealthyBudget", "AlwaysAllow"]));
    s.budget("web", json!({"maxUnavailable": down, "unhealthyPodEvictionPolicy": policy}));
}

fn exempt(s: &mut Scenario) {
    let nodes = roomy(s);
    let on_first = json!({"nodeName": s.node_name(0), "restartPolicy": "Never"});
    match s.pick(&[0, 1, 2]) {
        0 => s.workload("DaemonSet", "web-agent", json!({}), json!({})),
        1 => {
            let owner = json!([{"apiVersion": "v1", "kind": "Node", "name": s.node_name(0), "uid": "0", "controller": true}]);
            let mirror = json!({"metadata": {"annotations": {"kubernetes.io/config.mirror": "0"}, "ownerReferences": owner}});
            s.create("v1", "Pod", "web-static", s.template("web-static", on_first).with(mirror));
        }
        _ => {
            let finished = json!({"status": {"phase": s.pick(&["Succeeded", "Failed"])}});
            s.create("v1", "Pod", "web-done", s.template("web-done", on_first).with(finished));
        }
    }
    let replicas = s.pick(&[0, 2, 2]);
    s.deployment("web", replicas, json!({}));
    let spec = s.pick(&[
        json!({"minAvailable": 2}),
        json!({"minAvailable": nodes + 2}),
        json!({"maxUnavailable": 1}),
    ]);
    s.budget("web", spec);
}

fn bare(s: &mut Scenario) {
    roomy(s);
    let (pods, replicas) = (s.pick(&[1, 2]), s.pick(&[0, 2, 2]));
    for name in ["web-a", "web-b"].into_iter().take(pods) {
        s.create("v1", "Pod", name, s.template(name, json!({})));
    }
    s.deployment("web", replicas, json!({}));
    let spec =
        s.pick(&[json!({"minAvailable": 1}), json!({"minAvailable": 2}), json!({"maxUnavailable": 1})]);
    s.budget("web", spec);
}

fn left_alone(s: &mut Scenario) {
    let (nodes, other) = (roomy(s), format!("{}-other", s.name));
    s.add_nodes(1, 1, json!({}));
    s.patch_node(nodes, json!({"metadata": {"labels": {"agentpool": other}}}));
    let pool = s.pick(&[other.clone(), other, s.name.clone()]);
    s.deployment("web", 2, json!({"nodeSelector": {"agentpool": pool}}));
    s.budget("web", json!({"maxUnavailable": 0}));
}

fn requests(s: &mut Scenario) {
    let (replicas, asked) = match s.pick(&[true, false]) {
        true => (crowded(s, half_cores), json!({"cpu": "0.5"})),
        false => (
            crowded(s, |slots| json!({"memory": format!("{}Mi", slots * 1024 + 512)})),
            json!({"memory": "1Gi"}),
        ),
    };
    web(s, replicas, requesting(asked));
}

fn init_containers(s: &mut Scenario) {
    let replicas = crowded(s, half_cores);
    let init = |cpu: &str| container("init", json!({"cpu": cpu}));
    let sidecar = container("sidecar", json!({"cpu": "200m"})).with(json!({"restartPolicy": "Always"}));
    let (main, before) = s.pick(&[
        ("100m", json!([init("500m")])),
        ("300m", json!([sidecar])),
        ("100m", json!([sidecar, init("300m")])),
        ("100m", json!([init("300m"), sidecar])),
    ]);
    web(s, replicas, requesting(json!({"cpu": main})).with(json!({"initContainers": before})));
}

fn overhead(s: &mut Scenario) {
    let replicas = crowded(s, half_cores);
    let class = json!({"handler": "sandbox", "overhead": {"podFixed": {"cpu": "300m"}}});
    let class = s.create_global("node.k8s.io/v1", "RuntimeClass", "sandbox", class);
    web(s, replicas, requesting(json!({"cpu": "200m"})).with(json!({"runtimeClassName": class})));
}

fn extended(s: &mut Scenario) {
    let replicas = crowded(s, |slots| json!({"lab.invalid/gpu": slots.to_string()}));
    s.add_nodes(1, 1, json!({}));
    web(s, replicas, requesting(json!({"lab.invalid/gpu": "1"})));
}

fn pod_count(s: &mut Scenario) {
    let replicas = crowded(s, |slots| json!({"pods": slots.to_string()}));
    web(s, replicas, json!({}));
}

/// A surge node would take a replacement, were it not for the DaemonSet's pod or the size of the first node.
fn daemon_share(s: &mut Scenario) {
    s.way = s.pick(&[Way::Surge(1), Way::Surge(1), s.way]);
    let nodes = s.pick(&[2, 3]);
    s.add_nodes(nodes, 1, half_cores(3));
    s.workload("DaemonSet", "agent", json!({}), requesting(json!({"cpu": "500m"})));
    s.deployment("web", nodes * 2, requesting(json!({"cpu": "500m"})));
    // As when a kubelet's reserve was raised: the pods stay, and a new node has less.
    let slots = s.pick(&[1, 2, 3]);
    (0..nodes).for_each(|index| {
        s.setup.push(Setup::PatchNode(index, json!({"status": {"allocatable": half_cores(slots)}})))
    });
    s.usual_budget(nodes * 2);
}

fn taints(s: &mut Scenario) {
    let (nodes, replicas) = (roomy(s), s.pick(&[2, 3, 4]));
    let toleration = s.pick(&[
        json!([]),
        json!([]),
        json!([{"key": "dedicated", "value": "db"}]),
        json!([{"key": "dedicated", "value": "batch", "effect": "NoExecute"}]),
        json!([{"key": "dedicated", "operator": "Exists"}]),
        json!([{"operator": "Exists"}]),
    ]);
    let taint = json!({"spec": {"taints": [{"key": "dedicated", "value": "batch", "effect": "NoSchedule"}]}});
    let is_late = s.pick(&[true, false]);
    (1..nodes).filter(|_| !is_late).for_each(|index| s.patch_node(index, taint.clone()));
    web(s, replicas, json!({"tolerations": toleration}));
    let first = s.pick(&[0, 1]);
    (first..nodes).filter(|_| is_late).for_each(|index| s.setup.push(Setup::PatchNode(index, taint.clone())));
}

/// Gives one or two of the nodes a label that the others have with another value. It may be taken off again.
fn few_chosen(s: &mut Scenario, spec: Value) {
    let (nodes, chosen, replicas) = (roomy(s), s.pick(&[1, 1, 2]), s.pick(&[2, 3]));
    let label = |value| json!({"metadata": {"labels": {"generation": value}}});
    (0..nodes).for_each(|index| s.patch_node(index, label(if index + chosen >= nodes { "5" } else { "3" })));
    web(s, replicas, spec);
    if s.pick(&[false, false, true]) {
        s.setup.push(Setup::PatchNode(nodes - 1, label("3")));
    }
}

fn node_selector(s: &mut Scenario) {
    few_chosen(s, json!({"nodeSelector": {"generation": "5"}}));
}

fn node_affinity(s: &mut Scenario) {
    let (operator, value) = s.pick(&[("In", "5"), ("NotIn", "3"), ("Gt", "4"), ("Lt", "9")]);
    let terms = node_terms("generation", operator, json!([value]));
    few_chosen(
        s,
        json!({"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}}),
    );
}

fn pod_affinity(s: &mut Scenario) {
    let (nodes, key, replicas) = (s.pick(&[2, 3, 4]), s.pick(&[HOST, HOST, ZONE]), s.pick(&[2, 3]));
    s.add_nodes(nodes, 2, json!({}));
    let sought = s.pick(&["cache", "cache", "web"]);
    let place = s.pick(&[json!({}), json!({"nodeSelector": {HOST: s.node_name(nodes - 1)}})]);
    s.deployment("cache", 1, place);
    web(s, replicas, towards("podAffinity", json!({"app": sought}), key));
}

/// A pod of `web` on every node or zone, or all but one. Two Deployments may share the budget.
fn one_each(s: &mut Scenario, domains: usize, spec: impl Fn(&str) -> Value) {
    let replicas = s.pick(&[domains - 1, domains, domains, domains + 1]);
    let names = s.pick(&[&["web"][..], &["web", "web-canary"]]);
    names.iter().for_each(|name| s.deployment(name, replicas, spec(name)));
    s.usual_budget(replicas * names.len());
}

fn anti_affinity(s: &mut Scenario) {
    let (nodes, zones, key) = (s.pick(&[3, 4]), s.pick(&[2, 3]), s.pick(&[HOST, HOST, ZONE]));
    s.add_nodes(nodes, zones, json!({}));
    if s.pick(&[false, false, false, true]) {
        s.deployment("loner", nodes - 1, towards("podAntiAffinity", json!({"tier": "web"}), HOST));
        return web(s, 2, json!({}));
    }
    one_each(s, if key == HOST { nodes } else { zones }, |name| {
        towards("podAntiAffinity", json!({"app": name}), key)
    });
}

fn host_ports(s: &mut Scenario) {
    let nodes = roomy(s);
    let other =
        s.pick(&[json!({"hostPort": 81}), json!({"protocol": "UDP"}), json!({"hostIP": "127.0.0.1"})]);
    one_each(s, nodes, |name| {
        let port = json!({"containerPort": 80, "hostPort": 80}).with(if name == "web" {
            json!({})
        } else {
            other.clone()
        });
        json!({"containers": [container("main", json!({})).with(json!({"ports": [port]}))]})
    });
}

fn spread(s: &mut Scenario) {
    let (nodes, zones, key) = (s.pick(&[2, 3, 3, 4]), s.pick(&[2, 3]), s.pick(&[HOST, HOST, ZONE]));
    s.add_nodes(nodes, zones, json!({}));
    let replicas = nodes * s.pick(&[2, 2, 3]) + s.pick(&[0, 0, 1]);
    let rule = json!({"labelSelector": {"matchLabels": {"app": "web"}}, "topologyKey": key, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"});
    let rule = rule.with(s.pick(&[
        json!({}),
        json!({}),
        json!({"matchLabelKeys": ["pod-template-hash"]}),
        json!({"maxSkew": 2}),
        json!({"nodeTaintsPolicy": "Honor"}),
        json!({"nodeTaintsPolicy": "Honor", "maxSkew": 2, "minDomains": nodes}),
    ]));
    web(s, replicas, json!({"topologySpreadConstraints": [rule]}));
}

fn volume_zones(s: &mut Scenario) {
    let (nodes, zones, replicas) = (s.pick(&[2, 3, 4]), s.pick(&[2, 2, 3]), s.pick(&[3, 4, 5, 6]));
    s.add_nodes(nodes, zones, json!({}));
    let is_by_label = s.pick(&[false, false, true]);
    let volumes = (0..replicas).map(|index| {
        let zone = format!("z{}", index % zones.min(nodes));
        s.disk(index).with(match is_by_label {
            true => json!({"metadata": {"labels": {ZONE: zone}}}),
            false => json!({"spec": {"nodeAffinity": {"required": node_terms(ZONE, "In", json!([zone]))}}}),
        })
    });
    s.stateful(volumes.collect());
    s.usual_budget(replicas);
}

fn local_volumes(s: &mut Scenario) {
    let nodes = roomy(s);
    let replicas = nodes + s.pick(&[0, 0, 1]);
    let volumes = (0..replicas).map(|index| {
        let affinity = json!({"required": node_terms(HOST, "In", json!([s.node_name(index % nodes)]))});
        json!({"spec": {"local": {"path": "/mnt/data"}, "nodeAffinity": affinity}})
    });
    s.stateful(volumes.collect());
    s.usual_budget(replicas);
}

fn attach_limits(s: &mut Scenario) {
    let (nodes, spare) = (s.pick(&[2, 3]), s.pick(&[0, 0, 1]));
    s.add_nodes(nodes, 1, json!({}));
    s.attach_limit = Some(2 + spare);
    s.stateful((0..2 * nodes).map(|index| s.disk(index)).collect());
    s.usual_budget(2 * nodes);
}

/// Pods of three sizes fill most of the nodes, so that what fits depends on who comes first.
fn competition(s: &mut Scenario) {
    let nodes = s.pick(&[3, 4]);
    s.add_nodes(nodes, 1, half_cores(4));
    let mut left = nodes * 4 - s.pick(&[0, 1, 2, 3, 4]);
    for (name, size) in [("big", 2), ("web", 1), ("batch", 1)] {
        let replicas = if name == "batch" { left } else { s.pick(&[2, 3, nodes]).min(left / size) };
        left -= replicas * size;
        s.deployment(name, replicas, requesting(json!({"cpu": format!("{}m", size * 500)})));
        if name == "web" || s.pick(&[false, true]) {
            s.budget(name, json!({"maxUnavailable": 1}));
        }
    }
}

fn priorities(s: &mut Scenario) {
    let nodes = s.pick(&[2, 3]);
    s.add_nodes(nodes, 1, half_cores(3));
    let policy = s.pick(&["PreemptLowerPriority", "Never", "Never"]);
    let class = json!({"value": 1000, "preemptionPolicy": policy});
    let class = s.create_global("scheduling.k8s.io/v1", "PriorityClass", "high", class);
    web(s, 2 * nodes, requesting(json!({"cpu": "500m"})).with(json!({"priorityClassName": class})));
    let fillers = nodes - s.pick(&[0, 0, 1]);
    s.deployment("batch", fillers, requesting(json!({"cpu": "500m"})));
}
