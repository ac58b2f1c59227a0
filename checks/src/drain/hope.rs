//! What the rehearsal leaves out, and that may end a stall.

use super::rehearsal::{Class, Impasse, Kind, Proof, Refusal, Rehearsals, Stage};

const CONTROLLERS: [&str; 7] =
    ["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "Job", "Pod", "Rollout"];
/// Operators that move their pods, or delete their budgets, when a node is cordoned, and that own neither.
const OPERATED: [&str; 3] = ["longhorn.io/", "rook-ceph-", "spilo"];

pub struct Helpers<'s, 'a> {
    stage: &'s Stage<'a>,
    seen: &'s Rehearsals<'a>,
    autoscaler: Option<&'a str>,
    has_jobs: bool,
}

fn is_job(class: &Class) -> bool {
    class.template.workload.kind == "Job"
}

impl<'s, 'a> Helpers<'s, 'a> {
    pub fn new(stage: &'s Stage<'a>, seen: &'s Rehearsals<'a>) -> Self {
        let mut names = stage.classes.iter().map(|class| class.template.workload.name.as_str());
        let autoscaler = names.find(|name| name.contains("cluster-autoscaler") || name.contains("karpenter"));
        Self { stage, seen, autoscaler, has_jobs: stage.classes.iter().any(is_job) }
    }

    pub fn hope(&self, impasse: &Impasse, proof: Option<Proof>) -> Option<String> {
        let Self { stage, seen, .. } = self;
        let (guard, class) = (&stage.guards[impasse.guard], stage.class_of(impasse.pod));
        let mut words = guard.budget.selector.0.iter().flat_map(|it| it.values.iter().chain([&it.key]));
        let is_operated = guard.budget.owner.is_some()
            || !CONTROLLERS.contains(&class.template.workload.kind.as_str())
            || words.any(|word| OPERATED.iter().any(|start| word.starts_with(start)));
        let is_victim = seen.preemptors.iter().map(|id| &stage.classes[*id]).any(|other| {
            other.priority() > class.priority() && stage.eligible(other).contains(&impasse.host)
        });
        let whatever_the_cause = [
            (stage.round(impasse.host)?.is_optional, "this installer drains a node only if it is told to"),
            (is_operated, "an operator has a hand in these pods or their budget, and may move them itself"),
            (is_victim, "a pod of higher priority may preempt it, which no budget prevents"),
            (
                guard.classes.iter().any(|id| is_job(&stage.classes[*id])),
                "the budget covers a Job, which may finish first",
            ),
        ];
        if let Some((_, hope)) = whatever_the_cause.into_iter().find(|(holds, _)| *holds) {
            return Some(hope.to_owned());
        }
        let (class, is_crowded) = match (&impasse.kind, proof) {
            (_, Some(Proof::Numbers)) | (Kind::Overlap | Kind::Uncountable | Kind::TooTight, _) => {
                return None;
            }
            (Kind::NoRoom(homeless), _) => (
                &stage.classes[homeless.class],
                homeless.refusals.keys().any(|it| matches!(it, Refusal::Lacks(_))),
            ),
            (Kind::Unready, None) => return None,
            (Kind::Unready, Some(Proof::Room)) => (class, true),
        };
        if let Some(name) = &class.template.constraints.scheduler {
            Some(format!("the scheduler {name} has rules of its own"))
        } else if guard.classes.iter().any(|id| seen.preemptors.contains(id)) {
            Some("the replacement may preempt pods of lower priority".into())
        } else if is_crowded && self.is_beside_a_job(class) {
            Some("a Job may finish, and so make room".into())
        } else {
            self.more_room(class)
        }
    }

    /// Why there may be a node for the class that the rehearsal does not have.
    pub fn more_room(&self, class: &Class) -> Option<String> {
        let stage = self.stage;
        let of_pool = stage.eligible(class).iter().find_map(|host| {
            let may_grow = stage.schedule.growing.contains(stage.hosts[*host].node.group());
            may_grow
                .then_some("an autoscaler may add a node")
                .or(stage.round(*host).and_then(|round| round.growth))
        });
        let of_cluster = || Some(format!("{} may add a node", self.autoscaler?));
        of_pool.map(str::to_owned).or_else(of_cluster).filter(|_| !stage.is_pinned(class))
    }

    fn is_beside_a_job(&self, class: &Class) -> bool {
        let (stage, eligible) = (self.stage, self.stage.eligible(class));
        let jobs = stage.classes.iter().filter(|other| is_job(other)).flat_map(|job| &job.pods);
        self.has_jobs
            && jobs.filter_map(|pod| stage.pods[*pod].host).any(|host| eligible.binary_search(&host).is_ok())
    }
}
