//! Where a component is now, and what takes its place at each hop: by its images, its nodes, Helm's records and the plan.

mod listed;

use holdshort_model::facts::{HelmConfigMaps, HelmRelease, HelmReleases, Node, Nodes, Pods};
use holdshort_model::plan::Component;
use holdshort_model::{FactType, Facts, ImageRef, Minor, Names, Settings, Version};

use self::listed::Listed;
pub use self::listed::{is_being_replaced, is_unchanged};
use crate::detect::group_by;
use crate::prelude::*;

/// The names that a component goes by.
#[derive(Clone, Copy)]
pub struct ComponentNames<'a> {
    pub name: &'a str,
    /// How its repositories end. Empty means in its name.
    pub images: &'a [String],
    pub namespace: Option<&'a str>,
    /// Not empty for a component that is a chart.
    pub charts: &'a [String],
}

/// One place where the component is, or will be.
#[derive(Clone, Default)]
pub struct Instance<'a> {
    pub subject: String,
    /// How it is known to be there.
    pub origin: String,
    /// Its version as written, with the vendor's words.
    pub build: String,
    pub version: Option<Version>,
    /// Where the installer chooses the version.
    pub at_least: Option<Version>,
    /// Why `version` is not known, where there is more to say than that its tag shows none.
    pub unversioned: Option<Gap>,
    /// That of its workload, if it runs.
    pub namespace: Option<&'a str>,
    pub image: Option<ImageRef>,
    pub env: Known<'a>,
    pub flags: Known<'a>,
    pub managed_by: ManagedBy,
}

impl Instance<'_> {
    /// The gap to record if it has no version.
    pub fn version_gap(&self) -> Gap {
        self.unversioned.clone().unwrap_or_else(gaps::unversioned).about(&self.subject)
    }

    pub fn moved_to(&self, release: &Version) -> Self {
        Self { build: release.to_string(), version: Some(release.clone()), image: None, ..self.clone() }
    }
}

/// Who decides an instance's version after the change.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum ManagedBy {
    #[default]
    Nobody,
    Plan,
    /// The plan installs another version of its chart, and what is in that cannot be seen.
    Chart,
    /// The distribution or the cloud upgrades it with the cluster.
    Platform,
}

/// What is known of a component's variables, or of its flags.
#[derive(Clone, Copy, Default)]
pub enum Known<'a> {
    #[default]
    Nothing,
    /// These are set, and no others.
    All(&'a Settings),
    /// Of those that were looked for, these are set. With `open`, others may be set from elsewhere.
    Watched { settings: &'a Settings, looked_for: &'a Names, open: bool },
}

/// The facts that show components. Whoever takes this records [`ComponentInventory::unseen`] where it matters.
#[derive(Clone, Copy)]
pub struct ComponentFacts<'a>(pub &'a Facts);

impl<'a> crate::Needs<'a> for ComponentFacts<'a> {
    fn types() -> Vec<FactType> {
        vec![FactType::of::<Pods>()]
    }

    fn take(facts: &'a Facts, _: &mut Outcome) -> Option<Self> {
        Some(Self(facts))
    }
}

pub struct ComponentInventory<'a> {
    pub running: Vec<Instance<'a>>,
    /// Why `running` may not be all.
    pub unseen: Option<Gap>,
    pub planned: Vec<(&'a Component, Instance<'a>)>,
    removals: Vec<&'a Component>,
    covers_all: bool,
    target: Option<Minor>,
}

/// One hop. Neither end need be known.
#[derive(Clone, Copy, Default)]
pub struct Hop<'a> {
    pub from: Option<&'a Version>,
    pub to: Option<&'a Version>,
}

impl<'a> Hop<'a> {
    /// At least one.
    pub fn all(change: &'a Change) -> Vec<Self> {
        let mut from = change.from().ok();
        match change.hops() {
            Ok(stops) => stops.into_iter().map(|to| Self { from: from.replace(to), to: Some(to) }).collect(),
            Err(_) => vec![Self { from, to: None }],
        }
    }
}

impl<'a> ComponentInventory<'a> {
    pub fn of(naming: ComponentNames, change: &'a Change, ComponentFacts(facts): ComponentFacts<'a>) -> Self {
        let (running, unseen) = if !naming.charts.is_empty() {
            let (releases, gap) = facts.get::<HelmReleases>().split();
            let own = releases
                .into_iter()
                .flat_map(|all| all.iter())
                .filter(|release| naming.charts.contains(&release.chart));
            let config_maps = facts.get::<HelmConfigMaps>().whole().err().map(Gap::routine);
            (own.map(chart).collect(), gap.or(config_maps))
        } else if naming.is_of_nodes() {
            let (nodes, gap) = facts.get::<Nodes>().split();
            (nodes.map(|nodes| on_nodes(naming.name, nodes)).unwrap_or_default(), gap)
        } else {
            let (pods, gap) = facts.get::<Pods>().split();
            (pods.map(|pods| in_pods(naming, change, pods, facts)).unwrap_or_default(), gap)
        };
        let Listed { planned, removals, covers_all } = Listed::of(naming, change, facts, &running);
        Self {
            running,
            unseen: unseen.filter(|gap| gap.cause != Cause::NotApplicable),
            planned,
            removals,
            covers_all,
            target: change.to().ok().map(Version::minor),
        }
    }

    /// What there is once the cluster is at `stop`.
    pub fn at(&self, stop: Option<&Version>) -> Vec<&Instance<'a>> {
        let mut there = self.installed_at(stop);
        if !self.is_settled_at(stop) {
            there.extend(&self.running);
        }
        there
    }

    /// What the plan has installed by then. Of the entries that are tied to a hop, the latest counts.
    fn installed_at(&self, stop: Option<&Version>) -> Vec<&Instance<'a>> {
        let reached = |component: &Component| {
            let hop = component.hop().filter(|hop| stop.is_none_or(|stop| hop.minor() <= stop.minor()))?;
            Some((hop.minor(), component.after.is_some()))
        };
        let timed = self.planned.iter().filter_map(|(component, _)| Some((reached(component)?, *component)));
        let latest = timed.max_by_key(|(time, _)| *time);
        let removed = self.removals.iter().filter_map(|component| reached(component)).max();
        let counts = |component: &Component| match latest {
            Some((time, latest)) => std::ptr::eq(component, latest) && removed <= Some(time),
            None => component.hop().is_none() && removed.is_none(),
        };
        self.planned.iter().filter(|(component, _)| counts(component)).map(|(_, instance)| instance).collect()
    }

    /// Whether the plan says what takes the place of all that runs now. An entry with no version does not.
    fn is_settled_at(&self, stop: Option<&Version>) -> bool {
        // A removal that is tied to no hop is sure to have happened only at the target.
        let is_removed = self.removals.iter().any(|component| {
            let due = component.hop().map(Version::minor).or(self.target);
            stop.is_none_or(|stop| due <= Some(stop.minor()))
        });
        let installed = self.installed_at(stop);
        let is_versioned = |instance: &&Instance| instance.version.is_some() || instance.at_least.is_some();
        self.covers_all && (is_removed || !installed.is_empty()) && installed.iter().all(is_versioned)
    }

    /// What is installed just before the hop to `stop`, in order. It runs on the old Kubernetes for a while.
    pub fn early(&self, stop: Option<&Version>) -> impl Iterator<Item = &Instance<'a>> {
        let minor = stop.map(Version::minor);
        let is_early = move |component: &Component| {
            minor.is_some() && component.before.as_ref().map(Version::minor) == minor
        };
        self.planned.iter().filter(move |(component, _)| is_early(component)).map(|(_, instance)| instance)
    }

    /// What could not be seen of [`ComponentInventory::at`].
    pub fn unseen_at(&self, stop: Option<&Version>) -> Option<&Gap> {
        self.unseen.as_ref().filter(|_| !self.is_settled_at(stop))
    }
}

impl ComponentNames<'_> {
    pub fn is_of_nodes(&self) -> bool {
        ["containerd", "cri-o", "kernel", "node-image"].contains(&self.name)
    }

    fn is_about(&self, component: &Component, change: &Change) -> bool {
        if component.chart {
            self.charts.contains(&component.name) || self.is_installed_by(&component.name, change)
        } else {
            component.name == self.name || component.image_ref().is_some_and(|image| self.names(&image))
        }
    }

    /// Whether it is the application of that chart.
    fn is_installed_by(&self, chart: &str, change: &Change) -> bool {
        match change.knowledge.addon(self.name) {
            Some(addon) => {
                let is_other =
                    change.profile().is_ok_and(|profile| addon.other_chart_on.contains(&profile.platform()));
                !is_other && addon.charts.iter().any(|own| own == chart)
            }
            None => chart == self.name && self.namespace.is_none() && !self.is_of_nodes(),
        }
    }

    fn endings(&self) -> impl Iterator<Item = &str> {
        self.images.iter().map(String::as_str).chain(self.images.is_empty().then_some(self.name))
    }

    /// Only the end of the path counts, since mirrors put their own names in front.
    fn names(&self, image: &ImageRef) -> bool {
        let path = format!("/{}/{}", image.registry(), image.repository());
        self.endings().any(|ending| path.strip_suffix(ending).is_some_and(|rest| rest.ends_with('/')))
    }
}

fn chart(release: &HelmRelease) -> Instance<'_> {
    Instance {
        namespace: Some(&release.namespace),
        subject: release.subject(),
        origin: format!(
            "revision {} is of the chart {} {}",
            release.revision, release.chart, release.chart_version
        ),
        version: Version::found_in(&release.chart_version),
        build: release.chart_version.clone(),
        ..Instance::default()
    }
}

fn on_nodes<'a>(name: &str, nodes: &Nodes) -> Vec<Instance<'a>> {
    let build = |node: &Node| match name {
        "kernel" => Some(node.kernel.clone()),
        "node-image" => Some(node.node_image.clone().unwrap_or_else(|| node.os_image.clone())),
        _ => Some(node.runtime.strip_prefix(name)?.strip_prefix("://")?.to_owned()),
    };
    let builds =
        nodes.machines().filter_map(|node| Some((node, build(node).filter(|build| !build.is_empty())?)));
    let instance = |((pool, build), nodes): ((&str, String), Vec<(&Node, String)>)| Instance {
        subject: format!("Pool/{pool}"),
        origin: format!("it is on {}", all_of(nodes.iter().map(|(node, _)| &node.name))),
        version: Version::found_in(&build),
        build,
        ..Instance::default()
    };
    group_by(builds, |(node, build)| (node.group(), build.clone())).into_iter().map(instance).collect()
}

fn in_pods<'a>(naming: ComponentNames, change: &Change, pods: &'a Pods, facts: &Facts) -> Vec<Instance<'a>> {
    let releases = facts.get::<HelmReleases>().split().0.map_or(&[][..], |releases| releases);
    // Comparing text first spares parsing every image in the cluster for every component.
    let hints: Vec<_> = naming.endings().filter_map(|ending| ending.rsplit('/').next()).collect();
    let mut instances = Vec::new();
    for template in pods.groups.iter().map(|group| &group.template) {
        for container in template
            .containers
            .iter()
            .filter(|container| hints.iter().any(|hint| container.image.contains(hint)))
        {
            let workload = &template.workload;
            let image = container.image.parse::<ImageRef>().ok().filter(|image| naming.names(image));
            let Some(image) =
                image.filter(|_| naming.namespace.is_none_or(|only| only == workload.namespace))
            else {
                continue;
            };
            let release = releases.iter().find(|release| {
                release.namespace == workload.namespace && naming.is_installed_by(&release.chart, change)
            });
            // Only a digest is pinned by the chart. A tag such as `latest` moves whatever the chart says.
            let recorded = release
                .filter(|_| image.tag().is_none() && container.image.contains('@'))
                .and_then(|release| release.app_version.as_deref());
            let build = image.tag().or(recorded).unwrap_or_default();
            let mut listed = change
                .plan
                .components
                .iter()
                .filter(|component| component.chart && naming.is_installed_by(&component.name, change));
            let has_other_chart = listed.any(|chart| {
                !is_unchanged(chart)
                    && (chart.version.is_none()
                        || release.is_none_or(|release| is_being_replaced(change, release)))
            });
            let managed_by =
                if change.profile().is_ok_and(|profile| (profile.components.manages_addon)(template, &image))
                {
                    ManagedBy::Platform
                } else if has_other_chart {
                    ManagedBy::Chart
                } else {
                    ManagedBy::Nobody
                };
            instances.push(Instance {
                subject: workload.subject(),
                origin: format!(
                    "it runs {}{}",
                    container.image,
                    recorded.map(|version| format!(", which Helm records as {version}")).unwrap_or_default()
                ),
                version: Version::found_in(build),
                build: build.to_owned(),
                at_least: None,
                unversioned: None,
                namespace: Some(&workload.namespace),
                env: Known::Watched {
                    settings: &container.env,
                    looked_for: &pods.watched.env,
                    open: container.env_from,
                },
                flags: Known::Watched {
                    settings: &container.flags,
                    looked_for: &pods.watched.flags,
                    open: false,
                },
                managed_by,
                image: Some(image),
            });
        }
    }
    instances
}
