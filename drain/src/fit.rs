//! The scheduler's filters: whether a pod fits on a host, and if not, why.

use std::collections::BTreeMap;

use holdshort_model::facts::{Template, Volume};

use crate::classes::{ClassId, PodClass, ResourceId};
use crate::hosts::{Host, HostId};
use crate::state::{Placement, State, Status};
use crate::terms::{SpreadRule, TermId};

/// How many hosts are named for each reason.
const NAMED_HOSTS: usize = 4;

/// Why a host rejects a pod. The variants are ordered so that the hosts which come closest to fitting are reported
/// first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FilterFailure<'a> {
    TopologySpread(TermId),
    AffinityUnmet(TermId),
    AntiAffinity(TermId),
    Insufficient(ResourceId),
    Volume(&'a str),
    Taint(&'a str),
    NodeSelector,
    Cordoned,
    Draining,
}

/// A pod that fits on no host.
pub struct Unschedulable<'a> {
    pub class: ClassId,
    /// For each reason, the first few hosts that it applies to, and how many there are in all.
    pub filter_failures: BTreeMap<FilterFailure<'a>, (Vec<HostId>, usize)>,
}

/// Applies the filters whose result cannot change during a drain.
pub fn static_failure<'a>(
    template: &Template,
    volumes: &[&'a Volume],
    host: &Host<'a>,
) -> Option<FilterFailure<'a>> {
    let (constraints, label) = (&template.constraints, |key: &str| host.label(key));
    if !constraints.nodes.admits(label) {
        return Some(FilterFailure::NodeSelector);
    }
    let taint = host
        .taints
        .iter()
        .find(|taint| !constraints.tolerates(taint))
        .map(|taint| FilterFailure::Taint(&taint.key));
    taint.or_else(|| {
        volumes.iter().find(|it| !it.nodes.admits(label)).map(|volume| FilterFailure::Volume(&volume.name))
    })
}

impl<'a> State<'_, 'a> {
    pub fn hosts_for(&self, class: &PodClass) -> impl Iterator<Item = HostId> {
        self.model.eligible(class).iter().copied().filter(|host| self.fits(class, *host))
    }

    /// `host` must be one of the class's eligible hosts.
    pub fn fits(&self, class: &PodClass, host: HostId) -> bool {
        self.accepts_pods(class, host)
            && self.capacity_failure(class, host).or_else(|| self.affinity_failure(class, host)).is_none()
    }

    pub fn accepts_pods(&self, class: &PodClass, host: HostId) -> bool {
        self.model.work.update(|work| work + 1);
        match self.status[host] {
            Status::Schedulable => true,
            Status::Absent => false,
            Status::Cordoned | Status::Draining => class.tolerates_cordon,
        }
    }

    /// Applies the filters that scheduling more pods can never satisfy: resources and anti-affinity.
    pub fn capacity_failure(&self, class: &PodClass, host: HostId) -> Option<FilterFailure<'a>> {
        if let Some((resource, _)) = class.demand.iter().find(|(id, amount)| self.free(host, *id) < *amount) {
            return Some(FilterFailure::Insufficient(*resource));
        }
        let domain = |term: TermId| self.model.topologies[self.model.terms[term].topology].of[host];
        let own_terms = class.anti_affinity.iter().map(|term| (*term, &self.term_counts[*term].matching));
        let terms_of_other_pods =
            class.counted_by.iter().map(|term| (*term, &self.term_counts[*term].with_anti_affinity));
        let mut terms = own_terms.chain(terms_of_other_pods);
        terms
            .find(|(term, pods)| domain(*term).is_some_and(|it| pods.contains_key(&it)))
            .map(|it| FilterFailure::AntiAffinity(it.0))
    }

    /// Applies the filters that scheduling other pods may satisfy: affinity and topology spread.
    fn affinity_failure(&self, class: &PodClass, host: HostId) -> Option<FilterFailure<'a>> {
        let domain = |term: TermId| self.domain(self.model.terms[term].topology, host);
        // If pods have an affinity for each other, the first of them may go anywhere.
        let is_first = || {
            class
                .affinity
                .iter()
                .all(|term| self.term_counts[*term].matching.is_empty() && class.counted_by.contains(term))
        };
        let lacks_affinity = |term: &&TermId| {
            domain(**term)
                .is_none_or(|domain| !self.term_counts[**term].matching.contains_key(&domain) && !is_first())
        };
        let is_skewed = |SpreadRule { term, max_skew, min_domains }: &&SpreadRule| {
            let (counts, domains) = (
                &self.term_counts[*term].matching,
                self.hosts_by_domain[self.model.terms[*term].topology].domains,
            );
            let has_empty_domain = (counts.len() as i32) < domains || domains < *min_domains;
            let least = if has_empty_domain { 0 } else { counts.values().copied().min().unwrap_or(0) };
            let own = i32::from(class.counted_by.contains(term));
            domain(*term).is_none_or(|domain| counts.get(&domain).unwrap_or(&0) + own - least > *max_skew)
        };
        let unmet_affinity =
            class.affinity.iter().find(lacks_affinity).map(|term| FilterFailure::AffinityUnmet(*term));
        unmet_affinity.or_else(|| {
            class.spreads.iter().find(is_skewed).map(|rule| FilterFailure::TopologySpread(rule.term))
        })
    }

    /// Whether the pod would fit on some host once its pods of lower priority were gone. The state is restored
    /// afterwards.
    pub fn could_preempt(&mut self, class: &PodClass) -> bool {
        let model = self.model;
        model.eligible(class).iter().any(|host| {
            let lower = self.pods_on_host[*host]
                .iter()
                .filter(|pod| model.class_of(**pod).priority() < class.priority());
            let victims = Vec::from_iter(lower.map(|pod| (*pod, self.placements[*pod])));
            victims.iter().for_each(|(pod, _)| self.set_placement(*pod, Placement::Gone));
            let fits = !victims.is_empty() && self.fits(class, *host);
            model.work.update(|work| work + 20 * victims.len() as u64);
            victims.into_iter().for_each(|(pod, placement)| self.set_placement(pod, placement));
            fits
        })
    }

    pub fn unschedulable(&self, id: ClassId) -> Unschedulable<'a> {
        let (class, mut filter_failures) = (&self.model.classes[id], BTreeMap::<_, (Vec<_>, usize)>::new());
        for host in self.model.hosts.ids().filter(|host| self.status[*host] != Status::Absent) {
            let not_accepting = if self.status[host] == Status::Draining {
                FilterFailure::Draining
            } else {
                FilterFailure::Cordoned
            };
            let failure = static_failure(class.template, &class.volumes, &self.model.hosts[host])
                .or_else(|| (!self.accepts_pods(class, host)).then_some(not_accepting))
                .or_else(|| self.capacity_failure(class, host))
                .or_else(|| self.affinity_failure(class, host));
            if let Some((named, all)) = failure.map(|failure| filter_failures.entry(failure).or_default()) {
                named.extend((named.len() < NAMED_HOSTS).then_some(host));
                *all += 1;
            }
        }
        Unschedulable { class: id, filter_failures }
    }
}
