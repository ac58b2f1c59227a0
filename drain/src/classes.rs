//! Groups pods into classes that the scheduler cannot tell apart, and works out the resources that each class needs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use holdshort_model::facts::{
    AttachLimits, HostPort, Labels, Pod, PodState, Selector, Taint, Template, Volume, Workload,
};
use jiff::Timestamp;

use crate::hosts::{Host, HostId};
use crate::pdbs::PdbId;
use crate::table::{Table, id};
use crate::terms::{SpreadRule, TermId};

id!(ClassId);
id!(PodId);
id!(ResourceId);
id!(HostSetId);
id!(WorkloadId);

/// Pods that have the same template, and so the same scheduling constraints.
pub struct PodClass<'a> {
    pub template: &'a Template,
    pub workload: WorkloadId,
    pub on_eviction: OnEviction,
    pub pods: Vec<PodId>,
    pub volumes: Vec<&'a Volume>,
    pub demand: Vec<(ResourceId, i64)>,
    /// The set of hosts that its node selector, tolerations and volumes allow.
    pub host_set: HostSetId,
    pub tolerates_cordon: bool,
    pub pdbs: Vec<PdbId>,
    /// The affinity and spread terms, of any class, that match this class's pods.
    pub counted_by: Vec<TermId>,
    pub anti_affinity: Vec<TermId>,
    pub affinity: Vec<TermId>,
    pub spreads: Vec<SpreadRule>,
}

impl PodClass<'_> {
    pub fn priority(&self) -> i32 {
        self.template.constraints.priority
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnEviction {
    /// A DaemonSet's pod or a static one, which no drain evicts.
    Stays,
    /// A controller creates a replacement.
    Replaced,
    /// The pod has no controller, so it is gone for good.
    Lost,
}

impl OnEviction {
    pub fn of(workload: &Workload) -> Self {
        match (workload.is_per_node(), workload.is_bare()) {
            (true, _) => Self::Stays,
            (_, true) => Self::Lost,
            _ => Self::Replaced,
        }
    }
}

pub struct ModelPod<'a> {
    pub pod: &'a Pod,
    pub class: ClassId,
    pub host: Option<HostId>,
    pub health: Health,
    /// The pod is not ready, but is too new for that to mean anything.
    pub is_young: bool,
    /// The pod crashes or cannot get its image, so its replacement will probably not be ready either.
    pub is_broken: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Health {
    Ready,
    Unready,
    /// The pod is Pending. PodDisruptionBudgets do not apply to such pods.
    Starting,
    /// The pod may become ready. It counts as healthy, and its own eviction is always allowed.
    AssumedReady,
}

impl Health {
    pub fn counts_as_healthy(self) -> bool {
        matches!(self, Self::Ready | Self::AssumedReady)
    }
}

impl<'a> ModelPod<'a> {
    pub fn new(pod: &'a Pod, class: ClassId, host: Option<HostId>, recent_since: Timestamp) -> Self {
        let health = match pod.state {
            PodState::Ready if host.is_some() => Health::Ready,
            PodState::NotReady => Health::Unready,
            _ => Health::Starting,
        };
        let is_failing =
            ["CrashLoopBackOff", "ImagePullBackOff", "ErrImagePull", "CreateContainerConfigError"]
                .iter()
                .any(|reason| pod.waits_for(reason));
        let is_down = health != Health::Ready;
        let since = pod.unready_since.filter(|_| !is_failing).unwrap_or(pod.created);
        let is_young = is_down && since > recent_since;
        Self { pod, class, host, health, is_young, is_broken: is_down && is_failing }
    }
}

pub struct Replicas<'a> {
    pub name: &'a Workload,
    pub ready: i32,
}

/// Anything of which a node has a limited amount.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Resource<'a> {
    Allocatable(&'a str),
    Port(&'a HostPort),
    Attachments(&'a str),
}

impl Resource<'_> {
    pub fn capacity(self, host: &Host, limits: Option<&AttachLimits>) -> i64 {
        const UNLIMITED: i64 = 1 << 60;
        match self {
            Self::Allocatable(name) => host.node.allocatable.get(name).map_or(0, |it| capped_amount(*it)),
            Self::Port(_) => 1,
            Self::Attachments(driver) => limits
                .and_then(|all| all.0.get(&host.node.name)?.get(driver))
                .map_or(UNLIMITED, |most| (*most).into()),
        }
    }
}

/// Caps an amount, so that the sum over any number of pods cannot overflow.
fn capped_amount(units: u64) -> i64 {
    units.min(1 << 50) as i64
}

/// Works out each class's demand.
#[derive(Default)]
pub struct Demands<'a> {
    pub resources: Table<ResourceId, Resource<'a>>,
    ids: HashMap<Resource<'a>, ResourceId>,
    ports: BTreeMap<&'a str, BTreeSet<&'a HostPort>>,
}

impl<'a> Demands<'a> {
    pub fn new(templates: impl Iterator<Item = &'a Template>) -> Self {
        let mut demands = Self::default();
        for port in templates.flat_map(|template| &template.constraints.host_ports) {
            demands.ports.entry(&port.port).or_default().insert(port);
        }
        demands
    }

    /// A host port on all addresses conflicts with that port on each single address. A shared volume is attached only
    /// once, so `unshared_volumes` has just the volumes that no other pod mounts.
    pub fn of(&mut self, template: &'a Template, unshared_volumes: &[&'a Volume]) -> Vec<(ResourceId, i64)> {
        let constraints = &template.constraints;
        let requests = constraints
            .requests
            .iter()
            .map(|(name, units)| (Resource::Allocatable(name), capped_amount(*units)));
        let ports = constraints.host_ports.iter().flat_map(|wanted| {
            let alike = self.ports.get(wanted.port.as_str()).into_iter().flatten().copied();
            alike.filter(move |other| wanted.address.is_none() || *other == wanted)
        });
        let ports = BTreeSet::from_iter(ports).into_iter().map(|port| (Resource::Port(port), 1));
        let disks = unshared_volumes
            .iter()
            .filter_map(|volume| Some((Resource::Attachments(volume.driver.as_ref()?), 1)));
        let mut demand = BTreeMap::new();
        for (resource, units) in
            requests.chain([(Resource::Allocatable("pods"), 1)]).chain(ports).chain(disks)
        {
            let id = *self.ids.entry(resource).or_insert_with(|| self.resources.add(resource));
            *demand.entry(id).or_insert(0) += units;
        }
        demand.into_iter().filter(|(_, units)| *units > 0).collect()
    }
}

pub fn tolerates_cordon(template: &Template) -> bool {
    let cordon = Taint {
        key: "node.kubernetes.io/unschedulable".into(),
        value: String::new(),
        effect: "NoSchedule".into(),
    };
    template.constraints.tolerates(&cordon)
}

/// Finds the classes that a selector matches without testing every class.
#[derive(Default)]
pub struct LabelIndex<'a> {
    by_namespace: HashMap<&'a str, Vec<ClassId>>,
    by_label: HashMap<(&'a str, &'a str), Vec<ClassId>>,
    labels: Table<ClassId, (&'a str, &'a Labels)>,
}

impl<'a> LabelIndex<'a> {
    pub fn new(classes: &Table<ClassId, PodClass<'a>>) -> Self {
        let labels =
            classes.map(|class| (class.template.workload.namespace.as_str(), &class.template.labels));
        let mut index = Self { labels, ..Self::default() };
        for id in classes.ids() {
            let (namespace, labels) = index.labels[id];
            index.by_namespace.entry(namespace).or_default().push(id);
            labels.iter().for_each(|(key, value)| index.by_label.entry((key, value)).or_default().push(id));
        }
        index
    }

    pub fn matching(&self, selector: &'a Selector, namespaces: &BTreeSet<&str>) -> BTreeSet<ClassId> {
        let listed = selector.in_requirements().map(|it| {
            Vec::from_iter(
                it.values.iter().filter_map(|value| self.by_label.get(&(it.key.as_str(), value.as_str()))),
            )
        });
        let within =
            Vec::from_iter(namespaces.iter().filter_map(|namespace| self.by_namespace.get(namespace)));
        let fewest =
            listed.chain([within]).min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>());
        let is_match =
            |id: &ClassId| namespaces.contains(self.labels[*id].0) && selector.matches(self.labels[*id].1);
        fewest.into_iter().flatten().flatten().copied().filter(is_match).collect()
    }
}
