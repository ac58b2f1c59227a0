//! Lists what a kubeadm upgrade downloads. This follows `cmd/kubeadm/app/images` in the Kubernetes source.

use holdshort_engine::downloads::{Downloads, Release};
use holdshort_model::facts::KubeadmConfig;
use holdshort_model::{Cause, Gap, Minor, Version};

const OLD_REGISTRY: &str = "k8s.gcr.io";

pub fn add(downloads: &mut Downloads, release: &Release) -> Result<(), Gap> {
    let Release { version, need, targets, .. } = release;
    release.add_kubernetes_programs(downloads, &["kubeadm", "kubelet", "kubectl"], targets.all());

    let unconfigured = KubeadmConfig::default();
    let config = match release.facts.get::<KubeadmConfig>().whole() {
        Ok(config) => config,
        Err(gap) if gap.is_unknown() => return Err(gap),
        Err(_) => &unconfigured,
    };
    let default = default_registry(version);
    // A stored `k8s.gcr.io` is ignored, because an upgrade replaces that old default registry with the new one.
    let repository = release
        .change
        .plan
        .cluster
        .image_repository
        .as_deref()
        .or(config.image_repository.as_deref().filter(|stored| *stored != OLD_REGISTRY))
        .unwrap_or(default);
    // Whether the plan sets its own image for the component, or removes the component.
    let is_overridden = |name: &str| {
        release
            .change
            .plan
            .components
            .iter()
            .any(|component| component.name == name && (component.image.is_some() || component.remove))
    };
    release.add_kubernetes_images(downloads, repository);

    let bundle = release.change.knowledge.bundle(release.profile, version);
    let bundle = bundle.filter(|bundle| bundle.is_confirmed_for(version));
    let mut add = |path: String, tag: Option<String>, platforms| match tag {
        Some(tag) => downloads.add_image(&format!("{path}:{tag}"), need, &platforms),
        None => {
            let detail = format!("the release data does not say which tags kubeadm {version} pulls");
            let remedy = "list them as components of the plan; `kubeadm config images list` prints them";
            downloads.gaps.push(Gap::new(Cause::BeyondData, detail, remedy).strict_only().about(path));
        }
    };
    add(format!("{repository}/pause"), bundle.and_then(|bundle| bundle.pause.clone()), targets.linux());
    if !release.reaches_control_plane() {
        return Ok(());
    }
    if !config.external_etcd && !is_overridden("etcd") {
        let tag = config.etcd.tag.clone().or(bundle.map(|bundle| bundle.etcd.to_string()));
        add(
            format!("{}/etcd", config.etcd.repository.as_deref().unwrap_or(repository)),
            tag,
            targets.control_plane(),
        );
    }
    if release.keeps("coredns") && !is_overridden("coredns") {
        let repository = config.dns.repository.as_deref().unwrap_or(repository);
        let name = if repository == default { "coredns/coredns" } else { "coredns" };
        let tag = config.dns.tag.clone().or(bundle.and_then(|bundle| bundle.coredns.clone()));
        add(format!("{repository}/{name}"), tag, targets.control_plane());
    }
    Ok(())
}

/// The registry moved in 1.25, and in the last patches of the three minors before it.
fn default_registry(version: &Version) -> &'static str {
    let moved_in_patch = [(22, 17), (23, 15), (24, 9)]
        .into_iter()
        .any(|(minor, patch)| version.minor() == Minor::new(1, minor) && version.patch() >= Some(patch));
    if moved_in_patch || version.minor() >= Minor::new(1, 25) { "registry.k8s.io" } else { OLD_REGISTRY }
}
