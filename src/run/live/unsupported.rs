//! Finds the changes in a plan that neither the cloud's driver nor one of the plan's own steps would carry out.

use std::collections::BTreeSet;

use holdshort_model::plan::{ForEach, Pool};
use holdshort_model::run::{Operation, Part, View};
use holdshort_model::target::{
    Aspect, ComponentTarget, NodeTarget, PoolRequest, Target, without_restated_values,
};
use holdshort_model::{Gap, Plan, Snapshot};

use super::LiveCluster;

impl LiveCluster {
    /// Returns a sentence for each unsupported change. There are none if the plan's own steps replace the built-in
    /// ones.
    pub async fn unsupported(
        &self,
        seen: &Snapshot,
        view: &View,
        resized: &BTreeSet<String>,
    ) -> Result<Vec<String>, Gap> {
        let (change, facts) = self.all.derive(&seen.plan, &seen.facts, self.clock());
        if self.plan.kubernetes.unchanged && !change.plan.kubernetes.unchanged {
            return Ok(vec![format!(
                "The plan leaves the control plane unchanged at {}, but it is at {}. Correct `kubernetes.to`, or \
                 make the plan again.",
                change.to()?,
                change.from()?
            )]);
        }
        let Some(driver) = self.driver(&change.plan) else { return Ok(Vec::new()) };
        let plan = &left_to_driver(&change.plan);
        let mut lines = additions_and_removals(&change.plan);
        lines.extend(driver.unsupported(self.request(&BTreeSet::new(), plan, &facts)).await?);
        if !lines.is_empty() {
            return Ok(lines);
        }
        let target = Target::at(plan, change.to()?, resized);
        let mut lines = changes_that_no_driver_sends(&target, plan, view);
        // A step of the plan's own may install any component.
        let components = if has_own_steps(plan) { &[][..] } else { &target.components };
        let has_images =
            target.pools.iter().flat_map(|pool| &pool.nodes).any(NodeTarget::names_image_or_template);
        if components.is_empty() && !has_images && !target.keeps_versions {
            return Ok(lines);
        }
        // The last hop is the one that installs the driver's components and images.
        let operations = match self.operations(seen, change.to()?).await {
            Ok(operations) => operations,
            // An earlier hop may be what makes the last one possible, and each gets a preflight of its own.
            Err(_) if change.hops()?.len() > 1 => return Ok(lines),
            Err(gap) => return Err(gap),
        };
        lines.extend(
            components.iter().filter_map(|it| unsupported_component(it, &target, plan, view, &operations)),
        );
        lines.extend(ignored_by_driver(&target, plan, &operations));
        Ok(lines)
    }
}

fn has_own_steps(plan: &Plan) -> bool {
    plan.steps.iter().any(|step| !step.built_in)
}

/// Whether a step runs on the pool's nodes, or has the pool's name in its id as whole words.
fn has_own_step(plan: &Plan, pool: &str) -> bool {
    plan.steps.iter().filter(|step| !step.built_in).any(|step| {
        matches!(&step.for_each, Some(ForEach::Pool(name)) if name == pool)
            || as_words(&step.id).contains(&as_words(pool))
    })
}

/// Normalises a name for whole-word matching: `Resize_web` becomes `-resize-web-`.
fn as_words(name: &str) -> String {
    format!("-{}-", name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-"))
}

/// Returns the part of the plan that the driver is responsible for. For each pool that has its own step, the values
/// that no driver sets are removed.
fn left_to_driver(plan: &Plan) -> Plan {
    let mut rest = plan.clone();
    for pool in rest.pools.iter_mut().filter(|pool| has_own_step(plan, &pool.name)) {
        *pool = Pool {
            size: None,
            image: None,
            disk_gib: None,
            spot: None,
            count: None,
            max_count: None,
            max_pods: None,
            launch_template: None,
            labels: Default::default(),
            ..pool.clone()
        };
    }
    rest
}

fn additions_and_removals(plan: &Plan) -> Vec<String> {
    let mut lines = Vec::new();
    for pool in plan.pools.iter().filter(|pool| !has_own_step(plan, &pool.name)) {
        let pool = without_restated_values(plan, pool);
        let keys = [("add", pool.add), ("remove", pool.remove), ("replace", pool.replace.is_some())];
        lines.extend(keys.into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| {
            format!(
                "Pool {}: `{key}` is set, but the built-in steps do not {key} a pool. Do that separately, or add a \
                 step whose id names the pool beside a `built_in` one.",
                pool.name
            )
        }));
    }
    let removed = plan.components.iter().filter(|component| component.remove && !has_own_steps(plan));
    lines.extend(removed.map(|component| {
        format!(
            "Component {}: `remove` is set, but the built-in steps uninstall nothing. Do that separately, or add a \
             step for it beside a `built_in` one.",
            component.name
        )
    }));
    lines
}

/// Returns an error sentence if the component is tied to no hop, and neither an operation nor new nodes would bring it
/// to its target.
fn unsupported_component(
    component: &ComponentTarget,
    target: &Target,
    plan: &Plan,
    view: &View,
    operations: &[Operation],
) -> Option<String> {
    let name = &component.name;
    let is_sent = operations.iter().any(|operation| operation.part == Part::Addon(name.clone()));
    let replaces_nodes = operations.iter().any(|operation| matches!(operation.part, Part::Pool(_)));
    let moves_with_upgrade = view.state.components.get(name).into_iter().flatten().any(|found| {
        found.moves_with_cluster && (!target.keeps_versions || (replaces_nodes && found.pool.is_some()))
    });
    if component.is_tied_to_hop
        || (is_sent && !component.is_chart)
        || moves_with_upgrade
        || view.state.image_namings.is_release_component(name)
    {
        return None;
    }
    let is_restated = plan.provenance.is_from("terraform")
        && plan.components.iter().any(|it| it.name == *name && it.was.is_some() && it.was == it.version);
    let comparison = target.compare_component(&view.state, component);
    let problem = if !comparison.unmet.is_empty() {
        "runs at another version than `components` gives"
    } else if target.keeps_versions && !is_restated && !comparison.unverified.is_empty() {
        // With no upgrade to carry out, such a component may be all that the plan is for.
        "is not seen to run at the version that `components` gives"
    } else {
        return None;
    };
    Some(format!(
        "{name} {problem}, and no built-in step installs it; install it first, or give it a `before` or an `after`, \
         or add a step for it beside a `built_in` one"
    ))
}

/// A third-party driver may support only version upgrades, and would then silently ignore the rest of the plan.
fn ignored_by_driver(target: &Target, plan: &Plan, operations: &[Operation]) -> Vec<String> {
    let advice = "Give the plan steps of its own.";
    if target.keeps_versions && operations.iter().any(|operation| operation.part == Part::ControlPlane) {
        return vec![format!(
            "The plan has no `kubernetes.to`, but this platform's driver only upgrades. {advice}"
        )];
    }
    let is_asked_for = |name: &String| {
        let own =
            operations.iter().filter(|operation| matches!(&operation.part, Part::Pool(pool) if pool == name));
        own.map(|operation| PoolRequest::parse(&operation.version))
            .any(|asked| asked.names_image_or_template())
    };
    let stated = target
        .pools
        .iter()
        .filter(|pool| pool.nodes.as_ref().is_some_and(NodeTarget::names_image_or_template));
    stated
        .filter(|pool| !is_asked_for(&pool.name) && !has_own_step(plan, &pool.name))
        .map(|pool| {
            format!("Pool {}: no built-in step sets its image or launch template. {advice}", pool.name)
        })
        .collect()
}

/// A driver's operation can only set a version, an image or a launch template, and cannot downgrade.
fn changes_that_no_driver_sends(target: &Target, plan: &Plan, view: &View) -> Vec<String> {
    let comparison = target.compare(&view.state);
    let mut lines = Vec::new();
    let (newest, wanted) = (&view.state.newest_api_server, target.control_plane.version());
    if newest.compare(wanted).is_gt() && !target.compare_api_servers(&view.state).unmet.is_empty() {
        lines.push(format!(
            "the control plane is at {newest}, and the built-in steps do not go back to {wanted}"
        ));
    }
    // On a managed platform, the driver compares sizes and images with the cloud API's data, which accounts for mixed
    // pools.
    let is_managed = view.state.is_managed;
    for (difference, _) in comparison.grouped() {
        let is_taken_care_of = match (difference.aspect, difference.subject.strip_prefix("Pool/")) {
            (Aspect::Version, _) | (_, None) => true,
            (_, Some(pool)) if has_own_step(plan, pool) => true,
            (Aspect::Size | Aspect::Image | Aspect::ImageVersion | Aspect::LaunchTemplate, _) => is_managed,
            (Aspect::Labels | Aspect::Count | Aspect::Removal | Aspect::Replacement, _) => false,
        };
        if !is_taken_care_of {
            lines.push(format!(
                "{}, and the built-in steps change only versions and node images; make that change first, or give the plan steps of its own",
                difference.headline()
            ));
        }
    }
    lines
}
