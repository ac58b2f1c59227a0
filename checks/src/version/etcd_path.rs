use std::cmp::Ordering;

use holdshort_model::facts::{KubeadmConfig, Pods};
use holdshort_model::plan::Component;
use holdshort_model::{Minor, Version};

use crate::knowledge::Standing;
use crate::prelude::*;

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
    type Facts<'a> = (&'a Pods, Option<&'a KubeadmConfig>);

    fn run(change: &Change, (pods, config): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let stops = stops(change, config, out)?;
        let members =
            pods.statics("etcd").filter_map(|(template, _)| template.main_container("etcd")?.version());
        let mut current =
            members.min_by_key(Version::sort_key).ok_or_else(gaps::hidden_etcd_members)?.upstream();
        let releases = change.knowledge.releases("etcd").ok_or_else(gaps::hidden_etcd_members)?;
        // A release that does not exist is reported as that.
        if releases.standing(&current) == Standing::NeverReleased {
            return Err(
                Gap::new(Cause::Unparsable, "the running etcd's tag is no release of etcd", "").routine()
            );
        }
        for Stop { version, origin, is_planned } in stops {
            let (from, to) = (current.minor(), version.minor());
            let floor = FLOORS
                .iter()
                .find(|(minor, patch)| *minor == from && current.patch().is_some_and(|has| has < *patch));
            let (severity, message) = match (to.cmp(&from), floor) {
                _ if releases.standing(&version) == Standing::NeverReleased => continue,
                (Ordering::Less, _) if is_planned => {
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

#[derive(Clone)]
struct Stop {
    version: Version,
    origin: String,
    is_planned: bool,
}

/// The versions of etcd that the change will install, in order.
fn stops(change: &Change, config: Option<&KubeadmConfig>, out: &mut Outcome) -> Result<Vec<Stop>, Gap> {
    let listed = change.plan.components.iter().filter(|component| component.name == "etcd");
    let planned = |is_now: &dyn Fn(&Component) -> bool| {
        let versions = listed.clone().filter(|etcd| is_now(etcd)).filter_map(Component::release);
        Vec::from_iter(versions.map(|version| Stop {
            origin: format!("the plan names etcd {version}"),
            version,
            is_planned: true,
        }))
    };
    let is_at =
        |stated: &Option<Version>, hop: &Version| stated.as_ref().map(Version::minor) == Some(hop.minor());
    let platform = change.platform()?;
    let kubeadm_leaves_it = platform == Platform::Kubeadm
        && config.is_some_and(|config| config.external_etcd || config.etcd.tag.is_some());
    let ships_it = !kubeadm_leaves_it
        && matches!(platform, Platform::Kubeadm | Platform::Rke2 | Platform::K3s | Platform::Kops);
    if !ships_it && planned(&|_| true).is_empty() {
        return Err(Gap::not_applicable("this change installs no etcd of yours"));
    }
    let (hops, untimed, mut stops) = (change.hops()?, planned(&|etcd| etcd.hop().is_none()), Vec::new());
    for hop in &hops {
        stops.extend(planned(&|etcd| is_at(&etcd.before, hop)));
        if hops.last() == Some(hop) && !untimed.is_empty() {
            stops.extend(untimed.iter().cloned());
        } else if ships_it {
            // Past a stop that is not known, a jump cannot be told from a step.
            let Some(shipped) = out.or_gap(shipped(change, platform, hop)) else { break };
            stops.push(shipped);
        }
        stops.extend(planned(&|etcd| is_at(&etcd.after, hop)));
    }
    Ok(stops)
}

fn shipped(change: &Change, platform: Platform, hop: &Version) -> Result<Stop, Gap> {
    let bundle = change.knowledge.bundles.latest_for(platform, hop).ok_or_else(|| {
        let detail = format!("the release data does not say which etcd {platform} {hop} ships");
        Gap::new(Cause::BeyondData, detail, "list etcd among the plan's components").routine()
    })?;
    let version = bundle.etcd.upstream();
    let since = if bundle.is_confirmed_for(hop) { "" } else { ", as far as the release data goes" };
    Ok(Stop { origin: format!("{platform} {hop} ships etcd {version}{since}"), version, is_planned: false })
}
