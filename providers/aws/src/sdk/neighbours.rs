//! Reads facts from Service Quotas, KMS and Auto Scaling.

use std::collections::BTreeSet;

use futures::future::try_join_all;
use holdshort_model::Gap;

use crate::facts::{
    AwsTarget, EbsLimits, Keys, ScalingGroup, ScalingGroups, TemplateVersion, VcpuLimits, vcpu_quota_code,
};
use crate::sdk::call::Session;
use crate::sdk::eks::empty_response;
use crate::sdk::request_log::client;

/// The quota code of each EBS volume type. These quotas are in TiB.
const EBS_QUOTAS: [(&str, &str); 2] = [("gp2", "L-D18FCD1D"), ("gp3", "L-7A658B76")];

/// Reads a quota's applied value, or else its default. A quota that was never changed for the account may have no
/// applied value.
async fn quota(aws: &Session, service: &str, code: &str) -> Result<Option<f64>, Gap> {
    let (client, absent) = (client!(aws_sdk_servicequotas, &aws.config), "NoSuchResourceException");
    let applied = client.get_service_quota().service_code(service).quota_code(code).send();
    if let Some(applied) = aws.find("servicequotas:GetServiceQuota", absent, applied).await? {
        return Ok(applied.quota.and_then(|quota| quota.value));
    }
    let default = client.get_aws_default_service_quota().service_code(service).quota_code(code).send();
    Ok(aws
        .find("servicequotas:GetAWSDefaultServiceQuota", absent, default)
        .await?
        .and_then(|default| default.quota?.value))
}

pub async fn vcpu_limits(aws: &Session, sizes: &BTreeSet<(String, bool)>) -> Result<VcpuLimits, Gap> {
    let codes: BTreeSet<_> = sizes.iter().filter_map(|(name, spot)| vcpu_quota_code(name, *spot)).collect();
    let values = try_join_all(codes.iter().map(|code| quota(aws, "ec2", code)).collect::<Vec<_>>()).await?;
    Ok(VcpuLimits(
        codes
            .iter()
            .zip(values)
            .filter_map(|(code, vcpus)| Some(((*code).to_owned(), vcpus? as u64)))
            .collect(),
    ))
}

pub async fn ebs_limits(aws: &Session) -> Result<EbsLimits, Gap> {
    let values = try_join_all(EBS_QUOTAS.map(|(_, code)| quota(aws, "ebs", code))).await?;
    Ok(EbsLimits(
        EBS_QUOTAS
            .iter()
            .zip(values)
            .filter_map(|((kind, _), tib)| Some(((*kind).to_owned(), (tib? * 1024.0) as u64)))
            .collect(),
    ))
}

pub async fn keys(aws: &Session, ids: Vec<String>) -> Result<Keys, Gap> {
    let mut keys = Keys::default();
    for id in ids {
        let call = client!(aws_sdk_kms, &aws.config).describe_key().key_id(&id).send();
        let state = aws
            .find("kms:DescribeKey", "NotFoundException", call)
            .await?
            .map(|key| key.key_metadata.and_then(|key| key.key_state).ok_or_else(empty_response))
            .transpose()?;
        keys.0.insert(id, state.as_ref().map_or("Deleted", |state| state.as_str()).to_owned());
    }
    Ok(keys)
}

pub async fn scaling_groups(aws: &Session, target: &AwsTarget) -> Result<ScalingGroups, Gap> {
    if target.nodes.is_empty() {
        return Ok(ScalingGroups::default());
    }
    let pages = client!(aws_sdk_autoscaling, &aws.config)
        .describe_auto_scaling_groups()
        .into_paginator()
        .page_size(100);
    let listed =
        aws.call("autoscaling:DescribeAutoScalingGroups", pages.items().send().try_collect()).await?;
    let groups = listed.iter().filter_map(|group| {
        let nodes: Vec<_> = group
            .instances()
            .iter()
            .filter(|instance| instance.instance_id().is_some_and(|id| target.nodes.contains_key(id)))
            .collect();
        let templates = nodes.iter().filter_map(|instance| {
            let template = instance.launch_template()?;
            Some(TemplateVersion {
                id: template.launch_template_id.clone()?,
                version: template.version()?.parse().ok()?,
            })
        });
        let fact = ScalingGroup {
            instances: nodes.iter().filter_map(|instance| instance.instance_id.clone()).collect(),
            subnets: group
                .vpc_zone_identifier()
                .into_iter()
                .flat_map(|ids| ids.split(','))
                .map(str::trim)
                .filter(|id| !id.is_empty())
                .map(str::to_owned)
                .collect(),
            is_managed: group.tags().iter().any(|tag| tag.key() == Some("eks:nodegroup-name")),
            templates: templates.collect(),
        };
        Some((group.auto_scaling_group_name.clone().filter(|_| !nodes.is_empty())?, fact))
    });
    Ok(ScalingGroups(groups.collect()))
}
