//! What a snapshot did not ask of the cluster.

use holdshort_engine::Registry;
use holdshort_engine::replay::{Replay, not_asked};
use holdshort_model::facts::{
    ApiWrites, Cgroups, DeprecatedRequests, ExistingCluster, HelmObjects, Nodes, Pods, ServedOldApis,
    WithheldSettings,
};
use holdshort_model::plan::{Action, Origin, Unsettled};
use holdshort_model::{Cause, Fact, Facts, Gap, Observed, Plan};

use super::{CONTEXT, Questions};
use crate::sources;

/// The gap, if the plan names another context than the one that the snapshot read.
pub fn other_context(stored: &Plan, plan: &Plan) -> Option<Gap> {
    let named = plan.cluster.context.as_ref()?;
    // `--context` outranks the plan that it was given with, so that plan may name any context.
    let file = |plan: &Plan| plan.provenance.origins.get("holdshort").cloned();
    let is_same_plan = stored.cluster.name == plan.cluster.name
        && (plan.cluster.name.is_some() || (file(plan).is_some() && file(stored) == file(plan)));
    let was_overridden =
        is_same_plan && matches!(stored.provenance.origins.get(CONTEXT), Some(Origin::Flag { .. }));
    match &stored.cluster.context {
        Some(read) if read == named || was_overridden => None,
        Some(read) => {
            Some(not_asked(format!("the snapshot is of context {read}, and the plan names {named}")))
        }
        None => Some(not_asked(format!("the snapshot did not read context {named}, which the plan names"))),
    }
}

/// A create asks its context only whether a cluster is there. In an upgrade everything follows from the cluster.
pub fn of_other_context(registry: &Registry, plan: &Plan, gap: Gap) -> Facts {
    match plan.action {
        // The check takes `NotCollected` to mean that the create names no context.
        Action::Create => Facts::of::<ExistingCluster>(Err(Gap { cause: Cause::NoCluster, ..gap })),
        Action::Upgrade => {
            Facts::unavailable(sources::idle(registry).iter().flat_map(|source| source.provides()), &gap)
        }
    }
}

/// Kubelets are asked for their cgroup version only if the target refuses cgroup v1.
pub fn cgroups(replay: &Replay) -> Facts {
    let change = &replay.now.change;
    // The cluster is read before it can complete the plan.
    let asks = |plan: &Plan| {
        let unread = replay.engine.change(plan, &Facts::default(), change.clock);
        unread.to().is_ok_and(|to| to.minor() >= Cgroups::V2_ONLY)
    };
    let mut nodes = replay.stored::<Nodes>().into_iter().flat_map(Nodes::machines);
    let matters = nodes.any(|node| node.is_ready() && node.may_have_cgroup_v1() && change.touches(node));
    if !matters || !asks(replay.plan) || asks(&replay.snapshot.plan) {
        return Facts::default();
    }
    let detail = format!(
        "the snapshot was not taken for {} or later, so it did not read the nodes' cgroup version",
        Cgroups::V2_ONLY
    );
    Facts::of::<Cgroups>(Err(not_asked(detail)))
}

/// Newer data may know of an API that this change removes, and whose users the snapshot did not look for.
pub fn removed_apis(replay: &Replay) -> Facts {
    let change = &replay.now.change;
    let (Some(asked), Ok(from), Ok(to)) = (replay.stored::<Questions>(), change.from(), change.to()) else {
        return Facts::default();
    };
    let mut gap = not_asked("the snapshot was taken with data that lacks an API which this change removes");
    for removal in &change.knowledge.apis.removals {
        if removal.is_gone_in(to.minor()) && !removal.is_gone_in(from.minor()) && !asked.covers(removal) {
            gap = gap.about(format!("{} {}", removal.api, removal.kind));
        }
    }
    if gap.objects.is_empty() {
        return Facts::default();
    }
    Facts::from_iter([
        partial::<ApiWrites>(replay, &gap),
        partial::<DeprecatedRequests>(replay, &gap),
        partial::<HelmObjects>(replay, &gap),
        partial::<ServedOldApis>(replay, &gap),
    ])
}

fn partial<F: Fact + Clone>(replay: &Replay, gap: &Gap) -> Facts {
    match replay.stored::<F>() {
        Some(stored) => Facts::of(Observed::Partial(stored.clone(), gap.clone())),
        None => Facts::default(),
    }
}

/// The stored plan has lost the value of each variable and flag that no pitfall compared at the time.
pub fn withheld_settings(replay: &Replay) -> Facts {
    let recorded = replay.stored::<Questions>().map(|questions| &questions.allowlist);
    let allowlist =
        recorded.or(replay.stored::<Pods>().map(|pods| &pods.watched)).cloned().unwrap_or_default();
    let plan = &replay.snapshot.plan;
    let mut names = Vec::new();
    for (index, component) in plan.components.iter().enumerate() {
        for (key, settings, watched) in
            [("env", &component.env, &allowlist.env), ("flags", &component.flags, &allowlist.flags)]
        {
            let is_withheld = |name: &&String| {
                let why = plan.provenance.unsettled.get(&format!("components[{index}].{key}.{name}"));
                matches!(why, Some(Unsettled::Withheld)) && !watched.keeps_value_of(name)
            };
            names.extend(settings.keys().filter(is_withheld).cloned());
        }
    }
    Facts::of(Ok(WithheldSettings(names)))
}
