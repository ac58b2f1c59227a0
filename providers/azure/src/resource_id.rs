//! The ids of Azure resources.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A resource id at any depth below `/subscriptions/…`. Azure varies the case of an id between responses, so ids are
/// compared case-insensitively.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ResourceId(Vec<String>);

#[derive(Debug, thiserror::Error)]
#[error("expected an Azure resource id, which starts with /subscriptions/")]
pub struct InvalidResourceId;

impl ResourceId {
    pub fn subscription(id: &str) -> Result<Self, InvalidResourceId> {
        Self(Vec::new()).child("subscriptions", id)
    }

    /// `kind` may have several path segments, as in `providers/Microsoft.Network/virtualNetworks`. `name` must be one
    /// segment.
    pub fn child(&self, kind: &str, name: &str) -> Result<Self, InvalidResourceId> {
        if name.contains('/') { Err(InvalidResourceId) } else { format!("{self}/{kind}/{name}").parse() }
    }

    /// The id of a node's VM, from the node's provider id.
    pub fn of_provider_id(provider_id: &str) -> Option<Self> {
        provider_id.strip_prefix("azure://")?.parse().ok()
    }

    pub fn parts(&self) -> &[String] {
        &self.0
    }

    pub fn name(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// Truncates the id after the resource of that `kind`, which is this resource or one of its parents.
    pub fn up_to(&self, kind: &str) -> Option<Self> {
        let index = self.0.iter().step_by(2).position(|part| part.eq_ignore_ascii_case(kind))?;
        Some(Self(self.0.get(..2 * index + 2)?.to_vec()))
    }

    pub fn group(&self) -> Option<Self> {
        self.up_to("resourceGroups")
    }

    pub fn is_within(&self, scope: &Self) -> bool {
        self.0.len() >= scope.0.len()
            && self
                .0
                .iter()
                .zip(&scope.0)
                .all(|(segment, scope_segment)| segment.eq_ignore_ascii_case(scope_segment))
    }

    /// Normalises a VM id that was read from a disk. A disk refers to instance 3 of a scale set as
    /// `…/virtualMachines/SET_3`, while every other resource uses `…/3`.
    #[must_use]
    pub fn into_machine(mut self) -> Self {
        if self.up_to("virtualMachineScaleSets").is_some()
            && let Some(last) = self.0.last_mut()
        {
            *last = last.rsplit('_').next().unwrap_or_default().to_owned();
        }
        self
    }

    /// The VM's name as the Azure portal shows it.
    pub fn machine_name(&self) -> String {
        match self.up_to("virtualMachineScaleSets") {
            Some(set) => format!("{}_{}", set.name(), self.name()),
            None => self.name().to_owned(),
        }
    }

    fn lowercase_bytes(&self) -> impl Iterator<Item = u8> {
        self.0.iter().flat_map(|part| part.bytes().chain(*b"/")).map(|byte| byte.to_ascii_lowercase())
    }
}

impl FromStr for ResourceId {
    type Err = InvalidResourceId;

    /// The segments become the path of a request, so any that could change which URL is requested are rejected.
    fn from_str(text: &str) -> Result<Self, InvalidResourceId> {
        let parts: Vec<String> =
            text.strip_prefix('/').ok_or(InvalidResourceId)?.split('/').map(str::to_owned).collect();
        let is_name = |part: &String| {
            !matches!(part.as_str(), "" | "." | "..") && !part.contains(['?', '#', '%', '\\'])
        };
        let is_id = parts.len().is_multiple_of(2)
            && parts.first().is_some_and(|first| first.eq_ignore_ascii_case("subscriptions"));
        if is_id && parts.iter().all(is_name) { Ok(Self(parts)) } else { Err(InvalidResourceId) }
    }
}

impl Ord for ResourceId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.lowercase_bytes().cmp(other.lowercase_bytes())
    }
}

impl PartialOrd for ResourceId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ResourceId {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ResourceId {}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| write!(f, "/{part}"))
    }
}

impl TryFrom<String> for ResourceId {
    type Error = InvalidResourceId;

    fn try_from(text: String) -> Result<Self, InvalidResourceId> {
        text.parse()
    }
}

impl From<ResourceId> for String {
    fn from(id: ResourceId) -> Self {
        id.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_and_a_disk_name_one_machine_in_two_ways() {
        let set = "providers/Microsoft.Compute/virtualMachineScaleSets/my_set/virtualMachines";
        let of_node =
            ResourceId::of_provider_id(&format!("azure:///subscriptions/s/resourceGroups/mc_g/{set}/3"))
                .unwrap();
        let of_disk: ResourceId =
            format!("/subscriptions/s/resourcegroups/MC_G/{set}/my_set_3").parse().unwrap();
        assert_eq!(of_node, of_disk.into_machine());
        assert_eq!((of_node.machine_name().as_str(), of_node.group().unwrap().name()), ("my_set_3", "mc_g"));
    }

    #[test]
    fn refuses_what_could_change_the_request() {
        for name in ["", "..", "a/b/c", "a?x=1", "%2e%2e"] {
            assert!(ResourceId::subscription(name).is_err(), "{name}");
        }
    }
}
