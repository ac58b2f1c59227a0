//! Compares a finished run's target with the cluster as it is now, since it may have been restored or rolled back.

use holdshort_model::plan::Pool;
use holdshort_model::run::View;
use holdshort_model::target::{ImageVersion, NodeTarget, without_restated_values};
use holdshort_runner::{Run, compare_with_target};

/// A line for each way in which the cluster is off the run's target, apart from those that the user accepted.
pub fn differences_from_target(run: &Run, view: &View) -> Vec<String> {
    let problems = compare_with_target(run, view).problems.into_iter();
    problems.filter(|problem| !run.spec.accepted.contains(&problem.id)).map(|problem| problem.text).collect()
}

/// Whether applying the run's plan again may change something, even though the cluster looks as the run left it. That
/// is so for a `latest` image, a node replacement, or steps whose effect the plan does not state. `is_last` is false if
/// another run has ended since, which may have changed something that cannot be observed in the cluster.
pub fn rerun_may_change_cluster(run: &Run, view: &View, is_last: bool) -> bool {
    let (plan, Some(target)) = (&run.spec.plan, run.target()) else { return false };
    let is_open_ended = |pool: &Pool| {
        without_restated_values(plan, pool).replace.is_some()
            || pool.image_version.as_deref().map(ImageVersion::stated) == Some(ImageVersion::Latest)
    };
    let states_result = !target.components.is_empty() || plan.pools.iter().any(Pool::specifies_change);
    let states_unseen_values = plan.kubernetes.unchanged
        || target.pools.iter().flat_map(|pool| &pool.nodes).any(NodeTarget::names_image_or_template);
    plan.pools.iter().any(is_open_ended)
        || (plan.kubernetes.unchanged && !states_result)
        || (states_unseen_values && !is_last && !compare_with_target(run, view).unverified.is_empty())
}
