//! `--to`, `--from` and the like, on top of what the files say.

use holdshort_engine::Registry;
use holdshort_engine::readers::terraform::TERRAFORM_FORMAT;
use holdshort_model::Plan;
use holdshort_model::plan::{Action, Origin, Pool};

use super::terraform;
use crate::PlanOptions;
use crate::error::Error;

pub fn with_flags(mut plan: Plan, options: &PlanOptions, registry: &Registry) -> Result<Plan, Error> {
    // In a pipeline an empty value is a variable that was never set.
    for (flag, value) in [("--to", &options.to), ("--from", &options.from), ("--region", &options.region)] {
        if value.as_ref().is_some_and(|value| value.trim().is_empty()) {
            return Err(Error::usage(format!("{flag} is empty")));
        }
    }
    let platform = options.platform.as_deref().map(|name| registry.parse_platform(name)).transpose();
    let platform = platform.map_err(|problem| Error::usage(format!("--platform: {problem}")))?;
    // What a Terraform plan states is what will happen, whatever a flag says.
    let only_fills = plan.provenance.is_from(TERRAFORM_FORMAT);
    for (flag, stated, given) in
        [("--to", &plan.kubernetes.to, &options.to), ("--from", &plan.kubernetes.from, &options.from)]
    {
        terraform::require_same(&plan, flag, stated.as_ref(), given.clone().map(Into::into).as_ref())?;
    }
    let Plan { action, kubernetes, cluster, provenance, .. } = &mut plan;
    if options.create && !only_fills {
        (*action, kubernetes.from, kubernetes.via) = (Action::Create, None, Vec::new());
        provenance.settle("action", Origin::Flag { flag: "--create".into() });
    }
    if *action == Action::Create && options.from.is_some() && !only_fills {
        return Err(Error::usage("--from makes no sense for a create"));
    }
    // Some files hold the version that the cluster has now, and their tool takes the target as a flag.
    if let Some(origin) = provenance
        .origins
        .get("kubernetes.to")
        .cloned()
        .filter(|_| kubernetes.to.is_some() && kubernetes.from.is_none())
        && registry
            .readers()
            .iter()
            .any(|reader| reader.states_current_version() && provenance.is_from(reader.format()))
        && options.to.is_some()
        && *action == Action::Upgrade
    {
        kubernetes.from = kubernetes.to.take();
        provenance.settle("kubernetes.from", origin);
    }
    let from = options.from.clone().filter(|_| *action == Action::Upgrade);
    for (path, flag, is_set) in [
        ("kubernetes.to", "--to", set(&mut kubernetes.to, options.to.clone(), only_fills)),
        ("kubernetes.from", "--from", set(&mut kubernetes.from, from, only_fills)),
        ("cluster.region", "--region", set(&mut cluster.region, options.region.clone(), only_fills)),
        ("cluster.platform", "--platform", set(&mut cluster.platform, platform, only_fills)),
    ] {
        if is_set {
            provenance.settle(path, Origin::Flag { flag: flag.into() });
        }
    }
    if matches!(plan.provenance.origins.get("kubernetes.to"), Some(Origin::Flag { .. }))
        || plan.action == Action::Create
    {
        plan.kubernetes.unchanged = false;
    } else if changes_only_parts(&plan) {
        plan.kubernetes.unchanged = true;
    }
    let stops = Vec::from_iter(
        plan.kubernetes.via.iter().chain(&plan.kubernetes.to).filter_map(|stop| Some(stop.valid()?.minor())),
    );
    let mut timed = plan.components.iter().filter_map(|component| Some((&component.name, component.hop()?)));
    match timed.find(|(_, hop)| stops.last().is_some_and(|last| hop.minor() > *last)) {
        Some((name, hop)) => Err(Error::usage(format!(
            "{name} is to be installed at the hop to {hop}, which is past the plan's target"
        ))),
        None => Ok(plan),
    }
}

/// Whether a plan of ours has no target version, and states a change to a pool or a component.
fn changes_only_parts(plan: &Plan) -> bool {
    let has_no_target = plan.kubernetes.to.is_none()
        && plan.kubernetes.via.is_empty()
        && !plan.provenance.is_unexpanded("kubernetes.to");
    let has_change = !plan.components.is_empty() || plan.pools.iter().any(Pool::states_a_change);
    plan.provenance.formats.is_empty() && has_no_target && has_change
}

fn set<T>(slot: &mut Option<T>, value: Option<impl Into<T>>, only_fills: bool) -> bool {
    value.filter(|_| !only_fills || slot.is_none()).map(|value| *slot = Some(value.into())).is_some()
}
