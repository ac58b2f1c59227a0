//! How EKS names AMIs, their releases and launch templates.

use holdshort_model::Version;
use holdshort_model::target::{IdNaming, ImageNaming};
use jiff::civil::Date;

/// The node label in which a managed node group records the AMI that the node was launched from.
pub const AMI_LABEL: &str = "eks.amazonaws.com/nodegroup-image";
/// Readers also list a pool's AMI release as a component with this name, so that pitfalls can refer to it.
pub const AMI_COMPONENT: &str = "eks-ami";

pub const NAMING: ImageNaming = ImageNaming {
    image: IdNaming { prefix: "ami-", label: AMI_LABEL },
    launch_template: IdNaming { prefix: "lt-", label: "eks.amazonaws.com/sourceLaunchTemplateId" },
    template_version_label: "eks.amazonaws.com/sourceLaunchTemplateVersion",
    families: &[
        ("AL2023_", "Amazon Linux 2023"),
        ("AL2_", "Amazon Linux 2"),
        ("BOTTLEROCKET_", "Bottlerocket"),
        ("WINDOWS_", "Windows"),
    ],
    kubernetes_of_release: kubernetes_of_eks_release,
    release_component: AMI_COMPONENT,
};

/// The Kubernetes version that an EKS release of Amazon Linux (`1.33.4-20260901`) or Windows (`1.33-2026.09.01`) is
/// for. Bottlerocket's releases have versions of their own, followed by a commit and not a date.
pub fn kubernetes_of_eks_release(release: &str) -> Option<Version> {
    let (version, built) = release.split_once('-')?;
    let date = Date::strptime("%Y%m%d", built.replace('.', "")).ok()?;
    version.parse().ok().filter(|_| (2018..2100).contains(&date.year()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_dated_release_names_a_kubernetes_version() {
        let minor = |release| kubernetes_of_eks_release(release).map(|version| version.minor().to_string());
        assert_eq!(minor("1.33.4-20260901").as_deref(), Some("1.33"));
        assert_eq!(minor("1.34-2026.09.01").as_deref(), Some("1.34"));
        assert_eq!([minor("1.46.0-431fe75a"), minor("1.46.0-43110101"), minor("latest")], [None, None, None]);
    }
}
