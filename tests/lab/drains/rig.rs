//! Sets a scenario up on the real server and really drains it. It plays the kubelets and the installer; the scheduler,
//! the controllers and the eviction endpoint are Kubernetes' own.

use std::collections::VecDeque;
use std::thread::sleep;
use std::time::{Duration, Instant};

use holdshort_mock_servers::lab::{Client, Method};
use holdshort_mock_servers::objects::{Patch, object, waiting};
use serde_json::{Value, json};

use super::scenario::{CRASHES, DRIVER, HOST, Scenario, Setup, Way};

const PAUSE: Duration = Duration::from_millis(300);
/// The scheduler tries a pod again within a second or two of a change.
const RETRY: Duration = Duration::from_secs(4);
/// A drain in which nothing has changed for this long has stalled.
const STALL: Duration = Duration::from_secs(12);
const GIVE_UP: Duration = Duration::from_mins(5);
const CORDON: &str = "node.kubernetes.io/unschedulable";

pub struct Rig<'a> {
    client: &'a Client,
    scenario: &'a Scenario,
    /// The pods that controllers are to keep in being, DaemonSets aside.
    replicas: usize,
    daemons: usize,
    pods: Vec<Pod>,
    changed: Instant,
}

#[derive(Clone, PartialEq)]
struct Pod {
    name: String,
    uid: String,
    node: Option<String>,
    phase: String,
    owner: String,
    crashes: bool,
    is_refused: bool,
    is_terminating: bool,
}

impl<'a> Rig<'a> {
    pub fn set_up(client: &'a Client, scenario: &'a Scenario) -> Self {
        let mut rig =
            Self { client, scenario, replicas: 0, daemons: 0, pods: Vec::new(), changed: Instant::now() };
        scenario.nodes.iter().for_each(|node| rig.add_node(node.clone()));
        for setup in &scenario.setup {
            match setup {
                Setup::Create(made) => {
                    client.create([made.clone()]);
                    rig.replicas += made["spec"]["replicas"].as_u64().unwrap_or(0) as usize;
                    if made["kind"] == "DaemonSet" {
                        rig.daemons += 1;
                        (0..scenario.nodes.len())
                            .for_each(|index| rig.await_daemons(&scenario.node_name(index)));
                    }
                    if made["apiVersion"] == "apps/v1" || made["kind"] == "Pod" {
                        rig.settle();
                    }
                }
                Setup::PatchNode(index, patch) => {
                    let part = if patch["status"].is_object() { "/status" } else { "" };
                    rig.patch(&format!("/api/v1/nodes/{}{part}", scenario.node_name(*index)), patch);
                }
                Setup::PatchPod(workload, patch) => {
                    let pod = rig.pods.iter().find(|pod| pod.name.starts_with(workload)).unwrap();
                    rig.patch(&format!("{}/status", rig.path(pod)), patch);
                }
            }
        }
        rig.settle();
        rig.until(|rig| rig.budgets().iter().all(|budget| budget["status"]["conditions"].is_array()));
        rig
    }

    /// The rule that other tools go by.
    pub fn a_budget_allows_none(&self) -> bool {
        let is_in_use = |budget: &&Value| budget["spec"]["selector"].is_object();
        self.budgets().iter().filter(is_in_use).any(|budget| budget["status"]["disruptionsAllowed"] == 0)
    }

    /// Returns the nodes that did not empty.
    pub fn drain(mut self) -> Vec<String> {
        let pool = self
            .scenario
            .nodes
            .iter()
            .filter(|node| node["metadata"]["labels"]["agentpool"] == self.scenario.name);
        let mut old: VecDeque<_> =
            pool.map(|node| node["metadata"]["name"].as_str().unwrap().to_owned()).collect();
        let (at_once, mut successors) = match self.scenario.way {
            Way::InPlace { at_once } => (at_once, VecDeque::new()),
            Way::Surge(nodes) => (nodes, old.iter().map(|name| self.successor(name)).collect()),
        };
        successors
            .drain(..at_once.min(successors.len()))
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|node| self.join(node));
        let mut window: Vec<(String, Vec<String>)> = Vec::new();
        loop {
            while let Some(node) = old.pop_front_if(|_| window.len() < at_once) {
                self.cordon(&node, true);
                self.look();
                let is_due = |pod: &&Pod| {
                    pod.node.as_ref() == Some(&node) && !["DaemonSet", "Node"].contains(&pod.owner.as_str())
                };
                let due = self.pods.iter().filter(is_due).map(|pod| pod.uid.clone()).collect();
                window.push((node, due));
                // So that the scheduler knows of the cordon before the first replacement exists.
                sleep(PAUSE);
            }
            self.look();
            if window.is_empty() || self.changed.elapsed() > STALL {
                return window.into_iter().map(|(node, _)| node).collect();
            }
            let is_left = |due: &[String]| self.pods.iter().any(|pod| due.contains(&pod.uid));
            let Some(empty) = window.iter().position(|(_, due)| !is_left(due)) else {
                // Evicting a pod that is replaced under its name meanwhile takes the server ten seconds.
                self.pods
                    .iter()
                    .filter(|pod| !pod.is_terminating && window.iter().any(|(_, due)| due.contains(&pod.uid)))
                    .for_each(|pod| self.evict(pod));
                sleep(PAUSE);
                continue;
            };
            let (node, _) = window.remove(empty);
            self.settle();
            match self.scenario.way {
                Way::InPlace { .. } => self.cordon(&node, false),
                Way::Surge(_) => {
                    self.remove(&node);
                    successors.pop_front().into_iter().for_each(|node| self.join(node));
                }
            }
            self.settle();
        }
    }

    fn path(&self, pod: &Pod) -> String {
        format!("/api/v1/namespaces/{}/pods/{}", self.scenario.name, pod.name)
    }

    fn patch(&self, path: &str, patch: &Value) {
        let status = self.client.send(Method::PATCH, path, patch);
        assert!(matches!(status, 200 | 404), "{path}: {status}");
    }

    fn list(&self, root: &str, resource: &str) -> Vec<Value> {
        let mut all =
            self.client.get(&format!("{root}/namespaces/{}/{resource}", self.scenario.name)).unwrap();
        std::mem::take(all["items"].as_array_mut().unwrap())
    }

    fn budgets(&self) -> Vec<Value> {
        self.list("/apis/policy/v1", "poddisruptionbudgets")
    }

    fn evict(&self, pod: &Pod) {
        let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.name}, "deleteOptions": {"preconditions": {"uid": pod.uid}}});
        self.client.send(Method::POST, &format!("{}/eviction", self.path(pod)), &eviction);
    }

    /// With the taint, which the node controller adds in a real cluster.
    fn cordon(&mut self, node: &str, on: bool) {
        let path = format!("/api/v1/nodes/{node}");
        let mut taints =
            self.client.get(&path).unwrap()["spec"]["taints"].as_array().cloned().unwrap_or_default();
        taints.retain(|taint| taint["key"] != CORDON);
        taints.extend(on.then(|| json!({"key": CORDON, "effect": "NoSchedule"})));
        self.patch(&path, &json!({"spec": {"unschedulable": on, "taints": taints}}));
        self.changed = Instant::now();
    }

    fn add_node(&self, node: Value) {
        let name = node["metadata"]["name"].as_str().unwrap();
        let limit = self.scenario.attach_limit.map(|count| {
            let drivers = json!([{"name": DRIVER, "nodeID": name, "allocatable": {"count": count}}]);
            object("storage.k8s.io/v1", "CSINode", name).with(json!({"spec": {"drivers": drivers}}))
        });
        self.client.create(limit.into_iter().chain([node.clone()]));
    }

    fn successor(&self, old: &str) -> Value {
        let (model, name) = (self.client.get(&format!("/api/v1/nodes/{old}")).unwrap(), format!("{old}-new"));
        let labels = model["metadata"]["labels"].clone().with(json!({HOST: name}));
        // Only a taint that the whole pool has is part of how its nodes are made.
        let taints = |index| {
            self.client.get(&format!("/api/v1/nodes/{}", self.scenario.node_name(index))).unwrap()["spec"]["taints"].take()
        };
        let is_of_pool = (0..self.scenario.nodes.len()).all(|index| taints(index) == model["spec"]["taints"]);
        let spec = if is_of_pool { model["spec"].clone() } else { json!({}) };
        object("v1", "Node", &name)
            .with(json!({"metadata": {"labels": labels}, "spec": spec, "status": model["status"]}))
    }

    /// A real node gets its DaemonSets' pods before it is Ready for others.
    fn join(&mut self, node: Value) {
        let name = node["metadata"]["name"].as_str().unwrap().to_owned();
        self.add_node(node.with(json!({"spec": {"unschedulable": true}})));
        self.await_daemons(&name);
        self.cordon(&name, false);
        self.settle();
    }

    fn remove(&mut self, node: &str) {
        self.client.delete(&format!("/api/v1/nodes/{node}"));
        for pod in self.pods.iter().filter(|pod| pod.node.as_deref() == Some(node)) {
            self.client.send(Method::DELETE, &self.path(pod), &json!({}));
        }
        self.changed = Instant::now();
    }

    fn await_daemons(&mut self, node: &str) {
        let is_there = |pod: &&Pod| pod.owner == "DaemonSet" && pod.node.as_deref() == Some(node);
        self.until(|rig| rig.pods.iter().filter(is_there).count() >= rig.daemons);
    }

    /// Until every replica exists, and runs or has been refused for good.
    fn settle(&mut self) {
        self.until(|rig| {
            let owned =
                rig.pods.iter().filter(|pod| ["ReplicaSet", "StatefulSet"].contains(&pod.owner.as_str()));
            let is_final =
                |pod: &Pod| pod.phase != "Pending" || (pod.is_refused && rig.changed.elapsed() > RETRY);
            owned.filter(|pod| !pod.is_terminating).count() == rig.replicas && rig.pods.iter().all(is_final)
        });
    }

    fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        self.look();
        while !holds(self) {
            assert!(began.elapsed() < GIVE_UP, "{} does not settle", self.scenario.name);
            sleep(PAUSE);
            self.look();
        }
    }

    /// Also starts the pods that have a node, and ends those that are terminating.
    fn look(&mut self) {
        let pod = |pod: Value| {
            let text = |pointer| pod.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
            Pod {
                name: text("/metadata/name").unwrap(),
                uid: text("/metadata/uid").unwrap(),
                node: text("/spec/nodeName"),
                phase: text("/status/phase").unwrap(),
                owner: text("/metadata/ownerReferences/0/kind").unwrap_or_default(),
                crashes: pod["metadata"]["labels"][CRASHES] == "true",
                is_terminating: text("/metadata/deletionTimestamp").is_some(),
                is_refused: pod["status"]["conditions"][0]["reason"] == "Unschedulable",
            }
        };
        let pods: Vec<_> = self.list("/api/v1", "pods").into_iter().map(pod).collect();
        for pod in pods.iter().filter(|pod| pod.node.is_some() && pod.phase == "Pending") {
            let ready =
                json!({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}});
            let status = if pod.crashes { waiting("Running", "CrashLoopBackOff", 9) } else { ready };
            self.patch(&format!("{}/status", self.path(pod)), &status);
        }
        for pod in pods.iter().filter(|pod| pod.is_terminating) {
            if self.budgets().iter().all(|budget| budget["status"]["disruptedPods"][&pod.name].is_null()) {
                self.client.send(
                    Method::DELETE,
                    &self.path(pod),
                    &json!({"gracePeriodSeconds": 0, "preconditions": {"uid": pod.uid}}),
                );
            }
        }
        if pods != self.pods {
            (self.pods, self.changed) = (pods, Instant::now());
        }
    }
}
