//! The scheduler's filters: whether a host takes a pod, and if not, why.

use std::collections::BTreeMap;

use holdshort_model::facts::{Template, Volume};

use super::classes::{Class, ClassId, ResourceId};
use super::hosts::{Host, HostId};
use super::state::{Seat, State, Status};
use super::terms::{SpreadRule, TermId};

/// How many hosts are named for each reason.
const NAMED: usize = 4;

/// Those that come closest to taking the pod come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refusal<'a> {
    Skewed(TermId),
    Lonely(TermId),
    Repelled(TermId),
    Lacks(ResourceId),
    Volume(&'a str),
    Taint(&'a str),
    NotChosen,
    Closed,
    Draining,
}

/// A pod that no host takes.
pub struct Homeless<'a> {
    pub class: ClassId,
    /// For each reason, the first hosts that give it and the number of all.
    pub refusals: BTreeMap<Refusal<'a>, (Vec<HostId>, usize)>,
}

/// What does not change during a drain.
pub fn fixed_refusal<'a>(
    template: &Template,
    volumes: &[&'a Volume],
    host: &Host<'a>,
) -> Option<Refusal<'a>> {
    let (asked, label) = (&template.constraints, |key: &str| host.label(key));
    if !asked.nodes.admits(label) {
        return Some(Refusal::NotChosen);
    }
    let taint =
        host.taints.iter().find(|taint| !asked.tolerates(taint)).map(|taint| Refusal::Taint(&taint.key));
    taint.or_else(|| {
        volumes.iter().find(|it| !it.nodes.admits(label)).map(|volume| Refusal::Volume(&volume.name))
    })
}

impl<'a> State<'_, 'a> {
    pub fn hosts_for(&self, class: &Class) -> impl Iterator<Item = HostId> {
        self.stage.eligible(class).iter().copied().filter(|host| self.takes(class, *host))
    }

    /// For a host that is among the class's eligible ones.
    pub fn takes(&self, class: &Class, host: HostId) -> bool {
        self.lets_in(class, host)
            && self.crowding(class, host).or_else(|| self.company(class, host)).is_none()
    }

    pub fn lets_in(&self, class: &Class, host: HostId) -> bool {
        self.stage.work.update(|work| work + 1);
        match self.status[host] {
            Status::Open => true,
            Status::Absent => false,
            Status::Closed | Status::Draining => class.tolerates_cordon,
        }
    }

    /// The reasons that more pods cannot lift.
    pub fn crowding(&self, class: &Class, host: HostId) -> Option<Refusal<'a>> {
        if let Some((resource, _)) = class.demand.iter().find(|(id, amount)| self.free(host, *id) < *amount) {
            return Some(Refusal::Lacks(*resource));
        }
        let domain = |term: TermId| self.stage.topologies[self.stage.terms[term].topology].of[host];
        let ours = class.repels.iter().map(|term| (*term, &self.tallies[*term].matching));
        let theirs = class.counted_by.iter().map(|term| (*term, &self.tallies[*term].repelling));
        let mut terms = ours.chain(theirs);
        terms
            .find(|(term, pods)| domain(*term).is_some_and(|it| pods.contains_key(&it)))
            .map(|it| Refusal::Repelled(it.0))
    }

    /// The reasons that other pods can lift.
    fn company(&self, class: &Class, host: HostId) -> Option<Refusal<'a>> {
        let domain = |term: TermId| self.domain(self.stage.terms[term].topology, host);
        // The first of a group of pods that seek each other may go anywhere.
        let is_first = || {
            class
                .seeks
                .iter()
                .all(|term| self.tallies[*term].matching.is_empty() && class.counted_by.contains(term))
        };
        let is_lonely = |term: &&TermId| {
            domain(**term)
                .is_none_or(|domain| !self.tallies[**term].matching.contains_key(&domain) && !is_first())
        };
        let is_skewed = |SpreadRule { term, max_skew, min_domains }: &&SpreadRule| {
            let (counts, domains) =
                (&self.tallies[*term].matching, self.presence[self.stage.terms[*term].topology].domains);
            let has_empty_one = (counts.len() as i32) < domains || domains < *min_domains;
            let least = if has_empty_one { 0 } else { counts.values().copied().min().unwrap_or(0) };
            let own = i32::from(class.counted_by.contains(term));
            domain(*term).is_none_or(|domain| counts.get(&domain).unwrap_or(&0) + own - least > *max_skew)
        };
        let lonely = class.seeks.iter().find(is_lonely).map(|term| Refusal::Lonely(*term));
        lonely.or_else(|| class.spreads.iter().find(is_skewed).map(|rule| Refusal::Skewed(rule.term)))
    }

    /// Whether some host would take the pod without its pods of lower priority. It leaves the state as it was.
    pub fn could_preempt(&mut self, class: &Class) -> bool {
        let stage = self.stage;
        stage.eligible(class).iter().any(|host| {
            let lower =
                self.tenants[*host].iter().filter(|pod| stage.class_of(**pod).priority() < class.priority());
            let victims = Vec::from_iter(lower.map(|pod| (*pod, self.seats[*pod])));
            victims.iter().for_each(|(pod, _)| self.set_seat(*pod, Seat::Gone));
            let fits = !victims.is_empty() && self.takes(class, *host);
            stage.work.update(|work| work + 20 * victims.len() as u64);
            victims.into_iter().for_each(|(pod, seat)| self.set_seat(pod, seat));
            fits
        })
    }

    pub fn homeless(&self, id: ClassId) -> Homeless<'a> {
        let (class, mut refusals) = (&self.stage.classes[id], BTreeMap::<_, (Vec<_>, usize)>::new());
        for host in self.stage.hosts.ids().filter(|host| self.status[*host] != Status::Absent) {
            let shut =
                if self.status[host] == Status::Draining { Refusal::Draining } else { Refusal::Closed };
            let refusal = fixed_refusal(class.template, &class.volumes, &self.stage.hosts[host])
                .or_else(|| (!self.lets_in(class, host)).then_some(shut))
                .or_else(|| self.crowding(class, host))
                .or_else(|| self.company(class, host));
            if let Some((named, all)) = refusal.map(|refusal| refusals.entry(refusal).or_default()) {
                named.extend((named.len() < NAMED).then_some(host));
                *all += 1;
            }
        }
        Homeless { class: id, refusals }
    }
}
