//! Facts about which API versions are in use, in files and in the cluster.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Labels;
use crate::Fact;

list_fact! {
    /// The objects in `--manifests` that are of an alpha or beta API, or were last applied as such.
    Manifests(ApiUse) = "files/manifests"
}
list_fact! {
    /// The deployed revision of each release that is stored in a Secret, or in a ConfigMap.
    HelmReleases(HelmRelease) = "kubernetes/helm-releases"
}
list_fact! {
    /// The live objects of the kinds in [`RemovableApis`] that a client has written through an alpha or beta API.
    ApiWrites(WrittenObject) = "kubernetes/api-writes"
}
list_fact! {
    /// The deprecated APIs that the responding API server has served since it started, as `group/version resource`.
    DeprecatedRequests(String) = "kubernetes/deprecated-requests"
}
list_fact! {
    /// The CustomResourceDefinitions that record a stored version which they do not serve.
    UnservedVersions(UnservedVersion) = "kubernetes/unserved-versions"
}
list_fact! {
    /// The group versions that the API server serves, among those that some Kubernetes release removes.
    ServedOldApis(String) = "kubernetes/served-old-apis"
}
list_fact! {
    /// The subjects of the objects that have Helm's labels, among those that were read for [`ApiWrites`].
    HelmObjects(String) = "kubernetes/helm-objects"
}
list_fact! {
    /// The APIs that some Kubernetes release removes. This fact comes from the release data, and is never stored.
    RemovableApis(RemovableApi) = "apis/questions"
}

/// How many objects `--manifests` holds, of any API.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ManifestCount(pub usize);

impl Fact for ManifestCount {
    const ID: &'static str = "files/manifest-count";
}

/// How many CustomResourceDefinitions the cluster has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DefinitionCount(pub usize);

impl Fact for DefinitionCount {
    const ID: &'static str = "kubernetes/definition-count";
}

/// How many ConfigMaps hold a deployed revision. Without this fact, [`HelmReleases`] covers only Secrets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HelmConfigMapCount(pub usize);

impl Fact for HelmConfigMapCount {
    const ID: &'static str = "kubernetes/helm-config-maps";
}

/// Whether an object has one of the labels that Helm, or by convention a chart, gives it.
pub fn has_helm_labels(labels: &Labels) -> bool {
    let says_helm = |key| labels.get(key).is_some_and(|value| value == "Helm");
    says_helm("app.kubernetes.io/managed-by") || says_helm("heritage") || labels.contains_key("helm.sh/chart")
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApiUse {
    pub api: String,
    pub kind: String,
    pub subject: String,
    /// `file:line`, or empty in a Helm release.
    #[serde(default)]
    pub place: String,
    /// This API version appears only in the object's last-applied annotation.
    #[serde(default, rename = "is_record")]
    pub only_in_last_applied: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HelmRelease {
    pub namespace: String,
    pub name: String,
    pub revision: u64,
    pub chart: String,
    pub chart_version: String,
    pub app_version: Option<String>,
    /// The chart's `kubeVersion`.
    pub kube_version: Option<String>,
    /// The release's objects that use alpha or beta APIs.
    pub uses: Vec<ApiUse>,
}

impl HelmRelease {
    pub fn subject(&self) -> String {
        format!("HelmRelease/{}/{}", self.namespace, self.name)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenObject {
    pub kind: String,
    pub subject: String,
    /// The entries of `managedFields`, without writes to the object's status.
    pub writes: Vec<Write>,
    /// The API version in the object's last-applied annotation.
    pub recorded: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Write {
    pub manager: String,
    pub api: String,
    pub at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnservedVersion {
    pub crd: String,
    pub versions: Vec<String>,
    pub storage: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RemovableApi {
    pub api: String,
    pub kind: String,
    pub resource: String,
    pub replacement: Option<String>,
}
