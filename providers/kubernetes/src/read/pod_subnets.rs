//! Reads the subnets from which the AWS VPC CNI gives pods their addresses.

use holdshort_model::facts::{PodSubnets, Pods};
use holdshort_model::{Observed, is_on};
use serde::Deserialize;

use crate::api::{Api, List};

/// Reads the ENIConfigs only if the VPC CNI has custom networking on. Otherwise they have no effect, and their API may
/// not be served.
pub async fn read(api: &Api<'_>, pods: &Observed<Pods>) -> Observed<PodSubnets> {
    #[derive(Deserialize)]
    struct EniConfig {
        spec: Spec,
    }
    #[derive(Deserialize)]
    struct Spec {
        subnet: Option<String>,
    }
    match pods.as_ref().whole().map(|pods| {
        pods.daemon_set_env("aws-node").is_some_and(|env| is_on(env, "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"))
    }) {
        Ok(true) => {
            let list = List::of("crd.k8s.amazonaws.com/v1alpha1", "eniconfigs");
            api.list(list, |config: EniConfig| config.spec.subnet).await.map(PodSubnets)
        }
        other => other.map(|_| PodSubnets::default()).into(),
    }
}
