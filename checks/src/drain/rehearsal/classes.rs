//! The pods, in classes that the scheduler cannot tell apart, with what each takes of a node.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use holdshort_model::facts::{
    AttachLimits, HostPort, Labels, Pod, PodState, Selector, Taint, Template, Volume, Workload,
};

use super::guards::GuardId;
use super::hosts::{Host, HostId};
use super::table::{Table, id};
use super::terms::{SpreadRule, TermId};
use crate::Clock;

id!(ClassId);
id!(PodId);
id!(ResourceId);
id!(ReachId);
id!(WorkloadId);

pub struct Class<'a> {
    pub template: &'a Template,
    pub workload: WorkloadId,
    pub motion: Motion,
    pub pods: Vec<PodId>,
    pub volumes: Vec<&'a Volume>,
    pub demand: Vec<(ResourceId, i64)>,
    /// The hosts that its selectors, tolerations and volumes admit.
    pub reach: ReachId,
    pub tolerates_cordon: bool,
    pub guards: Vec<GuardId>,
    /// The terms, of whichever class, that match its pods.
    pub counted_by: Vec<TermId>,
    pub repels: Vec<TermId>,
    pub seeks: Vec<TermId>,
    pub spreads: Vec<SpreadRule>,
}

impl Class<'_> {
    pub fn priority(&self) -> i32 {
        self.template.constraints.priority
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    /// A DaemonSet's pod or a static one, which no drain evicts.
    Fixed,
    Replaced,
    Lost,
}

impl Motion {
    pub fn of(workload: &Workload) -> Self {
        match (workload.is_per_node(), workload.is_bare()) {
            (true, _) => Self::Fixed,
            (_, true) => Self::Lost,
            _ => Self::Replaced,
        }
    }
}

pub struct Member<'a> {
    pub pod: &'a Pod,
    pub class: ClassId,
    pub host: Option<HostId>,
    pub health: Health,
    /// It is not ready, and has had no time to become so.
    pub is_young: bool,
    /// Its replacement is not likely to be ready either.
    pub is_broken: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Health {
    Ready,
    Unready,
    /// In the phase Pending, where no budget holds it.
    Starting,
    /// Given the benefit of the doubt: it counts as healthy, and no budget holds it.
    Unsure,
}

impl Health {
    pub fn counts(self) -> bool {
        matches!(self, Self::Ready | Self::Unsure)
    }
}

impl<'a> Member<'a> {
    pub fn new(pod: &'a Pod, class: ClassId, host: Option<HostId>, clock: Clock) -> Self {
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
        let is_young = is_down && clock.is_recent(since);
        Self { pod, class, host, health, is_young, is_broken: is_down && is_failing }
    }
}

pub struct Replicas<'a> {
    pub name: &'a Workload,
    pub ready: i32,
}

/// Whatever a node has only so much of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Resource<'a> {
    Allocatable(&'a str),
    Port(&'a HostPort),
    Attachments(&'a str),
}

impl Resource<'_> {
    pub fn capacity(self, host: &Host, limits: Option<&AttachLimits>) -> i64 {
        const PLENTY: i64 = 1 << 60;
        match self {
            Self::Allocatable(name) => host.node.allocatable.get(name).map_or(0, |it| amount(*it)),
            Self::Port(_) => 1,
            Self::Attachments(driver) => limits
                .and_then(|all| all.0.get(&host.node.name)?.get(driver))
                .map_or(PLENTY, |most| (*most).into()),
        }
    }

    pub fn shortage(self, asked: i64) -> String {
        match self {
            Self::Allocatable("pods") => "at the limit of pods".to_owned(),
            Self::Allocatable("cpu") => format!("less than the {asked}m of cpu that it requests is free"),
            Self::Allocatable(name @ ("memory" | "ephemeral-storage")) => {
                format!("less than the {}Mi of {name} that it requests is free", asked >> 20)
            }
            Self::Allocatable(name) => format!("less than the {asked} of {name} that it requests is free"),
            Self::Port(taken) => format!("the host port {} is taken", taken.port),
            Self::Attachments(driver) => format!("at the limit of volumes of {driver}"),
        }
    }
}

/// Small enough for any number of pods to be summed.
fn amount(units: u64) -> i64 {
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

    /// A port on every address takes it on each one too. A volume that pods share is attached once for all of them,
    /// so `own` has only those that this pod alone mounts.
    pub fn of(&mut self, template: &'a Template, own: &[&'a Volume]) -> Vec<(ResourceId, i64)> {
        let asked = &template.constraints;
        let requests =
            asked.requests.iter().map(|(name, units)| (Resource::Allocatable(name), amount(*units)));
        let ports = asked.host_ports.iter().flat_map(|wanted| {
            let alike = self.ports.get(wanted.port.as_str()).into_iter().flatten().copied();
            alike.filter(move |other| wanted.address.is_none() || *other == wanted)
        });
        let ports = BTreeSet::from_iter(ports).into_iter().map(|port| (Resource::Port(port), 1));
        let disks = own.iter().filter_map(|volume| Some((Resource::Attachments(volume.driver.as_ref()?), 1)));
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

/// Finds the classes that a selector matches without trying each.
#[derive(Default)]
pub struct LabelIndex<'a> {
    by_namespace: HashMap<&'a str, Vec<ClassId>>,
    by_label: HashMap<(&'a str, &'a str), Vec<ClassId>>,
    labels: Table<ClassId, (&'a str, &'a Labels)>,
}

impl<'a> LabelIndex<'a> {
    pub fn new(classes: &Table<ClassId, Class<'a>>) -> Self {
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
        let listed = selector.listings().map(|it| {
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
