//! The steps of a hop, which follow from the plan and from the nodes that the hop found.

use std::fmt;

use holdshort_model::Version;
use holdshort_model::plan::{self, ForEach};
use holdshort_model::run::{Drained, Operation, Part, View};
use holdshort_model::text::closest;
use serde::{Deserialize, Serialize};

use crate::{Charter, Hop, Member, Scope};

/// Names a step within one target version of one cluster.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StepKey {
    pub id: String,
    pub node: Option<String>,
}

impl fmt::Display for StepKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id)?;
        self.node.iter().try_for_each(|node| write!(f, " on {node}"))
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub key: StepKey,
    pub work: Work,
}

#[derive(Clone, Debug)]
pub enum Work {
    Command(Command),
    Cloud(Operation),
}

#[derive(Clone, Debug)]
pub struct Command {
    pub spec: plan::Step,
    pub node: Option<Member>,
    /// It is not done until its node is at the target.
    pub moves_kubelet: bool,
}

impl Step {
    pub fn command(&self) -> Option<&Command> {
        match &self.work {
            Work::Command(command) => Some(command),
            Work::Cloud(_) => None,
        }
    }

    pub fn member(&self) -> Option<&Member> {
        self.command()?.node.as_ref()
    }

    /// The node that it cordons first.
    pub fn cordoned(&self) -> Option<&str> {
        self.key.node.as_deref().filter(|_| self.command().is_some_and(|command| command.spec.drains()))
    }

    /// What it takes the pods off. None are taken off a node that is not Ready.
    pub fn drained<'a>(&'a self, view: &View, to: Option<&'a Version>) -> Option<Drained<'a>> {
        match &self.work {
            Work::Command(_) => {
                let node = self.cordoned()?;
                view.node(node)?.ready.then_some(Drained::Node(node))
            }
            Work::Cloud(Operation { part: Part::Pool(pool), .. }) => Some(Drained::Pool(pool, to?)),
            Work::Cloud(_) => None,
        }
    }

    /// Whether anything but its exit code can show that it is done.
    pub fn is_observable(&self) -> bool {
        self.command().is_none_or(|command| command.moves_kubelet || command.spec.done.is_some())
    }
}

/// In the plan's order, and within one of its steps in the order of the nodes' names.
pub fn steps(charter: &Charter, hop: &Hop) -> Vec<Step> {
    let specs = &charter.plan.steps;
    let mut roster: Vec<&Member> = hop.roster.iter().collect();
    roster.sort_by_key(|member| &member.name);
    let step = |spec: &plan::Step, node: Option<&Member>| {
        // Of several steps on a node, those with a `done` command may well leave its version as it is.
        let is_alone = |node| {
            charter.scope == Scope::Plan && specs.iter().filter(|spec| covers(spec, node)).count() == 1
        };
        let moves_kubelet =
            hop.to.is_some() && node.is_some_and(|node| spec.done.is_none() || is_alone(node));
        Step {
            key: StepKey { id: spec.id.clone(), node: node.map(|node| node.name.clone()) },
            work: Work::Command(Command { spec: spec.clone(), node: node.cloned(), moves_kubelet }),
        }
    };
    let commands = specs.iter().flat_map(|spec| match spec.for_each {
        None => vec![step(spec, None)],
        Some(_) => {
            roster.iter().filter(|node| covers(spec, node)).map(|node| step(spec, Some(node))).collect()
        }
    });
    let operations = hop.operations.iter().map(|operation| Step {
        key: StepKey { id: operation.part.to_string(), node: None },
        work: Work::Cloud(operation.clone()),
    });
    commands.chain(operations).collect()
}

fn covers(spec: &plan::Step, node: &Member) -> bool {
    spec.for_each.as_ref().is_some_and(|each| each.covers(&node.name, node.role, &node.pool, node.in_plan))
}

#[derive(Debug, thiserror::Error)]
pub enum StepsError {
    #[error("the plan has no `steps`; they are derived only for an upgrade of AKS or EKS")]
    NoSteps,
    #[error("step `{0}` has `for_each`, but a create has no nodes to begin with")]
    ForEachInCreate(String),
    #[error("the cluster has no {kind} `{name}`{guess}")]
    NoSuch { kind: &'static str, name: String, guess: String },
    #[error(
        "steps `{0}` and `{1}` both run on {2}, and its version can show only one of them done; give the one \
         that does not upgrade the kubelet a `done` command"
    )]
    Indistinct(String, String, String),
}

/// Refuses steps that could not be run as they are meant.
pub fn validate(charter: &Charter, hop: &Hop) -> Result<(), StepsError> {
    let specs = &charter.plan.steps;
    if specs.is_empty() && hop.operations.is_empty() {
        return Err(StepsError::NoSteps);
    }
    let driven = hop.operations.iter().filter_map(|operation| match &operation.part {
        Part::Pool(name) => Some(name.as_str()),
        _ => None,
    });
    let pools: Vec<_> =
        hop.roster.iter().map(|node| node.pool.as_str()).chain(driven).chain(["control-plane"]).collect();
    for spec in specs {
        match &spec.for_each {
            Some(_) if charter.is_create() => return Err(StepsError::ForEachInCreate(spec.id.clone())),
            Some(ForEach::Node(name)) => {
                require("node", name, &Vec::from_iter(hop.roster.iter().map(|node| node.name.as_str())))?
            }
            Some(ForEach::Pool(name)) => require("pool", name, &pools)?,
            _ => {}
        }
    }
    // A slip in a name would leave the nodes that it means out of the run. A step that runs once may make a new pool.
    if specs.iter().all(|spec| spec.for_each.is_some()) {
        charter.plan.pools.iter().try_for_each(|pool| require("pool", &pool.name, &pools))?;
    }
    hop.roster.iter().try_for_each(|node| {
        let mut by_version = specs.iter().filter(|spec| spec.done.is_none() && covers(spec, node));
        match by_version.next().zip(by_version.next()) {
            Some((first, second)) => {
                Err(StepsError::Indistinct(first.id.clone(), second.id.clone(), node.name.clone()))
            }
            None => Ok(()),
        }
    })
}

fn require(kind: &'static str, name: &str, known: &[&str]) -> Result<(), StepsError> {
    if known.contains(&name) {
        return Ok(());
    }
    let guess = closest(name, known.iter().copied())
        .map(|meant| format!("; did you mean `{meant}`?"))
        .unwrap_or_default();
    Err(StepsError::NoSuch { kind, name: name.to_owned(), guess })
}
