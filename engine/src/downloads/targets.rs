//! The machines that a change installs software on.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_model::facts::{Node, NodePlatform, Role};
use holdshort_model::plan::Pool;

use super::Platforms;

/// The properties of a node that determine what it downloads.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Machine {
    pub platform: NodePlatform,
    /// The node's OS image, or an empty string if it is not known.
    pub os_image: String,
    pub is_control_plane: bool,
}

#[derive(Clone)]
pub struct Targets {
    by_pool: BTreeMap<String, BTreeSet<Machine>>,
}

impl Targets {
    /// Groups the machines by pool. A pool's `os` and `arch` in the plan override those of its current nodes.
    pub fn of<'a>(
        nodes: impl IntoIterator<Item = &'a Node>,
        pools: impl IntoIterator<Item = &'a Pool>,
    ) -> Self {
        let mut by_pool: BTreeMap<String, BTreeSet<Machine>> = BTreeMap::new();
        for node in nodes {
            by_pool.entry(node.group().to_owned()).or_default().insert(Machine {
                platform: node.platform.clone(),
                os_image: node.os_image.clone(),
                is_control_plane: node.role == Role::ControlPlane,
            });
        }
        for pool in pools {
            if pool.remove {
                by_pool.remove(&pool.name);
            } else if pool.os.is_some() || pool.arch.is_some() {
                let now = by_pool.remove(&pool.name).unwrap_or_else(|| BTreeSet::from([Machine::default()]));
                let planned = now.into_iter().map(|machine| Machine {
                    platform: NodePlatform::new(
                        pool.os.as_ref().unwrap_or(&machine.platform.os),
                        pool.arch.as_ref().unwrap_or(&machine.platform.arch),
                    ),
                    ..machine
                });
                by_pool.insert(pool.name.clone(), planned.collect());
            }
        }
        Self { by_pool }
    }

    pub fn machines(&self) -> impl Iterator<Item = &Machine> {
        self.by_pool.values().flatten()
    }

    pub fn all(&self) -> Platforms {
        self.machines().map(|machine| machine.platform.clone()).collect()
    }

    pub fn linux(&self) -> Platforms {
        self.all().into_iter().filter(NodePlatform::is_linux).collect()
    }

    pub fn control_plane(&self) -> Platforms {
        let own = self.machines().filter(|machine| machine.is_control_plane);
        let own: Platforms = own.map(|machine| machine.platform.clone()).collect();
        if own.is_empty() { self.linux() } else { own }
    }

    pub fn of_pools(&self, names: &[String]) -> Platforms {
        let machines = names.iter().filter_map(|name| self.by_pool.get(name)).flatten();
        machines.map(|machine| machine.platform.clone()).collect()
    }
}

/// Returns linux/amd64 if no platform is known, because a download's URL needs some platform.
pub fn or_default(platforms: Platforms) -> Platforms {
    if platforms.is_empty() { Platforms::from([NodePlatform::default()]) } else { platforms }
}
