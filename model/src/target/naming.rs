//! How a cloud names node images and launch templates, so that a node can be compared with a plan that names one.

use crate::Version;
use crate::facts::Labels;

#[derive(Clone, Copy, Debug)]
pub struct ImageNaming {
    pub image: IdNaming,
    pub launch_template: IdNaming,
    /// The node label that has the version of its launch template.
    pub template_version_label: &'static str,
    /// For each image family: the prefix of a plan's `image`, and a substring of the OS image that its nodes report.
    pub families: &'static [(&'static str, &'static str)],
    /// The Kubernetes version that a release of an image was built for, if the release's name says so.
    pub kubernetes_of_release: fn(&str) -> Option<Version>,
    /// The component under which readers repeat a pool's `image_version`, so that pitfalls can name it.
    pub release_component: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub struct IdNaming {
    /// The prefix of every id of this kind.
    pub prefix: &'static str,
    /// The node label that has the id.
    pub label: &'static str,
}

/// The naming schemes of all providers. Ids and labels differ from cloud to cloud, so at most one scheme matches.
#[derive(Clone, Debug, Default)]
pub struct ImageNamings(pub Vec<ImageNaming>);

impl ImageNamings {
    pub fn is_image_id(&self, text: &str) -> bool {
        self.0.iter().any(|naming| text.starts_with(naming.image.prefix))
    }

    pub fn is_release_component(&self, name: &str) -> bool {
        self.0.iter().any(|naming| naming.release_component == name)
    }

    pub(super) fn image_id<'a>(&self, labels: &'a Labels) -> Option<&'a String> {
        self.0.iter().find_map(|naming| labels.get(naming.image.label))
    }

    /// The id of the node's launch template, if `wanted` is an id too and not a name.
    pub(super) fn template_id<'a>(&self, labels: &'a Labels, wanted: &str) -> Option<&'a String> {
        let naming = self.0.iter().find(|naming| wanted.starts_with(naming.launch_template.prefix))?;
        labels.get(naming.launch_template.label)
    }

    pub(super) fn template_version<'a>(&self, labels: &'a Labels) -> Option<&'a String> {
        self.0.iter().find_map(|naming| labels.get(naming.template_version_label))
    }

    pub(super) fn kubernetes_of_release(&self, release: &str) -> Option<Version> {
        self.0.iter().find_map(|naming| (naming.kubernetes_of_release)(release))
    }

    /// Whether a node's OS image is of the family that `wanted` names. `None` if either is of no known family.
    pub(super) fn is_of_family(&self, os_image: &str, wanted: &str) -> Option<bool> {
        let families = || self.0.iter().flat_map(|naming| naming.families);
        let wanted = families().find(|(prefix, _)| wanted.to_uppercase().starts_with(prefix))?;
        let found = families().find(|(_, os)| os_image.contains(os))?;
        Some(wanted == found)
    }
}
