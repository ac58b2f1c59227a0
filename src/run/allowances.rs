//! Records what a resumed run newly tolerates: the problems that `--accept` names, and the findings that new waivers
//! cover.

use std::collections::{BTreeSet, HashSet};

use holdshort_model::run::View;
use holdshort_model::{BoundWaivers, Cause, Gap, Waiver};
use holdshort_runner::{Event, ProblemExtent, Run, Scope, State};

use super::frontend::notify_if_slow;
use super::{Flags, LiveCluster};
use crate::Holdshort;

/// Returns the journal event for `--accept`. A problem is accepted only up to the extent that the halt recorded or, if
/// it recorded none, up to its current extent.
pub fn accept(
    holdshort: &Holdshort,
    run: &Run,
    given_ids: &[String],
    observed: &Result<View, Gap>,
) -> Option<Event> {
    let spec = &run.spec;
    let mut problems =
        BTreeSet::from_iter(given_ids.iter().filter(|id| !spec.accepted.contains(*id)).cloned());
    let mut extents = match &run.state {
        State::Halted(halt) => halt.extents.clone(),
        _ => Vec::new(),
    };
    extents.retain(|shown| problems.contains(&shown.id));
    let has_extent = |id: &String| {
        spec.accepted_extents.contains_key(id) || extents.iter().any(|shown| shown.first_id == *id)
    };
    let seen = observed.iter().flat_map(|view| &view.problems).filter(|problem| !has_extent(&problem.id));
    let unlimited =
        seen.filter(|problem| spec.accepted.contains(&problem.id) || problems.contains(&problem.id));
    let unlimited =
        ProblemExtent::of(unlimited, &observed.as_ref().map(View::node_names).unwrap_or_default());
    if unlimited.iter().any(|problem| spec.accepted.contains(&problem.id)) {
        holdshort.notify(
            "The journal does not record the extent of the problems that it accepts, so whether they have grown is \
             unknown. They are accepted as they are now.",
        );
    }
    problems.extend(unlimited.iter().map(|problem| problem.id.clone()));
    extents.extend(unlimited);
    (!problems.is_empty()).then_some(Event::Accepted { problems, extents })
}

/// Limits the waivers that are new to this run to the findings that they cover now. While the cluster cannot be read,
/// they cover nothing. A later `--approved` report also binds the run's existing waivers, to what they covered in that
/// report.
pub async fn bind_new_waivers(
    holdshort: &Holdshort,
    live: &mut LiveCluster,
    run: &Run,
    flags: &Flags,
    observed: &Result<View, Gap>,
) -> Option<Event> {
    let spec = &run.spec;
    let mut known = HashSet::<&Waiver>::from_iter(&spec.waived.waivers);
    let new = Vec::from_iter(flags.waivers.iter().filter(|waiver| known.insert(waiver)).cloned());
    let has_later_review = flags.waived_in_review.as_ref().is_some_and(|it| it.adds_to(&spec.waived));
    if (new.is_empty() && !has_later_review)
        || observed.as_ref().is_err_and(|gap| !spec.is_create() && gap.cause != Cause::NotApplicable)
    {
        return None;
    }
    if Flags::stored(&spec.flags).is_ok_and(|stored| stored.waivers.iter().any(|waiver| new.contains(waiver)))
    {
        holdshort.notify(
            "The journal does not record what its waivers covered, so whether that has grown is unknown. They cover \
             what is found now.",
        );
    }
    let waived = match &flags.waived_in_review {
        Some(reviewed) => reviewed.clone(),
        None => {
            notify_if_slow(holdshort, "what the waivers cover", covered_now(live, run, &new, observed)).await
        }
    };
    let waived = BoundWaivers { waivers: new, ..waived };
    let mut all = spec.waived.clone();
    all.extend(waived.clone());
    live.bind_waivers(&all, spec.scope);
    Some(Event::Waived(waived))
}

async fn covered_now(
    live: &LiveCluster,
    run: &Run,
    waivers: &[Waiver],
    observed: &Result<View, Gap>,
) -> BoundWaivers {
    let mut waived = BoundWaivers::default();
    if let Ok(view) = observed {
        waived.extend(live.waived_health_findings(waivers, view).await);
    }
    let hop = run.next_hop().filter(|_| run.hop_is_done).or(run.hop.to.as_ref());
    if let (Scope::Plan, Some(hop)) = (run.spec.scope, hop) {
        waived.extend(live.waived_preflight_findings(waivers, hop).await);
    }
    waived
}
