//! Lists what RKE2 and k3s download. This follows their `install.sh` and the image list that each release publishes.

use std::collections::BTreeSet;

use holdshort_engine::downloads::{Downloads, File, Image, Machine, Need, Reason, Release, or_default};
use holdshort_model::facts::{ImageListSpec, NodePlatform, Pods, Probe, Probes};
use holdshort_model::{Cause, Gap, ImageRef};

use super::rpm;
use crate::profiles::RKE2;

/// The images that RKE2 has renamed, as the old name and the new, from the history of its `scripts/build-images`.
const RENAMED: [(&str, &str); 11] = [
    ("mirrored-k8scsi-csi-node-driver-registrar", "mirrored-sig-storage-csi-node-driver-registrar"),
    ("mirrored-k8scsi-csi-resizer", "mirrored-sig-storage-csi-resizer"),
    ("mirrored-k8scsi-livenessprobe", "mirrored-sig-storage-livenessprobe"),
    ("longhornio-csi-attacher", "mirrored-longhornio-csi-attacher"),
    ("longhornio-csi-node-driver-registrar", "mirrored-longhornio-csi-node-driver-registrar"),
    ("longhornio-csi-provisioner", "mirrored-longhornio-csi-provisioner"),
    ("longhornio-csi-resizer", "mirrored-longhornio-csi-resizer"),
    ("mirrored-cloud-provider-vsphere-cpi-release-manager", "mirrored-cloud-provider-vsphere"),
    ("mirrored-library-traefik", "hardened-traefik"),
    ("mirrored-sig-storage-csi-snapshotter", "hardened-csi-snapshotter"),
    ("mirrored-sig-storage-snapshot-controller", "hardened-snapshot-controller"),
];

pub fn add(downloads: &mut Downloads, release: &Release) -> Result<(), Gap> {
    let Release { version, need, targets, .. } = release;
    let is_rke2 = release.profile.name == RKE2.name;
    let project = if is_rke2 { "rancher/rke2" } else { "k3s-io/k3s" };
    let folder = format!(
        "https://github.com/{project}/releases/download/v{}",
        version.to_string().replace('+', "%2B")
    );
    let running_images = release.pods().map(running_rancher_images);
    // The `system-default-registry` setting cannot be read, so it is inferred from the registry of the running images.
    let registry = running_images
        .iter()
        .flatten()
        .find(|image| is_core_image(image))
        .map(|image| image.registry().to_owned());

    let mut files = if is_rke2 { rke2_files(release, &folder) } else { BTreeSet::new() };
    let mut lists = BTreeSet::new();
    for platform in or_default(if is_rke2 { targets.all() } else { targets.linux() }) {
        let arch = &platform.arch;
        if is_rke2 {
            let set = if running_images.is_some() { "images-all" } else { "images" };
            lists.extend(platform.is_linux().then(|| format!("{folder}/rke2-{set}.linux-{arch}.txt")));
        } else {
            files.insert(format!("{folder}/sha256sum-{arch}.txt"));
            let name = match arch.as_str() {
                "amd64" => "k3s".to_owned(),
                "arm" => "k3s-armhf".to_owned(),
                other => format!("k3s-{other}"),
            };
            downloads.files.push(File::program(format!("{folder}/{name}"), need.clone()));
            lists.insert(format!("{folder}/k3s-images.txt"));
        }
    }
    downloads.files.extend(files.into_iter().map(|url| File::new(url, need.clone())));
    if is_rke2 {
        let registry = registry.as_deref().unwrap_or(ImageRef::DOCKER_HUB);
        let tag = version.to_string().replace('+', "-");
        downloads.add_image(&format!("{registry}/rancher/rke2-runtime:v{tag}"), need, &targets.linux());
    }
    // Only server nodes install add-ons. If those are not upgraded, the add-on images that run now are probed as they
    // are.
    if !release.reaches_control_plane() {
        return Ok(());
    }
    // A release lists every add-on that it can install; an upgrade pulls those that the cluster runs.
    let only = running_images.as_deref().map(names_to_pull);
    for url in lists {
        let question =
            ImageListSpec { url: url.clone().into(), registry: registry.clone(), only: only.clone() };
        add_listed_images(downloads, release, &url, question.only.is_none());
        downloads.image_lists.insert(url, question);
    }
    Ok(())
}

/// The URLs that each kind of machine downloads: its RPMs, or else the tarball and its checksums.
fn rke2_files(release: &Release, folder: &str) -> BTreeSet<String> {
    // The upgrade controller replaces the program, and runs neither the script nor yum.
    let runs_script = !release.change.plan.provenance.is_from("system-upgrade-controller");
    let files_of = |machine: &Machine| {
        let NodePlatform { os, arch } = &machine.platform;
        let rpms = rpm::urls(machine, &release.version).filter(|_| runs_script);
        rpms.unwrap_or_else(|| {
            [format!("{folder}/sha256sum-{arch}.txt"), format!("{folder}/rke2.{os}-{arch}.tar.gz")]
        })
    };
    let files: BTreeSet<_> = release.targets.machines().flat_map(files_of).collect();
    if files.is_empty() { files_of(&Machine::default()).into() } else { files }
}

fn running_rancher_images(pods: &Pods) -> Vec<ImageRef> {
    let containers = pods.groups.iter().flat_map(|group| &group.template.containers);
    containers
        .filter_map(|container| container.image.parse::<ImageRef>().ok())
        .filter(|image| image.repository().starts_with("rancher/"))
        .collect()
}

/// The names under which the target release may list the images that the cluster runs.
fn names_to_pull(running: &[ImageRef]) -> BTreeSet<String> {
    let mut names: BTreeSet<&str> = running.iter().map(ImageRef::name).collect();
    // No pod names the sandbox image.
    names.extend(["pause", "mirrored-pause"]);
    for (old, new) in RENAMED {
        if names.contains(old) {
            names.insert(new);
        }
    }
    // The controller's chart runs this image in a Job at each upgrade, and then deletes the Job.
    if names.contains("nginx-ingress-controller") {
        names.extend(["mirrored-ingress-nginx-kube-webhook-certgen", "kube-webhook-certgen"]);
    }
    names.into_iter().map(str::to_owned).collect()
}

/// Whether this is an image that only RKE2 or k3s itself installs.
fn is_core_image(image: &ImageRef) -> bool {
    ["hardened-kubernetes", "mirrored-coredns-coredns"].contains(&image.name())
}

/// Adds the images of a list, once the list has been read.
fn add_listed_images(downloads: &mut Downloads, release: &Release, url: &str, is_optional: bool) {
    let Ok(probes) = release.facts.get::<Probes>().whole() else { return };
    let reason = match release.need.reason.clone() {
        Reason::Installer { release } if is_optional => Reason::Optional { release },
        reason => reason,
    };
    let need = Need { reason, ..release.need.clone() };
    match probes.image_lists.get(url) {
        Some(Probe::Present(images)) => {
            let listed = images.iter().filter(|image| image.name() != "rke2-runtime");
            downloads.images.extend(
                listed.map(|image| Image::new(image.clone(), need.clone(), release.targets.control_plane())),
            );
        }
        Some(Probe::CouldNotTell(gap)) => downloads.gaps.push(gap.clone().about(url)),
        Some(Probe::Missing(_)) | None => {
            let detail = "the release's list of images was not found, so those images were not checked";
            let remedy = "add the list to your mirror, or leave it out with --skip-artifact";
            // A missing optional image is only a warning, so failing to check one does not prevent a go verdict.
            let gap = Gap { strict_only: is_optional, ..Gap::new(Cause::NotVisible, detail, remedy) };
            downloads.gaps.push(gap.about(url));
        }
    }
}
