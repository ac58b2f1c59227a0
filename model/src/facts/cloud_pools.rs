//! Compares the pools of a plan with those of a managed cluster, for `Driver::unsupported`.
//!
//! The checks evaluate a pool as the plan states it. So if the plan has a value that the driver would not send, the run
//! must be refused, unless the cloud already has that value.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::{Node, Nodes};
use crate::plan::{NodesOrPercent, Pool};
use crate::target::{is_last_hop, without_restated_values};
use crate::text::suggest;
use crate::{Facts, Plan, Version, WrittenVersion};

/// Collects the values that the plan states for one pool, and that a driver cannot send.
pub struct PoolComparison<'a> {
    /// `AKS` or `EKS`.
    cloud: &'static str,
    stated: &'a Pool,
    problems: Vec<String>,
}

impl<'a> PoolComparison<'a> {
    pub fn new(cloud: &'static str, stated: &'a Pool) -> Self {
        let mut comparison = Self { cloud, stated, problems: Vec::new() };
        if stated.drain == Some(false) {
            comparison.refuse(
                "drain",
                false,
                &format!("{cloud} drains every node it upgrades"),
                "Remove the key.",
            );
        }
        comparison
    }

    pub fn refuse(&mut self, key: &str, value: impl Display, reason: &str, remedy: &str) {
        let pool = &self.stated.name;
        self.problems.push(format!("Pool {pool}: `{key}` is {value}, but {reason}. {remedy}"));
    }

    /// For a key that the driver never sends. It is accepted if the plan leaves it out or the cloud agrees.
    pub fn require_equal<T: PartialEq + Display>(&mut self, key: &str, stated: Option<T>, actual: Option<T>) {
        if let Some(stated) = stated.filter(|stated| Some(stated) != actual.as_ref()) {
            self.refuse_change(key, stated, actual);
        }
    }

    pub fn refuse_change(&mut self, key: &str, stated: impl Display, actual: Option<impl Display>) {
        let cloud = self.cloud;
        let actual = actual.map_or_else(|| "no such setting for it".to_owned(), |actual| actual.to_string());
        self.refuse(
            key,
            stated,
            &format!("{cloud} has {actual}, and apply does not change that"),
            &format!("Change or replace the pool in {cloud} first, or correct the plan."),
        );
    }

    /// Refuses a stated image version or launch template, for a pool that the driver sends no request for.
    pub fn refuse_image_and_template(&mut self, reason: &str) {
        if let Some(release) = &self.stated.image_version {
            self.refuse(
                "image_version",
                release,
                reason,
                "Remove the key, or give the plan steps of its own.",
            );
        }
        self.refuse_template(reason);
    }

    pub fn refuse_template(&mut self, reason: &str) {
        let Pool { launch_template, launch_template_version, .. } = self.stated;
        for (key, value) in
            [("launch_template", launch_template), ("launch_template_version", launch_template_version)]
        {
            if let Some(value) = value {
                self.refuse(key, value, reason, "Remove the key, or give the plan steps of its own.");
            }
        }
    }

    /// `sent` is the version that the driver would request, or `None` if it leaves the pool alone.
    pub fn require_version(&mut self, sent: Option<&Version>, actual: Option<&Version>) {
        let Some(stated) = self.stated.version.as_ref().and_then(WrittenVersion::valid) else { return };
        let is_met_by = |version: &Version| {
            let is_exact_enough = stated.patch().is_none() || version.patch().is_some();
            is_exact_enough && version.compare(stated).is_eq()
        };
        let reason = match (sent, actual) {
            (Some(sent), _) if is_met_by(sent) => return,
            (Some(sent), _) => format!("apply would ask {} for {sent}", self.cloud),
            (None, Some(actual)) if actual.compare(stated).is_eq() => return,
            (None, Some(actual)) => format!("apply would leave the pool at {actual}"),
            (None, None) => "apply would leave the pool as it is".to_owned(),
        };
        self.refuse(
            "version",
            stated,
            &reason,
            "Remove the key, or take the pool to that version separately.",
        );
    }

    pub fn into_problems(self) -> Vec<String> {
        self.problems
    }
}

/// The upgrade that the plan specifies for one pool in one hop. Images and launch templates change only in the last
/// hop.
pub struct PoolUpgrade {
    /// The version that the pool is upgraded to. `None` if it keeps its version.
    pub version: Option<Version>,
    pub image_version: Option<String>,
    pub template_version: Option<String>,
    pub force: bool,
}

impl PoolUpgrade {
    pub fn of(plan: &Plan, name: &str, hop: &Version) -> Self {
        let stated = plan.pools.iter().find(|pool| pool.name == name && !pool.remove);
        let stated = stated.map(|pool| without_restated_values(plan, pool)).unwrap_or_default();
        let version = if plan.kubernetes.unchanged {
            stated.version.as_ref().and_then(WrittenVersion::valid).filter(|own| own.compare(hop).is_le())
        } else {
            Some(hop)
        };
        let is_last = is_last_hop(plan, hop);
        Self {
            version: version.filter(|_| plan.upgrades_pool(name)).cloned(),
            image_version: stated.image_version.filter(|_| is_last),
            template_version: stated.launch_template_version.filter(|_| is_last),
            force: stated.force,
        }
    }
}

/// Returns the nodes of a pool that the preflight was able to read.
pub fn pool_nodes<'a>(facts: &'a Facts, pool: &str) -> Vec<&'a Node> {
    let nodes = facts.get::<Nodes>().value();
    nodes.iter().flat_map(|nodes| nodes.iter()).filter(|node| node.group() == pool).collect()
}

/// Returns an error message for each pool of the plan that the cloud does not list and that has no nodes. An unlisted
/// pool that has nodes is managed by something else, such as Karpenter, and the run waits for it at its last gate.
pub fn unknown_pools(cloud: &str, plan: &Plan, listed: &[&str], facts: &Facts) -> Vec<String> {
    let nodes = facts.get::<Nodes>().value();
    let of_nodes = nodes.iter().flat_map(|nodes| nodes.iter()).map(Node::group);
    let known = Vec::from_iter(listed.iter().copied().chain(of_nodes).collect::<BTreeSet<_>>());
    let unknown = plan.pools.iter().filter(|pool| !pool.add && !known.contains(&pool.name.as_str()));
    let problem = |pool: &Pool| {
        let suggestion = suggest(&pool.name, &known);
        format!("`pools` names `{}`, which {cloud} lacks and apply does not create; {suggestion}", pool.name)
    };
    unknown.map(problem).collect()
}

/// Returns an error message if the target is older than the control plane.
pub fn downgrade(cloud: &str, target: &Version, control_plane: &Version) -> Option<String> {
    target.compare(control_plane).is_lt().then(|| {
        format!(
            "`kubernetes.to` is {target}, but {cloud} has the control plane at {control_plane}, and apply never \
             asks for an older version. Correct the target."
        )
    })
}

/// Formats a surge as plans and clouds write it, such as `2` or `33%`.
pub fn surge_text(surge: NodesOrPercent) -> String {
    match surge {
        NodesOrPercent::Nodes(nodes) => nodes.to_string(),
        NodesOrPercent::Percent(percent) => format!("{percent}%"),
    }
}
