//! Renders the HTML report's diagram of the route: the versions that it passes through, and the steps of each hop.

use holdshort_model::plan::{Action, ForEach, Step};
use holdshort_model::redact;
use holdshort_model::report::ClusterReport;
use holdshort_model::text::{count, printable};
use maud::{Markup, html};

use crate::report::{route, summary};

pub fn of(cluster: &ClusterReport) -> Markup {
    let (stops, steps) = (summary::stops(cluster), steps(cluster));
    let is_moving = cluster.plan.action == Action::Upgrade && !cluster.is_verification;
    html! {
        ol.stops aria-label="Versions" { @for stop in &stops { li { (printable(stop)) } } }
        @if !steps.is_empty() && !cluster.is_verification {
            @if is_moving && !cluster.plan.kubernetes.via.is_empty() { p.quiet { "Each hop takes these steps:" } }
            ol.steps aria-label="Steps" {
                @for (name, detail, command) in &steps {
                    li { b { (printable(name)) } span.quiet { (printable(detail)) } code { (printable(command)) } }
                }
            }
        }
        @if let Some(proposed) = &cluster.route {
            h3 { @if proposed.obstacles.is_empty() { "A safer route" } @else { "No route is free of obstacles" } }
            ul { @for obstacle in &proposed.obstacles { li { (printable(obstacle)) } } }
            ol.steps aria-label="Proposed route" { @for step in route::steps(proposed) { li { (printable(&step)) } } }
        }
    }
}

/// Returns each step's name, the nodes that it covers, and its command. A plan with no steps is shown pool by pool.
fn steps(cluster: &ClusterReport) -> Vec<(String, String, String)> {
    let (plan, pools) = (&cluster.plan, &cluster.detected.pools);
    let own = |step: &Step| {
        let covers = match &step.for_each {
            None => "once".to_owned(),
            Some(ForEach::ControlPlane) => "each control-plane node".to_owned(),
            Some(ForEach::Workers) => "each worker".to_owned(),
            Some(ForEach::Pool(name)) => format!("each node of {name}"),
            Some(ForEach::Node(name)) => format!("on {name}"),
        };
        (
            step.id.clone(),
            covers,
            crate::report::run::shell_join(redact::command(&step.run).iter().map(String::as_str)),
        )
    };
    if !plan.steps.is_empty() {
        return plan.steps.iter().map(own).collect();
    }
    let listed = plan.pools.iter().map(|pool| pool.name.as_str());
    let found = pools
        .iter()
        .map(|pool| pool.name.as_str())
        .filter(|name| plan.pools.is_empty() && *name != "virtual");
    let step = |name: &str| {
        let size = pools.iter().find(|pool| pool.name == name).map(|pool| count(pool.count, "node"));
        (name.to_owned(), size.unwrap_or_default(), String::new())
    };
    let workers = listed.chain(found).filter(|name| *name != "control-plane");
    ["control-plane"].into_iter().chain(workers).map(step).collect()
}
