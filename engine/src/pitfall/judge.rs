//! Holds one pitfall against the state before the change and after each hop.

use std::collections::BTreeSet;

use holdshort_model::{SettingAllowlist, Severity, Version};

use super::Pitfall;
use super::condition::{Situation, blind_spot, combine};
use crate::detect::group_by;
use crate::inventory::{ComponentFacts, ComponentInventory, Hop, Instance, ManagedBy};
use crate::prelude::*;

struct Match {
    subject: String,
    origin: String,
    version: String,
    severity: Severity,
    /// Everything was decided. Otherwise the evidence says what was not.
    is_certain: bool,
    evidence: Vec<String>,
}

/// What came of the situations that one pitfall was held against.
#[derive(Default)]
struct Tally {
    matches: Vec<Match>,
    /// The subject and the version of each instance that was judged.
    judged: BTreeSet<(String, String)>,
    /// Why the pitfall is not about this cluster.
    missing_subject: Option<String>,
}

impl Tally {
    fn add(&mut self, pitfall: &Pitfall, situation: Situation, out: &mut Outcome) {
        if let Some(why) = pitfall.when.iter().find_map(|condition| condition.missing_subject(situation)) {
            self.missing_subject = Some(why);
        } else if let Some(found) = out.or_gap(assess(pitfall, situation)) {
            self.judged.insert((situation.instance.subject.clone(), situation.instance.build.clone()));
            self.matches.extend(found);
        }
    }
}

/// Whether it matched. A note that the change cures it is no match.
pub fn judge(
    pitfall: &Pitfall,
    change: &Change,
    component_facts: ComponentFacts,
    out: &mut Outcome,
) -> Result<bool, Gap> {
    let start = Hop { from: None, to: change.from().ok() };
    let now = |instance: &Instance| {
        let situation = Situation { change, component_facts, hop: start, instance, was: Ok(&[]) };
        assess(pitfall, situation).ok().flatten().filter(|found| found.is_certain)
    };
    let mut tally = Tally::default();
    let cured = if pitfall.is_of_kubernetes() {
        if change.plan.kubernetes.unchanged && change.plan.pools.iter().all(|pool| pool.version.is_none()) {
            return Err(Gap::not_applicable("Kubernetes keeps its version"));
        }
        let target = change.hops().and_then(|_| change.to())?;
        for hop in Hop::all(change) {
            let Some(to) = hop.to else { continue };
            let instance = kubernetes(if to == target { "the target is" } else { "the plan stops at" }, to);
            let was = hop.from.map(|from| kubernetes("", from));
            let was = Vec::from_iter(&was);
            tally.add(
                pitfall,
                Situation { change, component_facts, hop, instance: &instance, was: Ok(&was) },
                out,
            );
        }
        start.to.and_then(|from| now(&kubernetes("the cluster is at", from)))
    } else {
        let inventory = ComponentInventory::of(pitfall.naming(), change, component_facts);
        if inventory.planned.is_empty() && change.is_create() {
            return unlisted(pitfall, change, component_facts, out);
        }
        let inherits = pitfall.asks_of_settings()
            && inventory.planned.iter().any(|(component, _)| component.states_no_settings());
        let (mut was, mut unseen) = (Vec::from_iter(&inventory.running), inventory.unseen.as_ref());
        for hop in Hop::all(change) {
            let early = Vec::from_iter(inventory.early(hop.to));
            for alike in early.chunk_by(|a, b| a.build == b.build) {
                let hop = Hop { to: hop.from.or(hop.to), ..hop };
                for instance in alike {
                    let was = unseen.map_or(Ok(&was[..]), Err);
                    tally.add(pitfall, Situation { change, component_facts, hop, instance, was }, out);
                }
                (was, unseen) = (alike.to_vec(), None);
            }
            let is = inventory.at(hop.to);
            inventory
                .unseen_at(hop.to)
                .or(inventory.unseen.as_ref().filter(|_| inherits))
                .into_iter()
                .for_each(|gap| out.gap(gap));
            for instance in &is {
                let situation =
                    Situation { change, component_facts, hop, instance, was: unseen.map_or(Ok(&was), Err) };
                tally.add(pitfall, situation, out);
            }
            (was, unseen) = (is, inventory.unseen_at(hop.to));
        }
        inventory.running.iter().filter(|_| !inventory.planned.is_empty()).find_map(now)
    };
    let Tally { matches, judged, missing_subject } = tally;
    out.examined(judged.len());
    if judged.is_empty() && out.gaps().next().is_none() {
        let absent = || format!("the cluster will not run {}", pitfall.component);
        return Err(Gap::not_applicable(missing_subject.unwrap_or_else(absent)));
    }
    let has_matched = !matches.is_empty();
    if let Some(Match { subject, origin, version, .. }) =
        cured.filter(|_| !has_matched && out.gaps().next().is_none())
    {
        out.finding(
            Note,
            subject,
            format!("this change cures a fault of {} {version}: {}", pitfall.component, pitfall.title),
        )
        .evidence([origin])
        .fix("Nothing to do. The fault can still show until the change is done.");
    }
    for ((subject, version), group) in
        group_by(matches, |found| (found.subject.clone(), found.version.clone()))
    {
        let Some(found) = group.iter().min_by_key(|found| !found.is_certain) else { continue };
        let verb = if found.is_certain { "is" } else { "may be" };
        let finding = out.finding(
            found.severity,
            subject,
            format!("{} {version} {verb} affected: {}", pitfall.component, pitfall.title),
        );
        finding
            .evidence(group.iter().map(|found| &found.origin).collect::<BTreeSet<_>>())
            .evidence(&found.evidence)
            .aspect(version);
        // The pitfall's own advice is to choose a patch, which such a platform does not allow.
        if pitfall.is_of_kubernetes()
            && !pitfall.fixed.is_empty()
            && let Ok(profile) = change.profile()
            && profile.versions.chooses_patch
        {
            finding.fix(format!(
                "{} chooses the patch. Look in its list of platform versions for one with the fix, which is in {}, \
                 and wait if there is none yet. `holdshort explain {}` may have a workaround.",
                profile.title, all_of(&pitfall.fixed),
                pitfall.check_id()
            ));
        }
    }
    Ok(has_matched)
}

/// For a pitfall of Kubernetes, and a hop that need not be the plan's.
pub fn severity_of_hop(
    pitfall: &Pitfall,
    change: &Change,
    component_facts: ComponentFacts,
    hop: Hop,
) -> Option<Severity> {
    let (instance, was) = (kubernetes("", hop.to?), hop.from.map(|from| kubernetes("", from)));
    let situation =
        Situation { change, component_facts, hop, instance: &instance, was: Ok(&Vec::from_iter(&was)) };
    Some(assess(pitfall, situation).ok()??.severity)
}

/// For a pitfall of a component that is to go from `was` to `release`. Only what is certain counts, unless
/// the release is a whole line.
pub fn severity_of_move(
    pitfall: &Pitfall,
    change: &Change,
    component_facts: ComponentFacts,
    hop: Hop,
    was: &Instance,
    release: &Version,
) -> Option<Severity> {
    let instance = was.moved_to(release);
    let found =
        assess(pitfall, Situation { change, component_facts, hop, instance: &instance, was: Ok(&[was]) })
            .ok()??;
    (found.is_certain || release.patch().is_none()).then_some(found.severity)
}

fn assess(pitfall: &Pitfall, situation: Situation) -> Result<Option<Match>, Gap> {
    let Situation { instance, change, .. } = situation;
    let conditions = combine(&pitfall.when, situation, false);
    if conditions == Some(false) {
        return Ok(None);
    }
    // A fault that every release since has is as good as seen.
    let is_in_all = |oldest: &&Version| {
        [Some(*oldest), pitfall.checked_through.as_ref()]
            .iter()
            .all(|version| version.is_some_and(|version| pitfall.affects_release(version) == Some(true)))
    };
    let (version, shown, in_range) = match (&instance.version, instance.at_least.as_ref().filter(is_in_all)) {
        (None, Some(oldest)) => (Some(oldest), format!("{oldest} or later"), Some(true)),
        (None, None) if pitfall.builds.is_empty() || instance.build.is_empty() => {
            return Err(instance.version_gap());
        }
        (version, _) => (
            version.as_ref(),
            version
                .as_ref()
                .filter(|_| pitfall.builds.is_empty())
                .map_or(instance.build.clone(), ToString::to_string),
            pitfall.affects(&instance.build, version.as_ref()),
        ),
    };
    if in_range == Some(false) {
        return Ok(None);
    }
    let unchecked = pitfall
        .checked_through
        .as_ref()
        .filter(|newest| version.is_some_and(|version| version.compare(newest).is_gt()));
    // Whoever names no patch gets the newest.
    let sound = version
        .filter(|_| in_range.is_none() && pitfall.is_of_kubernetes())
        .and_then(|version| change.releases().newest_matching(version))
        .filter(|newest| pitfall.affects_release(newest) == Some(false));
    let doubts = [
        in_range
            .is_none()
            .then(|| format!("only some patches of {shown} are affected: {}", pitfall.versions())),
        sound.map(|newest| format!("its newest, {newest}, is not")),
        unchecked.map(|newest| format!("no fix is known, but releases after {newest} were not examined")),
        // No release cures a fault that has no known fix.
        (instance.managed_by == ManagedBy::Platform
            && change.profile().is_ok_and(|profile| profile.components.upgrade_moves_addons)
            && pitfall.checked_through.is_none())
        .then(|| "the upgrade may bring another version of it".to_owned()),
        (instance.managed_by == ManagedBy::Chart)
            .then(|| "the plan installs its chart, which may bring another version".to_owned()),
    ];
    let is_certain = conditions.is_some() && doubts.iter().all(Option::is_none);
    let severity = pitfall.severity.value.min(if is_certain {
        Blocker
    } else if sound.is_some() {
        Note
    } else {
        Warning
    });
    blind_spot(&pitfall.when, situation, severity == Note).map_or(Ok(()), Err)?;
    Ok(Some(Match {
        subject: instance.subject.clone(),
        origin: instance.origin.clone(),
        version: shown,
        severity,
        is_certain,
        evidence: pitfall
            .when
            .iter()
            .flat_map(|condition| condition.grounds(situation))
            .chain(doubts.into_iter().flatten())
            .collect(),
    }))
}

fn kubernetes<'a>(origin: &str, version: &Version) -> Instance<'a> {
    Instance {
        subject: "Component/kubernetes".into(),
        origin: format!("{origin} {version}"),
        build: version.to_string(),
        version: Some(version.clone()),
        ..Instance::default()
    }
}

/// A create whose plan does not list the component, which the installer may add by itself.
fn unlisted(
    pitfall: &Pitfall,
    change: &Change,
    component_facts: ComponentFacts,
    out: &mut Outcome,
) -> Result<bool, Gap> {
    let (name, platform) = (&pitfall.component, change.profile()?.platform());
    if !pitfall.installed_by.contains(&platform) {
        return Err(Gap::not_applicable(format!("the plan does not install {name}")));
    }
    let hop = Hop { from: None, to: change.to().ok() };
    let situation = Situation { change, component_facts, hop, instance: &Instance::default(), was: Ok(&[]) };
    let origin = format!("{platform} installs {name} by default, and the plan does not list it");
    out.examined(1);
    if combine(&pitfall.when, situation, false) == Some(false) {
        Ok(false)
    } else if change.region().is_err() {
        Err(Gap::new(Cause::Unsettled, origin, "list it among the plan's components, and pass --region")
            .routine())
    } else {
        out.finding(
            pitfall.severity.value.min(Warning),
            format!("Component/{name}"),
            format!("{name} may be affected: {}", pitfall.title),
        )
        .evidence([origin])
        .evidence(pitfall.when.iter().flat_map(|condition| condition.grounds(situation)));
        Ok(true)
    }
}

impl Pitfall {
    fn asks_of_settings(&self) -> bool {
        let mut allowlist = SettingAllowlist::default();
        self.add_settings_to(&mut allowlist);
        allowlist != SettingAllowlist::default()
    }
}
