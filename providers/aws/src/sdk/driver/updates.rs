//! How an update stands. A resource is ACTIVE again after a failed update too, so only the update itself can tell.

use aws_sdk_eks::types::{Nodegroup, Update};
use holdshort_model::run::{Operation, Part, Standing};
use holdshort_model::target::{ImageVersion, PoolRequest};
use holdshort_model::text::some_of;
use holdshort_model::{Gap, Version, quote};

use super::addons::{addon_of_step, is_intermediate};
use super::{Cluster, groups};
use crate::sdk::eks::{self, describe_each, empty_answer};

/// What EKS has of a control plane, node group or add-on.
struct Resource {
    status: String,
    version: Option<String>,
    group: Option<Nodegroup>,
}

pub async fn standing(
    cluster: &Cluster<'_>,
    operation: &Operation,
    handle: Option<&str>,
) -> Result<Standing, Gap> {
    let (part, asked) = (&operation.part, PoolRequest::parse(&operation.version));
    if let Some(id) = handle {
        let standing = of_update(&describe(cluster, part, id.to_owned()).await?, &asked);
        if standing == Standing::Done
            && asked.names_image_or_template()
            && let Some(Resource { group: Some(group), .. }) = resource(cluster, part).await?
            && !groups::has(&group, &asked)
        {
            let detail =
                format!("EKS, whose update has ended, to show the node group at {}", asked.describe());
            return Ok(Standing::Running { detail, handle: None });
        }
        return Ok(standing);
    }
    let Some(Resource { status, version, group }) = resource(cluster, part).await? else {
        // A group that is gone has no old version left, but it does not run the planned image either.
        let gone = Standing::Failed("EKS no longer has it".to_owned());
        return Ok(if asked.names_image_or_template() { gone } else { Standing::Done });
    };
    let updates = all(cluster, part).await?;
    if let Some(running) = updates
        .iter()
        .map(|update| of_update(update, &asked))
        .find(|standing| matches!(standing, Standing::Running { .. }))
    {
        return Ok(running);
    }
    let newest =
        updates.iter().filter(|update| is_for(update, &asked)).max_by_key(|update| update.created_at);
    let is_there = match (part, &group) {
        (_, Some(group)) => groups::has(group, &asked) && (asked.newer_than.is_none() || newest.is_some()),
        (Part::Addon(step), _) if !is_intermediate(step) => version.as_ref() == Some(&operation.version),
        _ => reaches(version.as_deref(), &operation.version),
    };
    if ["CREATING", "UPDATING", "DELETING"].contains(&status.as_str()) {
        return Ok(Standing::Running {
            detail: format!("EKS, which gives its status as {status}"),
            handle: None,
        });
    }
    match (asked.version.as_ref().and_then(|to| past(version.as_deref(), to)), part) {
        (Some(_), Part::Addon(step)) if is_intermediate(step) => return Ok(Standing::Done),
        // A plan may take an add-on back, and nothing else.
        (None, _) | (Some(_), Part::Addon(_)) => {}
        (Some(why), _) => return Ok(Standing::Failed(why)),
    }
    if let Some(failed @ Standing::Failed(_)) = newest.map(|update| of_update(update, &asked)) {
        return Ok(failed);
    }
    Ok(if is_there { Standing::Done } else { Standing::NotStarted })
}

/// When the newest update began, in Unix time, or 0 if there has been none.
pub async fn time_of_last(cluster: &Cluster<'_>, part: &Part) -> Result<i64, Gap> {
    Ok(all(cluster, part)
        .await?
        .iter()
        .filter_map(|update| Some(update.created_at?.secs()))
        .max()
        .unwrap_or(0))
}

async fn all(cluster: &Cluster<'_>, part: &Part) -> Result<Vec<Update>, Gap> {
    let (group, addon) = names(part);
    let call =
        cluster.aws.eks.list_updates().name(cluster.name).set_nodegroup_name(group).set_addon_name(addon);
    let ids = cluster.aws.call("eks:ListUpdates", call.into_paginator().items().send().try_collect()).await?;
    Ok(describe_each(ids, |id| describe(cluster, part, id)).await?.into_values().collect())
}

/// Returns the reason if `version` is newer than `target`.
pub fn past(version: Option<&str>, target: &str) -> Option<String> {
    let current: Version = version?.parse().ok()?;
    let is_past = current.compare(&target.parse().ok()?).is_gt();
    is_past.then(|| format!("it is at {current}, which is past {target}, and holdshort does not downgrade"))
}

pub fn reaches(version: Option<&str>, target: &str) -> bool {
    let parsed = |text: &str| text.parse::<Version>().ok();
    version
        .and_then(parsed)
        .zip(parsed(target))
        .is_some_and(|(version, target)| version.compare(&target).is_ge())
}

/// `None` for a node group or add-on that has been deleted.
async fn resource(Cluster { aws, arn, name }: &Cluster<'_>, part: &Part) -> Result<Option<Resource>, Gap> {
    const ABSENT: &str = "ResourceNotFoundException";
    // This also makes sure of the account, without which an absence would mean nothing.
    let cluster = eks::describe(aws, name, Some(arn)).await?;
    let text = |status: Option<&str>| quote(status.unwrap_or_default());
    Ok(match part {
        Part::ControlPlane => Some(Resource {
            status: text(cluster.status().map(|status| status.as_str())),
            version: cluster.version,
            group: None,
        }),
        Part::Pool(group) => {
            let call = aws.eks.describe_nodegroup().cluster_name(*name).nodegroup_name(group).send();
            let found = aws
                .find("eks:DescribeNodegroup", ABSENT, call)
                .await?
                .map(|found| found.nodegroup.ok_or_else(empty_answer));
            found.transpose()?.map(|group| Resource {
                status: text(group.status().map(|status| status.as_str())),
                version: group.version.clone(),
                group: Some(group),
            })
        }
        Part::Addon(step) => {
            let call = aws.eks.describe_addon().cluster_name(*name).addon_name(addon_of_step(step)).send();
            let found = aws
                .find("eks:DescribeAddon", ABSENT, call)
                .await?
                .map(|found| found.addon.ok_or_else(empty_answer));
            found.transpose()?.map(|addon| Resource {
                status: text(addon.status().map(|status| status.as_str())),
                version: addon.addon_version,
                group: None,
            })
        }
    })
}

fn names(part: &Part) -> (Option<String>, Option<String>) {
    match part {
        Part::ControlPlane => (None, None),
        Part::Pool(name) => (Some(name.clone()), None),
        Part::Addon(step) => (None, Some(addon_of_step(step).to_owned())),
    }
}

async fn describe(Cluster { aws, name, .. }: &Cluster<'_>, part: &Part, id: String) -> Result<Update, Gap> {
    let (group, addon) = names(part);
    let call =
        aws.eks.describe_update().name(*name).update_id(id).set_nodegroup_name(group).set_addon_name(addon);
    aws.call("eks:DescribeUpdate", call.send()).await?.update.ok_or_else(empty_answer)
}

/// EKS lists its own updates and rollbacks too, and their parameters may name the same version.
fn is_for(update: &Update, asked: &PoolRequest) -> bool {
    let is_upgrade =
        update.r#type().is_some_and(|kind| matches!(kind.as_str(), "VersionUpdate" | "AddonUpdate"));
    let has = |kinds: &[&str], wanted: &String| {
        update.params().iter().any(|param| {
            param.r#type().is_some_and(|kind| kinds.contains(&kind.as_str())) && param.value() == Some(wanted)
        })
    };
    let has_release = match &asked.image {
        Some(ImageVersion::Exactly(release)) => has(&["ReleaseVersion"], release),
        _ => true,
    };
    is_upgrade
        && has_release
        && asked.version.as_ref().is_none_or(|version| has(&["Version", "AddonVersion"], version))
        && asked.template_version.as_ref().is_none_or(|version| has(&["LaunchTemplateVersion"], version))
        && asked.newer_than.is_none_or(|time| update.created_at.is_some_and(|began| began.secs() > time))
}

/// A status that is not known is one that has not ended.
fn of_update(update: &Update, asked: &PoolRequest) -> Standing {
    let id = quote(update.id().unwrap_or_default());
    match update.status().map(|status| status.as_str()) {
        Some("Successful") => Standing::Done,
        Some(status @ ("Failed" | "Cancelled")) => {
            let errors = update.errors().iter().map(|error| {
                format!(
                    "{}: {}",
                    error.error_code().map_or("", |code| code.as_str()),
                    error.error_message().unwrap_or_default()
                )
            });
            Standing::Failed(quote(&format!("the EKS update {id} is {status}. {}", some_of(errors))))
        }
        _ => Standing::Running {
            detail: format!("the EKS update {id} to end"),
            handle: update.id.clone().filter(|_| is_for(update, asked)),
        },
    }
}
