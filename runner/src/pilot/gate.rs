//! What must hold before a step, and at the end of a hop. The gate after one step is the gate before the next.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::future::BoxFuture;
use holdshort_model::run::{Look, Operation, Problem, View};
use holdshort_model::text::some_of;
use holdshort_model::{Cause, Severity, Version};

use super::Pilot;
use super::wait::{LOOKS, Reading, Stop};
use crate::quorum::{self, Access};
use crate::{Advice, Event, Member, Scope, Step};

pub enum Passage {
    Open(View),
    /// The step's own node is down. It is not drained, and nothing else is asked.
    Rescue(View),
    /// The API server is away, or in a create does not matter yet.
    Blind,
}

/// Why a gate is shut.
enum Objection {
    None,
    Unseen(String),
    Quorum(Vec<String>),
    Problems(Vec<Problem>),
}

impl Objection {
    fn lines(&self) -> Vec<String> {
        match self {
            Self::None => Vec::new(),
            Self::Unseen(why) => vec![why.clone()],
            Self::Quorum(down) => down.clone(),
            Self::Problems(problems) => {
                problems.iter().map(|problem| format!("{} (id {})", problem.text, problem.id)).collect()
            }
        }
    }
}

impl Pilot<'_> {
    /// Quorum, then health that holds, then the step's downloads, then a rehearsal of its drain.
    pub(super) async fn gate(&mut self, step: &Step) -> Result<Passage, Stop> {
        // Half of a new cluster is unhealthy by nature: its nodes wait for the step that gives them a network.
        let passage = if self.run().charter.is_create() {
            self.look(Look::Around(None)).await?.ok();
            Passage::Blind
        } else {
            match self.hold(step).await? {
                passage @ Passage::Open(_) => passage,
                rescue => return Ok(rescue),
            }
        };
        let (gate, to) = (self.outside.gate, self.run().hop.to.clone());
        if let Some(to) = &to {
            let probe = || gate.artifacts(to, step.member().map(|node| node.pool.as_str()));
            let shut = "what it would download is not in order";
            self.insist(probe, Duration::ZERO, "its downloads to be found", shut).await?;
        }
        let is_retry = self.is_retry();
        if let Passage::Open(view) = &passage
            && let Some(drained) = step.drained(view, to.as_ref()).filter(|_| !is_retry)
        {
            let patience = self.patience();
            self.insist(
                || gate.rehearsal(drained),
                patience,
                "a drain that can end",
                "its drain would stall",
            )
            .await?;
        }
        Ok(passage)
    }

    fn is_retry(&self) -> bool {
        self.run().attempt.as_ref().is_some_and(|attempt| attempt.has_run)
    }

    /// Asks until no problem is left that is not accepted.
    async fn insist<'f>(
        &mut self,
        ask: impl Fn() -> BoxFuture<'f, Vec<Problem>>,
        patience: Duration,
        awaited: &str,
        otherwise: &str,
    ) -> Result<(), Stop> {
        let mut watch = self.watch(Duration::ZERO, patience);
        loop {
            self.outside.host.waiting(self.at.as_ref(), awaited);
            let objection = self.unaccepted(self.read(ask()).await?);
            match self.weigh(&mut watch, &objection.lines()).await? {
                Reading::Held => return Ok(()),
                Reading::LookAgain => {}
                Reading::OutOfPatience => return Err(self.shut(otherwise, &objection)),
            }
        }
    }

    /// On a retry only the quorum counts: any other problem may be the damage that the retry is to mend.
    async fn hold(&mut self, step: &Step) -> Result<Passage, Stop> {
        let is_retry = self.is_retry();
        // A node that died with the last try shows as Ready for up to 50 s. After a step that is done, its
        // verification has waited already.
        let settle = if is_retry { self.pace.settle.saturating_mul(2) } else { self.pace.settle };
        let (mut watch, mut away) = (self.watch(settle, self.patience()), 0);
        loop {
            let look =
                if self.problems.is_empty() { Look::Around(step.key.node.as_deref()) } else { Look::Whole };
            let sight = self.look(look).await?;
            away = if sight.as_ref().is_err_and(quorum::is_away) { away + 1 } else { 0 };
            let objection = match sight
                .as_ref()
                .map(|view| (view, quorum::access(view, &self.run().hop, Some(step), is_retry)))
            {
                Err(gap) => Objection::Unseen(gap.to_string()),
                Ok((_, Access::Shut(down))) => Objection::Quorum(down),
                Ok((view, Access::Rescue)) if is_retry => return Ok(Passage::Rescue(view.clone())),
                Ok(_) if is_retry => Objection::None,
                Ok(_) => self.unaccepted(self.problems.clone()),
            };
            match (self.weigh(&mut watch, &objection.lines()).await?, sight) {
                (Reading::Held, Ok(view)) => {
                    let is_down =
                        quorum::access(&view, &self.run().hop, Some(step), is_retry) == Access::Rescue;
                    return Ok(if is_down { Passage::Rescue(view) } else { Passage::Open(view) });
                }
                (Reading::OutOfPatience, _)
                    if is_retry && away >= LOOKS && quorum::may_retry_blind(&self.run().hop, step) =>
                {
                    let down = self.run().attempt.iter().flat_map(|attempt| &attempt.others_down);
                    let down: Vec<_> =
                        down.map(|node| format!("{node} was down when the cluster last answered")).collect();
                    return if down.is_empty() {
                        Ok(Passage::Blind)
                    } else {
                        Err(self.shut("", &Objection::Quorum(down)))
                    };
                }
                (Reading::OutOfPatience, _) => {
                    return Err(self.shut("the cluster has a new problem", &objection));
                }
                _ => {}
            }
        }
    }

    /// The last look before an intent. Health is left out, since a drain upsets it for a time.
    pub(super) async fn require_quorum(&mut self, step: &Step) -> Result<(), Stop> {
        let is_retry = self.is_retry();
        let view = self.see(Look::Around(step.key.node.as_deref())).await?;
        match quorum::access(&view, &self.run().hop, Some(step), is_retry) {
            Access::Shut(down) => Err(self.shut("", &Objection::Quorum(down))),
            Access::Open | Access::Rescue => Ok(()),
        }
    }

    /// Returns the event that ends the hop, or the one that gives it more to do.
    pub(super) async fn close_hop(&mut self) -> Result<Event, Stop> {
        let is_create = self.run().charter.is_create();
        let mut watch = self.watch(self.pace.settle, self.patience());
        loop {
            let objection = match self.look(Look::Whole).await? {
                Err(gap) if gap.cause == Cause::NotApplicable => return Ok(Event::HopDone),
                Err(gap) => Objection::Unseen(gap.to_string()),
                Ok(view) => {
                    match (quorum::access(&view, &self.run().hop, None, false), self.newcomers(&view)) {
                        (Access::Shut(down), _) => Objection::Quorum(down),
                        (_, newcomers) if !newcomers.is_empty() => return Ok(Event::Joined(newcomers)),
                        _ => {
                            // A new cluster has no earlier state that a warning could be a change from.
                            let new = self
                                .problems
                                .iter()
                                .filter(|problem| !is_create || problem.severity == Severity::Blocker);
                            self.unaccepted(new.cloned().chain(self.shortfalls(&view)).collect())
                        }
                    }
                }
            };
            match self.weigh(&mut watch, &objection.lines()).await? {
                Reading::Held => return Ok(Event::HopDone),
                Reading::LookAgain => {}
                Reading::OutOfPatience => {
                    return Err(
                        self.shut("every step is done, but the cluster is not as it should be", &objection)
                    );
                }
            }
        }
    }

    /// The fresh preflight before a later hop.
    pub(super) async fn clear(&mut self, to: &Version) -> Result<(View, Vec<Operation>), Stop> {
        self.outside.host.waiting(None, &format!("the preflight of {to}"));
        let objection = match self.read(self.outside.gate.preflight(to)).await? {
            Ok(clearance) => match self.unaccepted(clearance.problems) {
                Objection::None => return Ok((self.see(Look::Whole).await?, clearance.operations)),
                objection => objection,
            },
            Err(gap) => Objection::Unseen(gap.to_string()),
        };
        Err(self.shut(&format!("the preflight of {to} does not say go"), &objection))
    }

    /// Nodes that an autoscaler has added at the old version, where the plan has steps for nodes.
    fn newcomers(&self, view: &View) -> Vec<Member> {
        let (charter, hop) = (&self.run().charter, &self.run().hop);
        let has_node_steps =
            charter.scope == Scope::Plan && charter.plan.steps.iter().any(|step| step.for_each.is_some());
        let Some(to) = hop.to.as_ref().filter(|_| has_node_steps) else { return Vec::new() };
        let known: BTreeSet<_> = hop.roster.iter().map(|member| &member.name).collect();
        view.nodes
            .iter()
            .filter(|node| node.in_plan && !node.is_at(to) && !known.contains(&node.name))
            .map(Member::from)
            .collect()
    }

    /// What is still below the hop's version.
    fn shortfalls(&self, view: &View) -> Vec<Problem> {
        let (charter, hop) = (&self.run().charter, &self.run().hop);
        let Some(to) = hop.to.as_ref().filter(|_| charter.scope == Scope::Plan) else { return Vec::new() };
        let problem =
            |subject: &str, text| Problem::new(Severity::Blocker, subject, &format!("below {to}"), text);
        let oldest = &view.oldest_api_server;
        let servers = oldest
            .compare(to)
            .is_lt()
            .then(|| problem("kube-apiserver", format!("an API server is at {oldest}, not {to}")));
        let behind =
            some_of(view.nodes.iter().filter(|node| node.in_plan && !node.is_at(to)).map(|node| &node.name));
        let kubelets =
            (!behind.is_empty()).then(|| problem("kubelet", format!("kubelets are below {to} on {behind}")));
        let unready = some_of(
            view.nodes
                .iter()
                .filter(|node| charter.is_create() && !node.flaws.is_empty())
                .flat_map(|node| &node.flaws),
        );
        let unready = (!unready.is_empty()).then(|| problem("nodes", unready));
        let proxies = view.kube_proxies.iter().filter_map(|(subject, version)| {
            let is_behind = version.parse::<Version>().ok()?.minor() < to.minor();
            is_behind.then(|| problem(subject, format!("{subject} runs {version}, not {}", to.minor())))
        });
        servers.into_iter().chain(kubelets).chain(unready).chain(proxies).collect()
    }

    fn unaccepted(&self, mut problems: Vec<Problem>) -> Objection {
        problems.retain(|problem| !self.run().charter.accepted.contains(&problem.id));
        if problems.is_empty() { Objection::None } else { Objection::Problems(problems) }
    }

    fn shut(&self, because_of_problems: &str, objection: &Objection) -> Stop {
        let (reason, advice) = match objection {
            Objection::None | Objection::Unseen(_) => ("the cluster cannot be seen", Advice::Mend),
            Objection::Quorum(_) => {
                ("part of the control plane is down, so nothing else is touched", Advice::RestoreQuorum)
            }
            Objection::Problems(problems) => (
                because_of_problems,
                Advice::MendOrAccept(problems.iter().map(|problem| problem.id.clone()).collect()),
            ),
        };
        self.halt(reason, objection.lines(), advice)
    }
}
