//! All the sources of facts: the cluster, the downloads, and those of the providers.

use holdshort_artifacts::{Artifacts, Routes};
use holdshort_engine::Registry;
use holdshort_kubernetes::{Kubernetes, Login};
use holdshort_model::{Gap, Source};

pub fn all(registry: &Registry, login: Result<Login, Gap>, artifacts: Artifacts) -> Vec<Box<dyn Source>> {
    let mut sources: Vec<Box<dyn Source>> =
        vec![Box::new(Kubernetes::new(login, &registry.detections())), Box::new(artifacts)];
    sources.extend(registry.sources());
    sources
}

/// The sources with no cluster behind them, to ask which facts they give and which permissions they need.
pub fn idle(registry: &Registry) -> Vec<Box<dyn Source>> {
    all(registry, Err(Gap::no_cluster_yet()), Artifacts::new(Routes::default()))
}
