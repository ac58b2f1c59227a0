//! The check `aws/image-release`, which reports that EKS would refuse a node group's new release or launch template.

use holdshort_engine::Tag;
use holdshort_engine::prelude::*;
use holdshort_model::Minor;
use holdshort_model::plan::{Pool, Replacement};
use holdshort_model::target::{ImageVersion, compare_releases, without_restated_values};

use super::{on_eks, pool_minor};
use crate::facts::{LaunchTemplates, NodeGroup, NodeGroups};
use crate::images::kubernetes_of_eks_release;

pub struct UnfitRelease;

impl Check for UnfitRelease {
    const ID: &'static str = "aws/image-release";
    const TAGS: &'static [Tag] = &[Tag::ReadsPoolImages];
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "EKS would refuse a node group's new release or launch template",
        trigger: "A pool's `image_version` is for another minor of Kubernetes than the pool will have, is older than \
            the group's, or is given to a group with an AMI of its own. Or its launch template is not the one that \
            the group was made with, or has no such version.",
        why: "EKS refuses the update, which may come after the control plane and other groups have changed.",
        fix: "Give a release of the pool's minor, or `latest`. To go back, or to another template, replace the group.",
        sources: &["https://docs.aws.amazon.com/eks/latest/APIReference/API_UpdateNodegroupVersion.html"],
    };
    type Facts<'a> = (Option<&'a NodeGroups>, Option<&'a LaunchTemplates>);

    fn applies(change: &Change) -> Result<(), Gap> {
        let none = || Gap::not_applicable("the plan gives no pool a new release or launch template");
        stated_pools(change).next().ok_or_else(none).and_then(|_| on_eks(change))
    }

    fn run(change: &Change, (groups, templates): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        out.examined(0);
        // A Terraform plan may itself create the version of the template that it moves the group to.
        let templates = templates.filter(|_| !change.plan.provenance.is_from("terraform"));
        for pool in stated_pools(change) {
            let listed = groups.and_then(|groups| groups.0.get(&pool.name));
            let minor = pool_minor(change, &pool.name, listed);
            // A group that is made anew is not bound by what the old one has.
            let is_new = pool.add || pool.replace.is_some_and(|how| how != Replacement::Rolling);
            let group = listed.filter(|_| !is_new);
            let release =
                pool.image_version.as_ref().filter(|it| ImageVersion::stated(it) != ImageVersion::Latest);
            let names_minor = release.is_some_and(|release| kubernetes_of_eks_release(release).is_some());
            // Where AWS was not asked, that has a gap of its own, and no pool can be ahead of the control plane.
            let ahead = release.and_then(|it| kubernetes_of_eks_release(it)).zip(change.to().ok());
            let limit = ahead.filter(|(own, to)| own.minor() > to.minor()).map(|(_, to)| to.minor());
            let minor =
                if names_minor && groups.is_some() { out.or_gap(minor) } else { minor.ok() }.or(limit);
            out.examined(usize::from(group.is_some() || (names_minor && minor.is_some())));

            let of_release = release_problem(&pool, group, minor);
            if let Some(release) = release.filter(|_| of_release.is_none() && groups.is_some())
                && listed.is_none_or(|group| group.shape.image_version.as_ref() != Some(release))
            {
                // EKS refuses a release that it lacks before it touches a node, and no call of ours can list them.
                let remedy = "look for it under /aws/service/eks/optimized-ami in the SSM Parameter Store";
                out.gap(
                    Gap::new(Cause::NotVisible, "EKS does not list its releases", remedy)
                        .routine()
                        .about(release),
                );
            }
            let of_template = group.and_then(|group| template_problem(&pool, group, templates));
            for (aspect, problem) in [("release", of_release), ("template", of_template)] {
                if let Some((message, evidence)) = problem {
                    out.finding(Blocker, format!("Pool/{}", pool.name), message)
                        .evidence([evidence])
                        .aspect(aspect);
                }
            }
        }
        Ok(())
    }
}

fn stated_pools<'a>(change: &'a Change) -> impl Iterator<Item = Pool> + 'a {
    let kept = change.plan.pools.iter().filter(|pool| !pool.remove);
    kept.map(|pool| without_restated_values(&change.plan, pool)).filter(|pool| {
        pool.image_version.is_some()
            || pool.launch_template.is_some()
            || pool.launch_template_version.is_some()
    })
}

/// A message and its evidence.
fn release_problem(pool: &Pool, group: Option<&NodeGroup>, minor: Option<Minor>) -> Option<(String, String)> {
    let release = pool.image_version.as_ref()?;
    let built_for = kubernetes_of_eks_release(release).map(|version| version.minor());
    if let Some((built_for, minor)) = built_for.zip(minor).filter(|(built_for, minor)| built_for != minor) {
        let evidence = format!("pool {} will be at {minor}", pool.name);
        return Some((format!("the release {release} is for Kubernetes {built_for}, not {minor}"), evidence));
    }
    let group = group?;
    let own = group.shape.image_version.as_ref().filter(|own| *own != release)?;
    let keeps_minor = group.version.as_ref().map(|version| version.minor()) == minor;
    let message = if group.shape.image.as_deref() == Some("CUSTOM") {
        "EKS takes no release for a group whose launch template has an AMI of its own".to_owned()
    } else if keeps_minor && compare_releases(release, own)?.is_lt() {
        format!("EKS does not take a node group back to the release {release}")
    } else {
        return None;
    };
    Some((message, format!("the group is at {own}")))
}

fn template_problem(
    pool: &Pool,
    group: &NodeGroup,
    templates: Option<&LaunchTemplates>,
) -> Option<(String, String)> {
    pool.launch_template.as_ref().or(pool.launch_template_version.as_ref())?;
    // A snapshot of an earlier release has only `template`.
    let Some(id) = group.shape.launch_template.as_ref().or(group.template.as_ref().map(|it| &it.id)) else {
        let message = "EKS cannot give a launch template to a group that was made without one";
        return Some((message.to_owned(), "EKS shows no launch template for the group".to_owned()));
    };
    let evidence = format!("the group's template is {id}");
    // Cluster API's machine templates have names of their own, so only an id is sure to be EC2's.
    let is_other = |stated: &&String| {
        let is_name = is_another_name(stated, group) && pool.launch_template_version.is_some();
        *stated != id && (stated.starts_with("lt-") || is_name)
    };
    if let Some(other) = pool.launch_template.as_ref().filter(is_other) {
        return Some((format!("EKS cannot move a node group to the launch template {other}"), evidence));
    }
    let (version, newest) =
        (pool.launch_template_version.as_ref()?.parse::<u64>().ok()?, *templates?.0.get(id)?);
    (version > newest)
        .then(|| (format!("the launch template has no version {version}; its newest is {newest}"), evidence))
}

fn is_another_name(stated: &str, group: &NodeGroup) -> bool {
    group.template_name.as_ref().is_some_and(|name| name != stated)
}
