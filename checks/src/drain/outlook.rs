//! Rehearses the drain, and weighs each stall: is it certain, may something help, and what clears it?

use std::collections::{BTreeMap, BTreeSet};

use holdshort_model::facts::{AttachLimits, Budgets, Namespaces, Pods, Template, Volumes};
use holdshort_model::{FactType, Facts};

use super::rehearsal::{GuardId, Impasse, Kind, Motion, Rehearsals, Stage, must_stall, stalls_every_way};
use super::schedule::{Fleet, Round, Schedule};
use super::story::{self, Story};
use crate::Needs;
use crate::prelude::*;

/// The most nodes that a fix adds.
const MORE_NODES: usize = 3;
/// Trying fixes may cost as much as rehearsing this many pods.
const TRIALS: usize = 300_000;
const CONTROLLERS: [&str; 7] =
    ["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "Job", "Pod", "Rollout"];
/// Operators that move their pods, or delete their budgets, when a node is cordoned, and that own neither.
const OPERATED: [&str; 3] = ["longhorn.io/", "rook-ceph-", "spilo"];

/// The facts that a rehearsal needs.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub fleet: Fleet<'a>,
    pub pods: &'a Pods,
    pub budgets: &'a Budgets,
    pub namespaces: &'a Namespaces,
    /// Without these two a pod has more nodes to go to than it really has, which makes no false blocker.
    pub volumes: Option<&'a Volumes>,
    pub limits: Option<&'a AttachLimits>,
}

type Parts<'a> =
    (Fleet<'a>, (&'a Pods, &'a Budgets, &'a Namespaces), Option<&'a Volumes>, Option<&'a AttachLimits>);

impl<'a> Needs<'a> for Scene<'a> {
    fn types() -> Vec<FactType> {
        Parts::types()
    }

    fn take(facts: &'a Facts, out: &mut Outcome) -> Option<Self> {
        let (fleet, (pods, budgets, namespaces), volumes, limits) = Parts::take(facts, out)?;
        Some(Self { fleet, pods, budgets, namespaces, volumes, limits })
    }
}

#[derive(Default)]
pub struct Outlook {
    pub stalls: Vec<Story>,
    /// A line for each workload with pods that end up with no node.
    pub stranded: Vec<String>,
    /// How many have no ready replica for a time, and lines that name them.
    pub dark: (usize, Vec<String>),
    pub unseen: Vec<Gap>,
}

impl Scene<'_> {
    pub fn outlook<'c>(self, change: &'c Change) -> Result<&'c Outlook, Gap> {
        Ok(change.outlook.get_or_init(|| self.look_ahead(change)).as_ref()?)
    }

    fn look_ahead(self, change: &Change) -> Result<Outlook, Gap> {
        let schedule = self.fleet.schedule(change)?;
        let stage = Stage::new(self, &schedule, change.clock);
        let seen = Rehearsals::of(&stage).ok_or_else(|| {
            let remedy = "check a few pools at a time, or remove the pods that no node has room for";
            Gap::new(Cause::TimedOut, "the rehearsal of the drain is over its limit of work", remedy)
        })?;
        let mut certain = must_stall(&stage, &seen.impasses.keys().copied().collect());
        let hopes: BTreeMap<_, _> =
            seen.impasses.iter().map(|(guard, impasse)| (*guard, hope(&stage, &seen, impasse))).collect();
        if certain.is_empty() && hopes.values().all(Option::is_none) {
            certain.extend(seen.always_first.filter(|_| stalls_every_way(&stage)));
        }
        let mut trials = Trials { scene: self, change, stage: &stage, tried: BTreeMap::new() };
        let tell = |(guard, impasse): (&GuardId, &Impasse)| {
            let hope = hopes.get(guard).cloned().flatten();
            let doubt = hope.or_else(|| (!certain.contains(guard)).then(|| story::doubt(&stage, impasse)));
            story::tell(&stage, impasse, doubt, trials.more_nodes(impasse))
        };
        let grows =
            autoscaler(&stage).is_some() || schedule.rounds.iter().any(|round| round.growth.is_some());
        Ok(Outlook {
            stalls: seen.impasses.iter().map(tell).collect(),
            stranded: seen.stranded.iter().filter(|_| !grows).map(|it| story::stranded(&stage, it)).collect(),
            dark: (seen.dark.len(), story::dark(&stage, &seen.dark)),
            unseen: unseen(&stage),
        })
    }
}

fn autoscaler<'a>(stage: &Stage<'a>) -> Option<&'a str> {
    let names = stage.classes.iter().map(|class| class.template.workload.name.as_str());
    names.into_iter().find(|name| name.contains("cluster-autoscaler") || name.contains("karpenter"))
}

/// What the rehearsal leaves out, and that may end this stall.
fn hope(stage: &Stage, seen: &Rehearsals, impasse: &Impasse) -> Option<String> {
    let (guard, round) = (&stage.guards[impasse.guard], stage.round(impasse.host)?);
    let class = stage.class_of(impasse.pod);
    let workload = &class.template.workload;
    let mut words = guard.budget.selector.0.iter().flat_map(|it| it.values.iter().chain([&it.key]));
    let is_operated = guard.budget.owner.is_some()
        || !CONTROLLERS.contains(&workload.kind.as_str())
        || words.any(|word| OPERATED.iter().any(|start| word.starts_with(start)));
    let is_victim =
        seen.preemptors.iter().map(|id| &stage.classes[*id]).any(|other| {
            other.priority() > class.priority() && stage.eligible(other).contains(&impasse.host)
        });
    if round.is_optional {
        return Some("this installer drains a node only if it is told to".into());
    } else if is_operated {
        return Some("an operator has a hand in these pods or their budget, and may move them itself".into());
    } else if is_victim {
        return Some("a pod of higher priority may preempt it, which no budget prevents".into());
    }
    let Kind::NoRoom(homeless) = &impasse.kind else { return None };
    let class = &stage.classes[homeless.class];
    if let Some(name) = &class.template.constraints.scheduler {
        Some(format!("the scheduler {name} has rules of its own"))
    } else if guard.classes.iter().any(|id| seen.preemptors.contains(id)) {
        Some("the replacement may preempt pods of lower priority".into())
    } else if stage.is_pinned(class) {
        None
    } else {
        round.growth.map(str::to_owned).or_else(|| Some(format!("{} may add a node", autoscaler(stage)?)))
    }
}

/// A pool, a zone and a number of nodes.
type Addition<'a> = (&'a str, Option<&'a str>, usize);

/// Rehearses again with more nodes.
struct Trials<'s, 'a> {
    scene: Scene<'a>,
    change: &'s Change<'s>,
    stage: &'s Stage<'a>,
    /// The budgets that still stall.
    tried: BTreeMap<Addition<'a>, Option<BTreeSet<GuardId>>>,
}

impl Trials<'_, '_> {
    /// The fewest with which this budget holds nothing up.
    fn more_nodes(&mut self, impasse: &Impasse) -> Option<usize> {
        let Kind::NoRoom(homeless) = &impasse.kind else { return None };
        let (stage, node) = (self.stage, self.stage.hosts[impasse.host].node);
        let round = stage.round(impasse.host).filter(|_| !stage.is_pinned(&stage.classes[homeless.class]))?;
        (1..=MORE_NODES).find(|more| {
            let can_afford = self.tried.len() * stage.pods.len() <= TRIALS;
            let grown = |other: &Round<'_>| other.pool == round.pool;
            let rehearse = || {
                let mut schedule: Schedule = stage.schedule.clone();
                for round in schedule.rounds.iter_mut().filter(|other| grown(other)) {
                    if round.keeps_disks() { round.extra = vec![node; *more] } else { round.surge += more }
                }
                let seen = Rehearsals::of(&Stage::new(self.scene, &schedule, self.change.clock))?;
                Some(seen.impasses.into_keys().collect())
            };
            let key = (round.pool.as_str(), node.zone.as_deref().filter(|_| round.keeps_disks()), *more);
            let left = if can_afford {
                Some(&*self.tried.entry(key).or_insert_with(rehearse))
            } else {
                self.tried.get(&key)
            };
            left.and_then(Option::as_ref).is_some_and(|left| !left.contains(&impasse.guard))
        })
    }
}

fn unseen(stage: &Stage) -> Vec<Gap> {
    let guarded =
        stage.classes.iter().filter(|class| !class.guards.is_empty() && class.motion == Motion::Replaced);
    let gap = |template: &Template| {
        let detail = match (&template.constraints.scheduler, template.constraints.claims_devices) {
            (Some(_), _) => "pods under a budget have another scheduler, whose own rules are not rehearsed",
            (_, true) => "pods under a budget claim devices, which are not rehearsed",
            _ => return None,
        };
        let gap = Gap::new(Cause::NotVisible, detail, "drain one of their nodes by hand first");
        Some(gap.routine().about(template.workload.subject()))
    };
    guarded.filter_map(|class| gap(class.template)).collect()
}
