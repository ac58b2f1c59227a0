//! Compares a cluster with a target.

use std::collections::BTreeMap;

use super::{ClusterState, ComponentTarget, KubernetesPod, PoolTarget, Target, VersionRequirement, origin};
use crate::Version;
use crate::facts::Node;

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Empty if everything that can be read matches the target.
    pub unmet: Vec<Difference>,
    /// The values that the target states, but that cannot be read from the cluster.
    pub unverified: Vec<Difference>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// `Pool/NAME`, `Component/NAME` or a workload.
    pub subject: String,
    pub aspect: Aspect,
    pub wanted: String,
    /// A clause that names the object, such as `worker-1 is at 1.33.4`.
    pub seen: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    Version,
    Image,
    Size,
    Labels,
    Count,
    Removal,
    ImageVersion,
    LaunchTemplate,
    Replacement,
}

impl Aspect {
    /// Whether it is about the release or the launch template, which a cloud records for a pool as a whole.
    pub fn is_image_or_template(self) -> bool {
        matches!(self, Self::ImageVersion | Self::LaunchTemplate)
    }
}

impl Difference {
    /// Describes the difference for one object, as in `worker-1 is at 1.33.4, not 1.34.3`.
    pub fn sentence(&self) -> String {
        format!("{}, not {}", self.seen, self.wanted)
    }

    /// Summarises the difference for its subject, as in `Pool/workers is not at 1.34.3`.
    pub fn headline(&self) -> String {
        let Self { subject, wanted, .. } = self;
        let name = subject.strip_prefix("Component/").unwrap_or(subject);
        match self.aspect {
            Aspect::Version => format!("{name} is not at {wanted}"),
            Aspect::Image | Aspect::ImageVersion => format!("{name} does not run the node image {wanted}"),
            Aspect::Size => format!("{name} does not have the size {wanted}"),
            Aspect::Labels => format!("{name} lacks the label {wanted}"),
            Aspect::Count => format!("{name} does not have the count {wanted}"),
            Aspect::Removal => format!("{name} has not been removed"),
            Aspect::LaunchTemplate => format!("{name} is not from the launch template {wanted}"),
            Aspect::Replacement => format!("{name} has not been replaced"),
        }
    }
}

impl Comparison {
    /// Groups the unmet differences by headline. Each group has its first difference, and the `seen` clause of each
    /// one.
    pub fn grouped(&self) -> Vec<(&Difference, Vec<&str>)> {
        let mut groups = BTreeMap::new();
        for difference in &self.unmet {
            let key = (&difference.subject, difference.aspect, &difference.wanted);
            groups.entry(key).or_insert((difference, Vec::new())).1.push(difference.seen.as_str());
        }
        groups.into_values().collect()
    }

    /// `is_met` is `None` if the value cannot be read from the cluster.
    pub(super) fn add(
        &mut self,
        is_met: Option<bool>,
        subject: &str,
        aspect: Aspect,
        wanted: String,
        seen: String,
    ) {
        let difference = Difference { subject: subject.to_owned(), aspect, wanted, seen };
        match is_met {
            Some(true) => {}
            Some(false) => self.unmet.push(difference),
            None => self.unverified.push(difference),
        }
    }
}

impl Target {
    pub fn compare(&self, cluster: &ClusterState) -> Comparison {
        let mut comparison = self.compare_api_servers(cluster);
        // A node that is being deleted, or whose machine is shut down, cannot be upgraded.
        let nodes = Vec::from_iter(cluster.nodes.machines().filter(|node| !node.leaving && !node.stopped));
        for node in &nodes {
            self.add_node(cluster, node, &mut comparison);
        }
        let mut members: BTreeMap<&str, Vec<&Node>> = BTreeMap::new();
        for node in &nodes {
            if let Some(pool) = self.pool_of(node, cluster.labels_of(&node.name)) {
                members.entry(&pool.name).or_default().push(node);
            }
        }
        let has_pool_labels = nodes.iter().any(|node| node.pool.is_some());
        for pool in &self.pools {
            let members = members.get(pool.name.as_str()).map_or(&[][..], Vec::as_slice);
            add_count(pool, members.len(), has_pool_labels, &mut comparison);
            origin::add_pool(pool, cluster, members, &mut comparison);
        }
        for pod in &cluster.kubernetes_pods {
            self.add_kubernetes_pod(cluster, pod, &mut comparison);
        }
        for component in &self.components {
            self.add_component(cluster, component, &mut comparison);
        }
        comparison
    }

    pub fn compare_api_servers(&self, cluster: &ClusterState) -> Comparison {
        let mut comparison = Comparison::default();
        let wanted = with_patch_left_to_platform(&self.control_plane, cluster);
        let mut servers = [&cluster.oldest_api_server, &cluster.newest_api_server].into_iter();
        if let Some(found) = servers.find(|found| !wanted.is_met_by(found)) {
            let seen = format!("an API server is at {found}");
            comparison.add(
                Some(false),
                "Component/kube-apiserver",
                Aspect::Version,
                wanted.to_string(),
                seen,
            );
        }
        comparison
    }

    pub fn compare_node(&self, cluster: &ClusterState, name: &str) -> Comparison {
        let mut comparison = Comparison::default();
        if let Some(node) = cluster.nodes.named(name) {
            self.add_node(cluster, node, &mut comparison);
        }
        comparison
    }

    /// Whether a node may still need its step, although no difference is visible on it. `from` is the version at the
    /// start of the hop. If the hop does not change the Kubernetes version, the node's version proves nothing. The plan
    /// then changes either a value that the node does not report, or a node component such as containerd.
    pub fn may_have_hidden_difference(&self, cluster: &ClusterState, name: &str, from: &Version) -> bool {
        let Some(node) = cluster.nodes.named(name).filter(|_| self.control_plane.is_met_by(from)) else {
            return false;
        };
        let is_unmet_in_pool = |component: &ComponentTarget| {
            let mut running = cluster.components.get(&component.name).into_iter().flatten();
            let is_for_pool =
                component.pools.is_empty() || component.pools.iter().any(|pool| pool == node.group());
            is_for_pool
                && running.any(|found| {
                    let versions = component.version.as_ref().zip(found.version.as_ref());
                    found.pool.as_deref() == Some(node.group())
                        && versions.is_some_and(|(wanted, own)| !wanted.is_met_by(own))
                })
        };
        !self.compare_node(cluster, name).unverified.is_empty()
            || self.components.iter().any(is_unmet_in_pool)
    }

    /// Whether a node matching its target proves that its step has run. If no version changes, the node must report a
    /// value that only the step could have produced.
    pub fn proves_step_done(&self, cluster: &ClusterState, name: &str, from: &Version) -> bool {
        let Some(node) = cluster.nodes.named(name) else { return true };
        let has_own_value = self.of_node(node, cluster.labels_of(name)).is_some_and(|target| {
            let has_image_id =
                target.image.as_ref().is_some_and(|image| cluster.image_namings.is_image_id(image));
            target.version.is_some() || target.names_image_or_template() || has_image_id
        });
        let is_on_node = |component: &ComponentTarget| {
            let mut running = cluster.components.get(&component.name).into_iter().flatten();
            let is_for_pool =
                component.pools.is_empty() || component.pools.iter().any(|pool| pool == node.group());
            component.version.is_some()
                && is_for_pool
                && running.any(|found| found.version.is_some() && found.pool.as_deref() == Some(node.group()))
        };
        (!self.keeps_versions || has_own_value || self.components.iter().any(is_on_node))
            && !self.may_have_hidden_difference(cluster, name, from)
    }

    pub fn compare_component(&self, cluster: &ClusterState, component: &ComponentTarget) -> Comparison {
        let mut comparison = Comparison::default();
        self.add_component(cluster, component, &mut comparison);
        comparison
    }

    fn add_node(&self, cluster: &ClusterState, node: &Node, comparison: &mut Comparison) {
        let (name, labels) = (&node.name, cluster.labels_of(&node.name));
        let Some(target) = self.of_node(node, labels) else { return };
        let subject = format!("Pool/{}", node.group());

        let seen = format!("{name} is at {}", node.kubelet);
        if let Some(wanted) = &target.version {
            let wanted = with_patch_left_to_platform(wanted, cluster);
            let is_met = node.kubelet.valid().is_some_and(|kubelet| wanted.is_met_by(kubelet));
            comparison.add(Some(is_met), &subject, Aspect::Version, wanted.to_string(), seen);
        } else {
            // A new image can bring a newer kubelet with it.
            let limit = cluster.newest_api_server.minor();
            let is_met = node.kubelet.valid().is_none_or(|kubelet| kubelet.minor() <= limit);
            comparison.add(Some(is_met), &subject, Aspect::Version, format!("{limit} or older"), seen);
        }
        origin::add_node(&target, cluster, node, comparison);

        if let Some(wanted) = target.size {
            let is_met = node.size.as_ref().map(|size| size.eq_ignore_ascii_case(&wanted));
            let seen = format!(
                "{name} has the size {}",
                node.size.as_deref().unwrap_or("(unknown: no label states it)")
            );
            comparison.add(is_met, &subject, Aspect::Size, wanted, seen);
        }
        if let Some(wanted) = target.image {
            let (is_met, found) = compare_image(&wanted, node, cluster).unzip();
            let seen = format!("{name} runs {}", found.unwrap_or("an unidentified image"));
            comparison.add(is_met, &subject, Aspect::Image, wanted, seen);
        }
        for (key, value) in &target.labels {
            let seen = match labels.get(key) {
                Some(found) => format!("{name} has {key}={found}"),
                None => format!("{name} has no label {key}"),
            };
            let is_met = labels.get(key) == Some(value);
            comparison.add(Some(is_met), &subject, Aspect::Labels, format!("{key}={value}"), seen);
        }
    }

    fn add_kubernetes_pod(&self, cluster: &ClusterState, pod: &KubernetesPod, comparison: &mut Comparison) {
        let wanted = match pod.node.as_ref().and_then(|name| cluster.nodes.named(name)) {
            Some(node) if node.leaving || node.stopped => return,
            Some(node) => match self.of_node(node, cluster.labels_of(&node.name)) {
                Some(target) => target.version,
                None => return,
            },
            None => self.default_node_target().version,
        };
        let Some(wanted) = wanted else { return };
        // One DaemonSet serves all pools, so it may be newer than a pool that stays on an older version.
        let wanted =
            if pod.is_static { wanted } else { VersionRequirement::AtLeast(wanted.version().minor().into()) };
        let is_met = pod.version.as_ref().map(|version| wanted.is_met_by(&version.upstream()));
        let seen = match &pod.version {
            Some(version) => format!("{} runs {version}", pod.name),
            None => format!("the image of {} has no version in its tag", pod.name),
        };
        comparison.add(is_met, &pod.subject, Aspect::Version, wanted.to_string(), seen);
    }

    fn add_component(
        &self,
        cluster: &ClusterState,
        component: &ComponentTarget,
        comparison: &mut Comparison,
    ) {
        let (name, subject) = (&component.name, component.subject());
        let is_in_scope = |pool: &String| match component.pools.as_slice() {
            [] => cluster
                .nodes
                .machines()
                .filter(|node| node.group() == pool)
                .any(|node| self.of_node(node, cluster.labels_of(&node.name)).is_some()),
            pools => pools.contains(pool),
        };
        let running = cluster.components.get(name).into_iter().flatten().filter(|_| !component.is_chart);
        let running = Vec::from_iter(running.filter(|found| found.pool.as_ref().is_none_or(is_in_scope)));
        if component.is_removed {
            let mut add =
                |is_met, seen| comparison.add(is_met, &subject, Aspect::Removal, "removed".into(), seen);
            for found in running {
                add(Some(false), format!("{} runs", found.subject));
            }
            if component.is_chart {
                add(None, format!("no pod shows whether the chart {name} is installed"));
            }
            return;
        }
        let mut is_shown = false;
        if let Some(wanted) = &component.version {
            for found in running {
                let Some(version) = &found.version else { continue };
                let seen = format!("{} runs {}", found.subject, found.build);
                let is_met = wanted.is_met_by(version);
                comparison.add(Some(is_met), &subject, Aspect::Version, wanted.to_string(), seen);
                is_shown = true;
            }
        }
        if !is_shown {
            let wanted = component
                .version
                .as_ref()
                .map_or("the planned build".to_owned(), VersionRequirement::to_string);
            let seen = format!("the cluster does not show which version of {name} runs");
            comparison.add(None, &subject, Aspect::Version, wanted, seen);
        }
    }
}

fn add_count(pool: &PoolTarget, found: usize, has_pool_labels: bool, comparison: &mut Comparison) {
    let (aspect, wanted, is_met) = match (&pool.nodes, pool.count) {
        (None, _) => (Aspect::Removal, "0".to_owned(), found == 0),
        (Some(_), Some(count)) => (Aspect::Count, count.to_string(), found == count as usize),
        (Some(_), None) if pool.is_new => (Aspect::Count, "1 or more".to_owned(), found > 0),
        (Some(_), None) => return,
    };
    // Without pool labels, as with kubeadm, there is no way to know which nodes belong to this pool.
    let is_visible = found > 0 || is_met || has_pool_labels;
    let seen = format!("pool {} has {}", pool.name, crate::text::count(found, "node"));
    comparison.add(is_visible.then_some(is_met), &format!("Pool/{}", pool.name), aspect, wanted, seen);
}

/// Some platforms accept only a minor version, and choose the patch themselves.
fn with_patch_left_to_platform(wanted: &VersionRequirement, cluster: &ClusterState) -> VersionRequirement {
    if cluster.platform_chooses_patch { wanted.any_patch() } else { wanted.clone() }
}

/// Returns whether the node runs the wanted image, and the image that it reports. `None` if that cannot be determined.
fn compare_image<'a>(wanted: &str, node: &'a Node, cluster: &'a ClusterState) -> Option<(bool, &'a str)> {
    if cluster.image_namings.is_image_id(wanted) {
        return cluster.image_id_of(node).map(|id| (id == wanted, id.as_str()));
    }
    Some((cluster.image_namings.is_of_family(&node.os_image, wanted)?, &node.os_image))
}
