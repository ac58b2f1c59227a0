//! The cluster, indexed for the simulation. Nothing here changes during a drain.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use holdshort_model::facts::{AttachLimits, NodeChoice, PodGroup, Template, Toleration, Volume};
use jiff::Timestamp;

use crate::classes::{
    ClassId, Demands, Health, HostSetId, LabelIndex, ModelPod, OnEviction, PodClass, PodId, Replicas,
    Resource, ResourceId, WorkloadId, tolerates_cordon,
};
use crate::cluster::Cluster;
use crate::fit::static_failure;
use crate::hosts::{Host, HostId, Hosts, PoolNodes};
use crate::pdbs::{Pdb, PdbId};
use crate::schedule::{PoolRollout, Schedule};
use crate::table::Table;
use crate::terms::{Term, TermBuilder, TermId, Topology, TopologyId};

/// The nodes, pods and PodDisruptionBudgets of a cluster, in tables that refer to each other by id.
pub struct ClusterModel<'a> {
    pub schedule: &'a Schedule<'a>,
    pub(crate) recent_since: Timestamp,
    pub(crate) pool_nodes: Vec<PoolNodes>,
    pub hosts: Table<HostId, Host<'a>>,
    pub classes: Table<ClassId, PodClass<'a>>,
    pub pods: Table<PodId, ModelPod<'a>>,
    pub workloads: Table<WorkloadId, Replicas<'a>>,
    pub pdbs: Table<PdbId, Pdb<'a>>,
    pub resources: Table<ResourceId, Resource<'a>>,
    pub terms: Table<TermId, Term<'a>>,
    pub topologies: Table<TopologyId, Topology>,
    pub limits: Option<&'a AttachLimits>,
    /// Each distinct set of hosts that some class may run on, in ascending order.
    host_sets: Table<HostSetId, Vec<HostId>>,
    /// How often a pod has been tried on a host. The limits on effort count this, so that results do not depend on
    /// the machine's speed.
    pub(crate) work: Cell<u64>,
}

/// Results for earlier classes, since most classes have the same node constraints.
#[derive(Default)]
struct Cache<'a> {
    host_sets: BTreeMap<(&'a NodeChoice, &'a [Toleration], Vec<&'a NodeChoice>), HostSetId>,
    hosts_by_label: HashMap<&'a str, HashMap<String, Vec<HostId>>>,
}

impl<'a> ClusterModel<'a> {
    pub fn new(cluster: Cluster<'a>, schedule: &'a Schedule<'a>) -> Self {
        let Hosts { all: hosts, by_name, pool_nodes } = Hosts::new(cluster, schedule);
        let mut model = Self {
            schedule,
            recent_since: cluster.recent_since,
            pool_nodes,
            hosts,
            classes: Table::default(),
            pods: Table::default(),
            workloads: Table::default(),
            pdbs: Table::default(),
            resources: Table::default(),
            terms: Table::default(),
            topologies: Table::default(),
            limits: cluster.limits,
            host_sets: Table::default(),
            work: Cell::new(0),
        };
        model.add_classes(cluster, &by_name);
        let index = LabelIndex::new(&model.classes);
        for budget in cluster.budgets.iter() {
            model.add_pdb(budget, &index);
        }
        let mut term_builder =
            TermBuilder { index: &index, namespaces: cluster.namespaces, cache: Default::default() };
        for class in model.classes.ids() {
            term_builder.add_terms(&mut model, class);
        }
        model.add_daemon_pods();
        model
    }

    pub fn class_of(&self, pod: PodId) -> &PodClass<'a> {
        &self.classes[self.pods[pod].class]
    }

    /// The rollout that drains this host, if any does.
    pub fn rollout(&self, host: HostId) -> Option<&'a PoolRollout<'a>> {
        self.schedule.rollouts.get(self.hosts[host].rollout?)
    }

    /// The hosts that the class's node selector, tolerations and volumes allow, in ascending order.
    pub fn eligible(&self, class: &PodClass) -> &[HostId] {
        &self.host_sets[class.host_set]
    }

    /// Whether the class is tied to particular nodes, so that adding a node cannot help it.
    pub fn is_pinned(&self, class: &PodClass) -> bool {
        let choices =
            class.volumes.iter().map(|volume| &volume.nodes).chain([&class.template.constraints.nodes]);
        let names_hosts = |choice: &NodeChoice| {
            let mut keys =
                choice.0.iter().flat_map(|selector| selector.in_requirements()).map(|it| it.key.as_str());
            keys.any(|key| key == NodeChoice::NAME || key.ends_with("/hostname"))
        };
        class.volumes.iter().any(|volume| volume.is_local) || choices.into_iter().any(names_hosts)
    }

    fn add_classes(&mut self, cluster: Cluster<'a>, by_name: &HashMap<&str, HostId>) {
        let bound = cluster.volumes.iter().flat_map(|volumes| volumes.iter());
        let bound: HashMap<_, _> =
            bound.filter_map(|it| Some((it.claim.as_ref()?.split_once('/')?, it))).collect();
        let volumes = |template: &'a Template| {
            let claims =
                template.claims.iter().map(|claim| (template.workload.namespace.as_str(), claim.as_str()));
            Vec::from_iter(claims.filter_map(|claim| bound.get(&claim).copied()))
        };
        let mut mounts = HashMap::new();
        for PodGroup { template, pods } in &cluster.pods.groups {
            volumes(template)
                .iter()
                .for_each(|volume| *mounts.entry(&volume.name).or_insert(0) += pods.len());
        }
        let mut demands = Demands::new(cluster.pods.groups.iter().map(|group| &group.template));
        let (mut cache, mut workloads) = (Cache::default(), BTreeMap::new());
        for PodGroup { template, pods } in &cluster.pods.groups {
            let (name, volumes) = (&template.workload, volumes(template));
            let unshared_volumes =
                Vec::from_iter(volumes.iter().copied().filter(|volume| mounts.get(&volume.name) == Some(&1)));
            let workload =
                *workloads.entry(name).or_insert_with(|| self.workloads.add(Replicas { name, ready: 0 }));
            let host_set = self.eligible_host_set(template, &volumes, &mut cache);
            let class = self.classes.add(PodClass {
                template,
                workload,
                on_eviction: OnEviction::of(name),
                pods: Vec::new(),
                demand: demands.of(template, &unshared_volumes),
                volumes,
                host_set,
                tolerates_cordon: tolerates_cordon(template),
                pdbs: Vec::new(),
                counted_by: Vec::new(),
                anti_affinity: Vec::new(),
                affinity: Vec::new(),
                spreads: Vec::new(),
            });
            // A terminating pod already has a replacement, except in a StatefulSet, where the replacement needs its
            // name.
            for pod in pods.iter().filter(|pod| pod.deleting.is_none() || name.kind == "StatefulSet") {
                let node = pod.node.as_deref().filter(|_| pod.deleting.is_none());
                let model_pod = ModelPod::new(
                    pod,
                    class,
                    node.and_then(|node| by_name.get(node).copied()),
                    self.recent_since,
                );
                if model_pod.host.is_some() || !name.is_per_node() {
                    self.workloads[workload].ready += i32::from(model_pod.health == Health::Ready);
                    self.classes[class].pods.push(self.pods.add(model_pod));
                }
            }
        }
        self.resources = demands.resources;
    }

    fn eligible_host_set(
        &mut self,
        template: &'a Template,
        volumes: &[&'a Volume],
        cache: &mut Cache<'a>,
    ) -> HostSetId {
        let constraints = &template.constraints;
        let volume_affinities = Vec::from_iter(volumes.iter().map(|volume| &volume.nodes));
        let Cache { host_sets, hosts_by_label } = cache;
        *host_sets
            .entry((&constraints.nodes, &constraints.tolerations, volume_affinities.clone()))
            .or_insert_with(|| {
                // Each local volume selects a different host, so testing every host for each volume would be quadratic.
                let listed =
                    volume_affinities.into_iter().chain([&constraints.nodes]).find_map(|choice| match choice
                        .0
                        .as_slice()
                    {
                        [only] => only.in_requirements().next(),
                        _ => None,
                    });
                let candidates: BTreeSet<HostId> = match listed {
                    None => self.hosts.ids().collect(),
                    Some(listed) => {
                        let by_value = hosts_by_label.entry(&listed.key).or_insert_with(|| {
                            let labelled = self
                                .hosts
                                .ids()
                                .filter_map(|id| Some((self.hosts[id].label(&listed.key)?, id)));
                            labelled.fold(HashMap::new(), |mut all, (value, id)| {
                                all.entry(value.to_owned()).or_default().push(id);
                                all
                            })
                        });
                        listed
                            .values
                            .iter()
                            .filter_map(|value| by_value.get(value))
                            .flatten()
                            .copied()
                            .collect()
                    }
                };
                let admits = |id: &HostId| static_failure(template, volumes, &self.hosts[*id]).is_none();
                self.host_sets.add(candidates.into_iter().filter(admits).collect())
            })
    }

    /// A new node gets the same DaemonSet pods and static pods as the node that it is a copy of.
    fn add_daemon_pods(&mut self) {
        let mut per_node_pods = self.hosts.map(|_| Vec::new());
        for id in self.pods.ids().filter(|id| self.class_of(*id).on_eviction == OnEviction::Stays) {
            if let Some(host) = self.pods[id].host {
                per_node_pods[host].push(id);
            }
        }
        for host in self.hosts.ids() {
            for id in self.hosts[host].added.iter().flat_map(|added| &per_node_pods[added.copy_of]) {
                let (host, health) = (Some(host), Health::Ready);
                self.pods.add(ModelPod { host, health, ..self.pods[*id] });
            }
        }
    }
}
