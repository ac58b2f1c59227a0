//! Lists what kops downloads. This follows `pkg/nodemodel` and `pkg/model/components` in the kops source.

use holdshort_engine::downloads::{Downloads, File, Need, Reason, Release, or_default};
use holdshort_model::{Cause, Gap, Version};

pub fn add(downloads: &mut Downloads, release: &Release) -> Result<(), Gap> {
    release.add_kubernetes_programs(downloads, &["kubelet", "kubectl"], release.targets.linux());
    release.add_kubernetes_images(downloads, "registry.k8s.io");
    let kops = release.change.plan.components.iter().find(|component| component.name == "kops");
    match kops.and_then(|kops| kops.version.as_ref()?.parse::<Version>().ok()) {
        Some(version) => {
            let need = Need {
                subject: release.need.subject.clone(),
                reason: Reason::Installer { release: format!("kops {version}") },
            };
            for platform in or_default(release.targets.linux()) {
                let url = format!("https://artifacts.k8s.io/binaries/kops/{version}/{platform}/nodeup");
                downloads.files.push(File::program(url, need.clone()));
            }
        }
        None => {
            let detail = "the version of kops is not known, so its nodeup was not checked";
            downloads.gaps.push(
                Gap::new(Cause::Unsettled, detail, "list `kops` among the plan's components").strict_only(),
            );
        }
    }
    Ok(())
}
