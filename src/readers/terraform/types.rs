//! Looks up which resource types of a Terraform plan are read, and by which provider's reader.

use holdshort_engine::Registry;
use holdshort_engine::readers::terraform::Resource;
use holdshort_engine::readers::terraform::{ClusterType, ResourceIdentity, TerraformReader};

/// A Helm release may be part of a cluster on any platform, so no provider owns this type.
pub const HELM_RELEASE: &str = "helm_release";

pub struct ResourceTypes {
    pub readers: Vec<Box<dyn TerraformReader>>,
}

impl ResourceTypes {
    pub fn of(registry: &Registry) -> Self {
        Self { readers: registry.terraform_readers() }
    }

    pub fn is_read(&self, kind: &str) -> bool {
        kind == HELM_RELEASE || self.reader_of(kind).is_some()
    }

    /// `None` unless the resource is a cluster.
    pub fn cluster_type(&self, resource: Resource) -> Option<ClusterType> {
        self.readers.iter().map(|reader| reader.cluster_type()).find(|cluster| resource.is(cluster.name))
    }

    /// In alphabetical order.
    pub fn cluster_type_names(&self) -> Vec<&'static str> {
        let mut names = Vec::from_iter(self.readers.iter().map(|reader| reader.cluster_type().name));
        names.sort_unstable();
        names
    }

    pub fn identity<'a>(&self, resource: Resource<'a>) -> ResourceIdentity<'a> {
        self.reader_of(resource.kind()).map(|reader| reader.identity(resource)).unwrap_or_default()
    }

    fn reader_of(&self, kind: &str) -> Option<&dyn TerraformReader> {
        let mut readers = self.readers.iter().map(Box::as_ref);
        readers.find(|reader| reader.cluster_type().name == kind || reader.part_types().contains(&kind))
    }
}
