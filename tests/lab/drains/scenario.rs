//! A small cluster and a way to drain it. Its nodes and its namespace have its name, so many fit on one server.

use holdshort_mock_servers::objects::{Patch, namespace, node, object};
use serde_json::{Value, json};

pub const HOST: &str = "kubernetes.io/hostname";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const DRIVER: &str = "disk.lab.invalid";
/// A pod with this label crashes whenever it is started.
pub const CRASHES: &str = "crashes";

#[derive(Clone, Copy, Debug)]
pub enum Way {
    InPlace { at_once: usize },
    Surge(usize),
}

pub enum Setup {
    /// Each is left to settle before the next.
    Create(Value),
    PatchNode(usize, Value),
    /// The status of the workload's first pod.
    PatchPod(&'static str, Value),
}

pub struct Scenario {
    pub name: String,
    pub rule: &'static str,
    pub way: Way,
    /// Those in the pool that has the scenario's name are drained.
    pub nodes: Vec<Value>,
    pub attach_limit: Option<usize>,
    pub setup: Vec<Setup>,
    dice: u64,
}

impl Scenario {
    pub fn empty(seed: u64, rule: &'static str) -> Self {
        let name = format!("s{seed}");
        let (setup, way) = (vec![Setup::Create(namespace(&name))], Way::InPlace { at_once: 1 });
        let mut scenario = Self { name, rule, way, nodes: Vec::new(), attach_limit: None, setup, dice: seed };
        let [one, two] = [1, 2].map(|at_once| Way::InPlace { at_once });
        scenario.way =
            scenario.pick(&[one, one, one, one, one, one, two, Way::Surge(1), Way::Surge(1), Way::Surge(2)]);
        scenario
    }

    pub fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        self.dice = self.dice.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.dice ^ (self.dice >> 31)).wrapping_mul(0xd6e8_feb8_6659_fd93);
        let mixed = (mixed ^ (mixed >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
        among[(mixed >> 33) as usize % among.len()].clone()
    }

    pub fn plan(&self) -> Value {
        let pool = match self.way {
            Way::InPlace { at_once } => json!({"name": self.name, "max_unavailable": at_once}),
            Way::Surge(nodes) => json!({"name": self.name, "max_surge": nodes}),
        };
        json!({"holdshort": 1, "cluster": {"platform": "generic"}, "kubernetes": {"to": "1.34.3"}, "pools": [pool]})
    }

    pub fn node_name(&self, index: usize) -> String {
        format!("{}-n{index}", self.name)
    }

    /// The zones take turns.
    pub fn add_nodes(&mut self, count: usize, zones: usize, allocatable: Value) {
        for index in self.nodes.len()..self.nodes.len() + count {
            let name = self.node_name(index);
            let labels = json!({HOST: name, ZONE: format!("z{}", index % zones), "scenario": self.name, "agentpool": self.name});
            let patch = json!({"metadata": {"labels": labels}, "status": {"allocatable": allocatable}});
            self.nodes.push(node(&name, "v1.33.4").with(patch));
        }
    }

    pub fn patch_node(&mut self, index: usize, patch: Value) {
        self.nodes[index] = self.nodes[index].take().with(patch);
    }

    pub fn create(&mut self, api_version: &str, kind: &str, name: &str, body: Value) {
        let made = object(api_version, kind, &format!("{}/{name}", self.name));
        self.setup.push(Setup::Create(made.with(body)));
    }

    /// For what has no namespace. Returns its name.
    pub fn create_global(&mut self, api_version: &str, kind: &str, name: &str, body: Value) -> String {
        let name = format!("{}-{name}", self.name);
        self.setup.push(Setup::Create(object(api_version, kind, &name).with(body)));
        name
    }

    /// Labelled `app` with the name, and `tier` with the name's first word.
    pub fn template(&self, name: &str, spec: Value) -> Value {
        let usual = json!({"nodeSelector": {"scenario": self.name}, "terminationGracePeriodSeconds": 0, "containers": [container("main", json!({"cpu": "10m"}))]});
        let labels = json!({"app": name, "tier": name.split('-').next(), CRASHES: name.ends_with(CRASHES).to_string()});
        json!({"metadata": {"labels": labels}, "spec": usual.with(spec)})
    }

    pub fn workload(&mut self, kind: &str, name: &str, own: Value, spec: Value) {
        let common =
            json!({"selector": {"matchLabels": {"app": name}}, "template": self.template(name, spec)});
        self.create("apps/v1", kind, name, json!({"spec": common.with(own)}));
    }

    pub fn deployment(&mut self, name: &str, replicas: usize, spec: Value) {
        self.workload("Deployment", name, json!({"replicas": replicas}), spec);
    }

    /// `web`, with a volume for each pod. Each is a patch for its PersistentVolume.
    pub fn stateful(&mut self, volumes: Vec<Value>) {
        let size = json!({"storage": "1Gi"});
        let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": size}, "storageClassName": ""});
        for (index, patch) in volumes.iter().enumerate() {
            let name = format!("data-web-{index}");
            let spec = json!({"accessModes": ["ReadWriteOnce"], "capacity": size, "claimRef": {"namespace": self.name, "name": name}});
            let volume = json!({"spec": spec, "status": {"phase": "Bound"}}).with(patch.clone());
            let volume = self.create_global("v1", "PersistentVolume", &name, volume);
            let bound = json!({"annotations": {"pv.kubernetes.io/bind-completed": "yes"}});
            let spec = claim.clone().with(json!({"volumeName": volume}));
            self.create(
                "v1",
                "PersistentVolumeClaim",
                &name,
                json!({"metadata": bound, "spec": spec, "status": {"phase": "Bound"}}),
            );
        }
        let claims = json!([{"metadata": {"name": "data"}, "spec": claim}]);
        let own = json!({"replicas": volumes.len(), "serviceName": "web", "podManagementPolicy": "Parallel", "volumeClaimTemplates": claims});
        // A pod that went at once would be back under its name before the budget's controller had seen it go.
        self.workload("StatefulSet", "web", own, json!({"terminationGracePeriodSeconds": 30}));
    }

    pub fn disk(&self, index: usize) -> Value {
        json!({"spec": {"csi": {"driver": DRIVER, "volumeHandle": format!("{}-{index}", self.name)}}})
    }

    /// Over the pods of a tier, unless `spec` has a selector of its own.
    pub fn budget(&mut self, tier: &str, mut spec: Value) {
        if spec["selector"].is_null() {
            spec["selector"] = json!({"matchLabels": {"tier": tier}});
        }
        self.create(
            "policy/v1",
            "PodDisruptionBudget",
            &format!("{tier}-{}", self.setup.len()),
            json!({"spec": spec}),
        );
    }

    /// One that lets one or two of `web` go, written in any of the ways.
    pub fn usual_budget(&mut self, replicas: usize) {
        let down = self.pick(&[1, 1, 1, 1, 2]).min(replicas);
        let spec = self.pick(&[
            json!({"maxUnavailable": down}),
            json!({"minAvailable": replicas - down}),
            json!({"maxUnavailable": format!("{}%", 100 * down / replicas)}),
        ]);
        self.budget("web", spec);
    }
}

pub fn container(name: &str, requests: Value) -> Value {
    let mut limits = requests.clone();
    limits.as_object_mut().unwrap().retain(|name, _| name.contains('/'));
    json!({"name": name, "image": "registry.invalid/app:1", "resources": {"requests": requests, "limits": limits}})
}

pub fn requesting(requests: Value) -> Value {
    json!({"containers": [container("main", requests)]})
}

/// `kind` is `podAffinity` or `podAntiAffinity`.
pub fn towards(kind: &str, label: Value, key: &str) -> Value {
    let terms = json!([{"labelSelector": {"matchLabels": label}, "topologyKey": key}]);
    json!({"affinity": {kind: {"requiredDuringSchedulingIgnoredDuringExecution": terms}}})
}

pub fn node_terms(key: &str, operator: &str, values: Value) -> Value {
    json!({"nodeSelectorTerms": [{"matchExpressions": [{"key": key, "operator": operator, "values": values}]}]})
}
