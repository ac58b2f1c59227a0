//! Which updates one hop needs.

use holdshort_model::facts::{AwsTarget, Instances};
use holdshort_model::run::{Operation, Part};
use holdshort_model::{Gap, Request, Version};

use super::updates::reaches;
use crate::call::Session;
use crate::schedule::{cluster_name, context_arn, require_own};
use crate::{ec2, eks};

pub async fn operations(aws: &Session, request: Request<'_>, hop: &Version) -> Result<Vec<Operation>, Gap> {
    let (plan, minor) = (request.plan, hop.minor().to_string());
    let target = request.earlier.get::<AwsTarget>().whole()?;
    // The preflight asks this too, but its checks can be turned off.
    let instances = match context_arn(plan) {
        Some(_) => Instances::default(),
        None => {
            let instances = ec2::instances(aws, target).await?;
            require_own(target, &instances).map(|()| instances)?
        }
    };
    let name = cluster_name(plan, async { Ok(instances) }).await?;
    let (cluster, addons, groups) = futures::try_join!(
        eks::describe(aws, &name, context_arn(plan)),
        eks::addons(aws, &name),
        eks::node_groups(aws, &name)
    )?;
    let arn = cluster.arn.ok_or_else(eks::empty_answer)?;

    let mut parts = vec![(Part::ControlPlane, minor.clone())];
    let is_last = plan.kubernetes.to.as_ref().and_then(|to| to.valid()) == Some(hop);
    for (name, addon) in addons.0 {
        let planned = plan
            .components
            .iter()
            .find(|component| is_last && component.name == name)
            .and_then(|component| component.version.clone());
        let version = match planned {
            Some(planned) => Some(planned),
            None => addon_version(aws, &name, &addon.version, &minor).await?,
        };
        parts.extend(
            version.filter(|version| *version != addon.version).map(|version| (Part::Addon(name), version)),
        );
    }
    // EKS fails an update by version of a group whose launch template has an AMI of its own.
    let driven = groups
        .0
        .iter()
        .filter(|(name, group)| group.shape.image.as_deref() != Some("CUSTOM") && plan.lists(name));
    parts.extend(driven.map(|(name, _)| (Part::Pool(name.clone()), minor.clone())));
    Ok(parts.into_iter().map(|(part, version)| Operation { cluster: arn.clone(), part, version }).collect())
}

/// EKS's default release for the minor, for an add-on that cannot stay as it is. kube-proxy follows the minor.
async fn addon_version(aws: &Session, name: &str, current: &str, minor: &str) -> Result<Option<String>, Gap> {
    let pages = aws.eks.describe_addon_versions().addon_name(name).kubernetes_version(minor).into_paginator();
    let listed = aws.call("eks:DescribeAddonVersions", pages.items().send().try_collect()).await?;
    let releases = listed.iter().flat_map(|addon| addon.addon_versions()).filter_map(|release| {
        let fit = release.compatibilities().iter().find(|with| with.cluster_version() == Some(minor))?;
        Some((release.addon_version()?, fit.default_version()))
    });
    let releases: Vec<_> = releases.collect();
    if releases.iter().any(|(version, _)| *version == current)
        && (name != "kube-proxy" || reaches(Some(current), minor))
    {
        return Ok(None);
    }
    let ahead = releases.iter().filter(|(version, _)| reaches(Some(version), current));
    let best = ahead.max_by_key(|(version, is_default)| {
        (*is_default, version.parse::<Version>().ok().map(|version| version.sort_key()))
    });
    Ok(best.map(|(version, _)| (*version).to_owned()))
}
