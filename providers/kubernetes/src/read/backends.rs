//! Checks whether the Services that webhooks call have any ready endpoints.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::join_all;
use holdshort_model::Gap;
use holdshort_model::facts::{Backend, Labels, ServiceName};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::or_default;
use crate::api::{Api, List, path_segment};

pub struct Backends(BTreeMap<ServiceName, Backend>);

impl Backends {
    /// Reads only the named Services, each once: a cluster has far more than its webhooks use.
    pub async fn read(api: &Api<'_>, services: BTreeSet<ServiceName>) -> Self {
        let reads = services.into_iter().map(|service| async move {
            let backend = backend(api, &service).await.unwrap_or_else(|gap| Backend::Unseen { gap });
            (service, backend)
        });
        Self(join_all(reads).await.into_iter().collect())
    }

    pub fn of(&self, service: Option<&ServiceName>) -> Backend {
        service.and_then(|service| self.0.get(service)).cloned().unwrap_or(Backend::External)
    }
}

async fn backend(api: &Api<'_>, name: &ServiceName) -> Result<Backend, Gap> {
    let path = |resource| {
        format!(
            "/api/v1/namespaces/{}/{resource}/{}",
            path_segment(&name.namespace),
            path_segment(&name.name)
        )
    };
    let Some(Service { spec }) = api.get(&path("services"), "get services").await? else {
        return Ok(Backend::MissingService { service: name.clone() });
    };
    if spec.r#type == "ExternalName" {
        return Ok(Backend::External);
    }
    let label = format!("kubernetes.io/service-name={}", name.name);
    let slices =
        List::of("discovery.k8s.io/v1", "endpointslices").within(&name.namespace).with_labels(&label);
    let in_slices = api
        .list(slices, |slice: Slice| {
            slice.endpoints.into_iter().filter(|endpoint| endpoint.conditions.ready != Some(false))
        })
        .await;
    let ready_endpoints = match in_slices.whole().map(|ready| ready.len()) {
        Ok(ready @ 1..) => ready,
        // The API server uses either EndpointSlices or Endpoints, depending on its version. The Service has no ready
        // endpoints only if both say so.
        zero_or_error => {
            let endpoints: Option<Endpoints> = api.get(&path("endpoints"), "get endpoints").await?;
            match endpoints
                .iter()
                .flat_map(|endpoints| &endpoints.subsets)
                .map(|subset| subset.addresses.len())
                .sum()
            {
                0 => zero_or_error?,
                ready => ready,
            }
        }
    };
    Ok(Backend::Service { service: name.clone(), selector: spec.selector, ready_endpoints })
}

#[derive(Deserialize)]
struct Service {
    spec: ServiceSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServiceSpec {
    r#type: String,
    selector: Labels,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Slice {
    #[serde(deserialize_with = "or_default")]
    endpoints: Vec<Endpoint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Endpoint {
    conditions: EndpointConditions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct EndpointConditions {
    ready: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Endpoints {
    subsets: Vec<Subset>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subset {
    addresses: Vec<IgnoredAny>,
}
