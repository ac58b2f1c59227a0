//! What only AWS knows: regions, subnets, quotas, volumes, and the state of EKS.

mod addon_version;
mod black_hole;
mod control_plane_subnets;
mod ebs_quota;
mod eks_health;
mod image;
mod insight;
mod instance_type;
mod launch_template_drift;
mod layout;
mod peering;
mod region;
mod resource_gone;
mod subnet_full;
mod target;
mod vcpu_quota;
mod version_not_offered;
mod volume_wrong_instance;
mod zone;

use holdshort_model::Gap;
use holdshort_model::facts::EksCluster;
use holdshort_model::plan::Platform;

pub use self::target::target;
use crate::{Change, Rule};

pub fn rules() -> Vec<Rule> {
    vec![
        Rule::of::<addon_version::AddonVersion>(),
        Rule::of::<black_hole::BlackHole>(),
        Rule::of::<control_plane_subnets::ControlPlaneSubnets>(),
        Rule::of::<ebs_quota::EbsQuota>(),
        Rule::of::<eks_health::UnhealthyEks>(),
        Rule::of::<image::UnfitImage>(),
        Rule::of::<insight::FailingInsight>(),
        Rule::of::<instance_type::UnofferedType>(),
        Rule::of::<launch_template_drift::LaunchTemplateDrift>(),
        Rule::of::<peering::UnsoundPeering>(),
        Rule::of::<region::UnusableRegion>(),
        Rule::of::<resource_gone::ResourceGone>(),
        Rule::of::<subnet_full::SubnetFull>(),
        Rule::of::<vcpu_quota::VcpuQuota>(),
        Rule::of::<version_not_offered::VersionNotOffered>(),
        Rule::of::<volume_wrong_instance::VolumeWrongInstance>(),
        Rule::of::<zone::UnusableZone>(),
    ]
}

fn on_aws(change: &Change) -> Result<(), Gap> {
    change.aws().map(drop)
}

fn on_eks(change: &Change) -> Result<(), Gap> {
    change.require_platform(Platform::Eks)
}

fn control_plane_subnets<'a>(change: &'a Change, eks: Option<&'a EksCluster>) -> &'a [String] {
    eks.map(|eks| &eks.subnets)
        .or(change.plan.cluster.aws.as_ref().map(|aws| &aws.subnets))
        .map_or(&[], Vec::as_slice)
}
