//! Finds the differences between the cluster and a run's target.

use holdshort_model::Severity;
use holdshort_model::facts::Role;
use holdshort_model::run::{Operation, Part, Problem, View};
use holdshort_model::target::{Comparison, Difference, PoolRequest};
use holdshort_model::text::join_truncated;

use crate::{Proof, Run, Scope, StepKey};

#[derive(Default)]
pub struct TargetDifferences {
    /// Each problem's id depends on the nodes and versions in it, so accepting one does not accept any others.
    pub problems: Vec<Problem>,
    /// The parts of the target that cannot be verified, because the cluster does not report them.
    pub unverified: Vec<String>,
}

/// Compares a full view of the cluster with the target of the run's current hop. For a `step` command, only its own
/// node is compared.
pub fn compare_with_target(run: &Run, view: &View) -> TargetDifferences {
    let Some(mut target) = run.target() else { return TargetDifferences::default() };
    let components = std::mem::take(&mut target.components);
    let comparison = match run.spec.scope {
        Scope::Plan => {
            let mut all = target.compare(&view.state);
            all.unverified.retain(|difference| !is_confirmed_by_cloud(run, difference));
            for component in &components {
                let of_component = run.compare_component(&target, view, component);
                all.unmet.extend(of_component.unmet);
                all.unverified.extend(of_component.unverified);
            }
            all
        }
        Scope::Line => {
            let steps = run.steps();
            let moved = steps.iter().find(|step| step.command().is_some_and(|command| command.moves_kubelet));
            let node = moved.and_then(|step| step.key.node.as_deref());
            node.map_or_else(Comparison::default, |node| target.compare_node(&view.state, node))
        }
    };
    let problem = |subject: &str, headline: String, evidence: &[&str]| {
        let text = format!("{headline}: {}", join_truncated(evidence));
        Problem::new(Severity::Blocker, subject, &format!("{headline} {}", evidence.join(" ")), text)
    };
    let mut differences = TargetDifferences::default();
    for (difference, evidence) in comparison.grouped() {
        differences.problems.push(problem(&difference.subject, difference.headline(), &evidence));
    }
    for difference in &comparison.unverified {
        // The preflight assumed that a component with `before` or `after` gets installed, so the run must verify it.
        let is_tied_to_hop =
            components.iter().any(|it| it.is_tied_to_hop && it.subject() == difference.subject);
        if is_tied_to_hop {
            let headline = format!("{} cannot be verified", difference.subject);
            differences.problems.push(problem(&difference.subject, headline, &[&difference.seen]));
        } else {
            differences.unverified.push(format!("{} ({})", difference.subject, difference.wanted));
        }
    }
    differences.unverified.sort();
    differences.unverified.dedup();
    // A `step` command with `--done` has no target for its node, but it must not leave the kubelet newer than the API
    // server.
    let api_server = &view.state.oldest_api_server;
    let done_steps = run.done.keys().filter(|_| run.spec.scope == Scope::Line);
    for node in done_steps.filter_map(|step| view.state.nodes.named(step.node.as_ref()?)) {
        if node.role == Role::Worker
            && node.kubelet.valid().is_some_and(|kubelet| kubelet.minor() > api_server.minor())
        {
            let seen = format!("{} is at {}, and an API server at {api_server}", node.name, node.kubelet);
            differences.problems.push(problem(
                &node.subject(),
                "a kubelet is ahead of the API server".to_owned(),
                &[&seen],
            ));
        }
    }
    if run.spec.is_create() && run.spec.scope == Scope::Plan {
        let flaws = Vec::from_iter(view.nodes.iter().flat_map(|node| &node.flaws).map(String::as_str));
        if !flaws.is_empty() {
            differences.problems.push(problem("nodes", "nodes are not fit for pods".to_owned(), &flaws));
        }
    }
    differences
}

/// Whether the cloud has reported that it updated the pool in this hop. That is accepted where nodes do not show
/// their image or launch template.
fn is_confirmed_by_cloud(run: &Run, difference: &Difference) -> bool {
    let pool = difference.subject.strip_prefix("Pool/").filter(|_| difference.aspect.is_image_or_template());
    let Some(part) = pool.map(|name| Part::Pool(name.to_owned())) else { return false };
    let key = StepKey { id: part.to_string(), node: None };
    let requests_image_or_template = |operation: &Operation| {
        operation.part == part && PoolRequest::parse(&operation.version).names_image_or_template()
    };
    run.hop.operations.iter().any(requests_image_or_template)
        && matches!(run.done.get(&key), Some(Proof::Verified | Proof::Found))
}
