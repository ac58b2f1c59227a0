//! The check `version/etcd-path`, which reports that etcd cannot get from its version to the next.

use std::cmp::Ordering;

use holdshort_engine::Collected;
use holdshort_engine::knowledge::Standing;
use holdshort_engine::platform::PlatformProfile;
use holdshort_engine::prelude::*;
use holdshort_model::facts::Pods;
use holdshort_model::plan::Component;
use holdshort_model::{Facts, Minor, Version};

pub struct EtcdPath;

const SUBJECT: &str = "Component/etcd";

/// The patch that every member should have before it leaves a minor, from etcd's upgrade guides.
const FLOORS: [(Minor, u32); 2] = [(Minor::new(3, 5), 32), (Minor::new(3, 6), 11)];

impl Check for EtcdPath {
    const ID: &'static str = "version/etcd-path";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "etcd cannot get from its version to the next",
        trigger: "The etcd that the plan names, or that kubeadm or RKE2 ships with a hop, skips a minor of etcd \
            or goes back one. Leaving 3.5 below 3.5.32, or 3.6 below 3.6.11, only warns: stock kubeadm clusters \
            are below both.",
        why: "A member does not join a cluster that is two minors older, and does not open the data of a newer \
            one. Early 3.5 patches leave membership records that stop 3.6 from starting.",
        fix: "Upgrade etcd one minor at a time, each from its newest patch, and take a snapshot first.",
        sources: &[
            "https://etcd.io/docs/v3.6/upgrades/upgrade_3_6/",
            "https://etcd.io/docs/v3.7/upgrades/upgrade_3_7/",
        ],
    };
    type Facts<'a> = (&'a Pods, Collected<'a>);

    fn run(change: &Change, (pods, Collected(facts)): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let stops = stops(change, facts, out)?;
        let members = pods.statics("etcd").filter_map(|(template, pod)| {
            let version = template.main_container("etcd").and_then(|container| container.version());
            out.or_gap(version.ok_or_else(|| gaps::unversioned().about(&pod.name)))
        });
        let mut current =
            members.min_by_key(Version::sort_key).ok_or_else(gaps::hidden_etcd_members)?.upstream();
        let releases = change.knowledge.releases("etcd").ok_or_else(gaps::hidden_etcd_members)?;
        // A release that does not exist is reported as that.
        if releases.standing(&current) == Standing::NeverReleased {
            return Err(
                Gap::new(Cause::Unparsable, "the running etcd's tag is no release of etcd", "").routine()
            );
        }
        for Stop { version, origin, kind } in stops {
            out.examined(1);
            if kind == Kind::Overdue && version.compare(&current).is_le() {
                continue;
            }
            let (from, to) = (current.minor(), version.minor());
            let floor = FLOORS
                .iter()
                .find(|(minor, patch)| *minor == from && current.patch().is_some_and(|has| has < *patch));
            let (severity, message) = match (to.cmp(&from), floor) {
                _ if releases.standing(&version) == Standing::NeverReleased => continue,
                (Ordering::Less, _) if kind == Kind::Planned => {
                    (Blocker, format!("etcd cannot go back from {current} to {version}"))
                }
                // Installers leave a newer etcd as it is.
                (Ordering::Less, _) => continue,
                (Ordering::Greater, _) if to > releases.line_after(from) => (
                    Blocker,
                    format!(
                        "etcd would go from {current} to {version}, skipping {}",
                        releases.line_after(from)
                    ),
                ),
                (Ordering::Greater, Some((_, patch))) => (
                    Warning,
                    format!(
                        "etcd should be at {from}.{patch} or later before it goes to {to}, and is at {current}"
                    ),
                ),
                _ => {
                    current = version;
                    continue;
                }
            };
            let finding = out.finding(severity, SUBJECT, message).evidence([origin]).aspect(to);
            if severity == Warning {
                finding.fix("Take a snapshot, and move each member to that patch first. With kubeadm, change the image's tag in /etc/kubernetes/manifests/etcd.yaml, one node at a time; with RKE2, go to the newest patch that ships it.");
            }
            current = version;
        }
        Ok(())
    }
}

struct Stop {
    version: Version,
    origin: String,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Shipped,
    Planned,
    /// Planned for a hop that the cluster has made, so it may be installed by now.
    Overdue,
}

/// The versions of etcd that the change will install, in order.
fn stops(change: &Change, facts: &Facts, out: &mut Outcome) -> Result<Vec<Stop>, Gap> {
    let listed = change.plan.components.iter().filter(|it| it.name == "etcd" && !it.remove);
    let planned = |kind, is_now: &dyn Fn(&Component) -> bool| {
        let versions = listed.clone().filter(|etcd| is_now(etcd)).filter_map(Component::release);
        Vec::from_iter(versions.map(|version| Stop {
            origin: format!("the plan names etcd {version}"),
            version,
            kind,
        }))
    };
    let profile = change.profile()?;
    let ships_it = !change.plan.kubernetes.unchanged && (profile.components.installs_etcd)(facts, out);
    if !ships_it && planned(Kind::Planned, &|_| true).is_empty() {
        return Err(Gap::not_applicable("this change installs no etcd of yours"));
    }
    let hops = change.hops()?;
    let first = hops.first().map(|hop| hop.minor());
    let mut stops = planned(Kind::Overdue, &|etcd| etcd.hop().is_some_and(|hop| Some(hop.minor()) < first));
    stops.sort_by_key(|stop| stop.version.sort_key());
    for in_minor in hops.chunk_by(|a, b| a.minor() == b.minor()) {
        let is_here = |stated: &Option<Version>| {
            stated.as_ref().is_some_and(|stated| in_minor.iter().any(|hop| hop.minor() == stated.minor()))
        };
        let before = planned(Kind::Planned, &|etcd| is_here(&etcd.before));
        let after = planned(Kind::Planned, &|etcd| is_here(&etcd.after));
        let is_named = !before.is_empty() || !after.is_empty();
        stops.extend(before);
        for hop in in_minor {
            let untimed = planned(Kind::Planned, &|etcd| etcd.hop().is_none() && hops.last() == Some(hop));
            if !untimed.is_empty() || !ships_it {
                stops.extend(untimed);
                continue;
            }
            match shipped(change, profile, hop) {
                Ok(stop) => stops.push(stop),
                Err(_) if is_named => {}
                // Past a stop that is not known, a jump cannot be told from a step.
                Err(gap) => {
                    out.gap(gap);
                    return Ok(stops);
                }
            }
        }
        stops.extend(after);
    }
    Ok(stops)
}

fn shipped(change: &Change, profile: &PlatformProfile, hop: &Version) -> Result<Stop, Gap> {
    let platform = profile.name;
    let bundle = change.knowledge.bundle(profile, hop).ok_or_else(|| {
        let detail = format!("the release data does not say which etcd {platform} {hop} ships");
        Gap::new(Cause::BeyondData, detail, "list etcd among the plan's components").routine()
    })?;
    let version = bundle.etcd.upstream();
    let since = if bundle.is_confirmed_for(hop) { "" } else { ", as far as the release data goes" };
    Ok(Stop { origin: format!("{platform} {hop} ships etcd {version}{since}"), version, kind: Kind::Shipped })
}
