//! All that stays the same throughout a drain.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use holdshort_model::facts::{AttachLimits, NodeChoice, PodGroup, Template, Toleration, Volume};

use super::classes::{
    Class, ClassId, Demands, Health, LabelIndex, Member, Motion, PodId, ReachId, Replicas, Resource,
    ResourceId, WorkloadId, tolerates_cordon,
};
use super::fit::fixed_refusal;
use super::guards::{Guard, GuardId};
use super::hosts::{Cast, Host, HostId, Hosts};
use super::table::Table;
use super::terms::{Linker, Term, TermId, Topology, TopologyId};
use crate::Clock;
use crate::drain::outlook::Scene;
use crate::drain::schedule::{Round, Schedule};

pub struct Stage<'a> {
    pub schedule: &'a Schedule<'a>,
    pub clock: Clock,
    pub casts: Vec<Cast>,
    pub hosts: Table<HostId, Host<'a>>,
    pub classes: Table<ClassId, Class<'a>>,
    pub pods: Table<PodId, Member<'a>>,
    pub workloads: Table<WorkloadId, Replicas<'a>>,
    pub guards: Table<GuardId, Guard<'a>>,
    pub resources: Table<ResourceId, Resource<'a>>,
    pub terms: Table<TermId, Term<'a>>,
    pub topologies: Table<TopologyId, Topology>,
    pub limits: Option<&'a AttachLimits>,
    /// Each in order.
    reaches: Table<ReachId, Vec<HostId>>,
    /// How often a pod was tried on a host, which is what the limits of effort go by.
    pub work: Cell<u64>,
}

/// What has been worked out for earlier classes.
#[derive(Default)]
struct Memory<'a> {
    reaches: BTreeMap<(&'a NodeChoice, &'a [Toleration], Vec<&'a NodeChoice>), ReachId>,
    hosts_by_label: HashMap<&'a str, HashMap<String, Vec<HostId>>>,
}

impl<'a> Stage<'a> {
    pub fn new(scene: Scene<'a>, schedule: &'a Schedule<'a>, clock: Clock) -> Self {
        let Hosts { all: hosts, by_name, casts } = Hosts::new(scene.fleet, schedule);
        let mut stage = Self {
            schedule,
            clock,
            casts,
            hosts,
            classes: Table::default(),
            pods: Table::default(),
            workloads: Table::default(),
            guards: Table::default(),
            resources: Table::default(),
            terms: Table::default(),
            topologies: Table::default(),
            limits: scene.limits,
            reaches: Table::default(),
            work: Cell::new(0),
        };
        stage.add_classes(scene, &by_name);
        let index = LabelIndex::new(&stage.classes);
        scene.budgets.iter().for_each(|budget| stage.add_guard(budget, &index));
        let mut linker = Linker { index: &index, namespaces: scene.namespaces, known: Default::default() };
        stage.classes.ids().for_each(|class| linker.link(&mut stage, class));
        stage.add_daemons();
        stage
    }

    pub fn class_of(&self, pod: PodId) -> &Class<'a> {
        &self.classes[self.pods[pod].class]
    }

    pub fn round(&self, host: HostId) -> Option<&'a Round<'a>> {
        self.schedule.rounds.get(self.hosts[host].round?)
    }

    pub fn eligible(&self, class: &Class) -> &[HostId] {
        &self.reaches[class.reach]
    }

    /// A new node would be of no use to it.
    pub fn is_pinned(&self, class: &Class) -> bool {
        let choices =
            class.volumes.iter().map(|volume| &volume.nodes).chain([&class.template.constraints.nodes]);
        let names_hosts = |choice: &NodeChoice| {
            let mut keys = choice.0.iter().flat_map(|selector| selector.listings()).map(|it| it.key.as_str());
            keys.any(|key| key == NodeChoice::NAME || key.ends_with("/hostname"))
        };
        class.volumes.iter().any(|volume| volume.is_local) || choices.into_iter().any(names_hosts)
    }

    fn add_classes(&mut self, scene: Scene<'a>, by_name: &HashMap<&str, HostId>) {
        let bound = scene.volumes.iter().flat_map(|volumes| volumes.iter());
        let bound: HashMap<_, _> =
            bound.filter_map(|it| Some((it.claim.as_ref()?.split_once('/')?, it))).collect();
        let volumes = |template: &'a Template| {
            let claims =
                template.claims.iter().map(|claim| (template.workload.namespace.as_str(), claim.as_str()));
            Vec::from_iter(claims.filter_map(|claim| bound.get(&claim).copied()))
        };
        let mut mounts = HashMap::new();
        for PodGroup { template, pods } in &scene.pods.groups {
            volumes(template)
                .iter()
                .for_each(|volume| *mounts.entry(&volume.name).or_insert(0) += pods.len());
        }
        let mut demands = Demands::new(scene.pods.groups.iter().map(|group| &group.template));
        let (mut memory, mut workloads) = (Memory::default(), BTreeMap::new());
        for PodGroup { template, pods } in &scene.pods.groups {
            let (name, volumes) = (&template.workload, volumes(template));
            let own =
                Vec::from_iter(volumes.iter().copied().filter(|volume| mounts.get(&volume.name) == Some(&1)));
            let workload =
                *workloads.entry(name).or_insert_with(|| self.workloads.add(Replicas { name, ready: 0 }));
            let reach = self.reach(template, &volumes, &mut memory);
            let class = self.classes.add(Class {
                template,
                workload,
                motion: Motion::of(name),
                pods: Vec::new(),
                demand: demands.of(template, &own),
                volumes,
                reach,
                tolerates_cordon: tolerates_cordon(template),
                guards: Vec::new(),
                counted_by: Vec::new(),
                repels: Vec::new(),
                seeks: Vec::new(),
                spreads: Vec::new(),
            });
            // A terminating pod has its replacement already, unless that must wait for its name.
            for pod in pods.iter().filter(|pod| pod.deleting.is_none() || name.kind == "StatefulSet") {
                let node = pod.node.as_deref().filter(|_| pod.deleting.is_none());
                let member =
                    Member::new(pod, class, node.and_then(|node| by_name.get(node).copied()), self.clock);
                if member.host.is_some() || !name.is_per_node() {
                    self.workloads[workload].ready += i32::from(member.health == Health::Ready);
                    self.classes[class].pods.push(self.pods.add(member));
                }
            }
        }
        self.resources = demands.resources;
    }

    fn reach(&mut self, template: &'a Template, volumes: &[&'a Volume], memory: &mut Memory<'a>) -> ReachId {
        let asked = &template.constraints;
        let bounds = Vec::from_iter(volumes.iter().map(|volume| &volume.nodes));
        let Memory { reaches, hosts_by_label } = memory;
        *reaches.entry((&asked.nodes, &asked.tolerations, bounds.clone())).or_insert_with(|| {
            // A local volume has its own choice of one host, so trying every host for each would be quadratic.
            let listed =
                bounds.into_iter().chain([&asked.nodes]).find_map(|choice| match choice.0.as_slice() {
                    [only] => only.listings().next(),
                    _ => None,
                });
            let candidates: BTreeSet<HostId> = match listed {
                None => self.hosts.ids().collect(),
                Some(listed) => {
                    let by_value = hosts_by_label.entry(&listed.key).or_insert_with(|| {
                        let labelled =
                            self.hosts.ids().filter_map(|id| Some((self.hosts[id].label(&listed.key)?, id)));
                        labelled.fold(HashMap::new(), |mut all, (value, id)| {
                            all.entry(value.to_owned()).or_default().push(id);
                            all
                        })
                    });
                    listed.values.iter().filter_map(|value| by_value.get(value)).flatten().copied().collect()
                }
            };
            let admits = |id: &HostId| fixed_refusal(template, volumes, &self.hosts[*id]).is_none();
            self.reaches.add(candidates.into_iter().filter(admits).collect())
        })
    }

    /// A new node gets the DaemonSets and static pods that its model has.
    fn add_daemons(&mut self) {
        let mut fixed = self.hosts.map(|_| Vec::new());
        for id in self.pods.ids().filter(|id| self.class_of(*id).motion == Motion::Fixed) {
            self.pods[id].host.into_iter().for_each(|host| fixed[host].push(id));
        }
        for host in self.hosts.ids() {
            for id in self.hosts[host].model.iter().flat_map(|model| &fixed[*model]) {
                let (host, health) = (Some(host), Health::Ready);
                self.pods.add(Member { host, health, ..self.pods[*id] });
            }
        }
    }
}
