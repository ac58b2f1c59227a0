//! Reads the AMIs and disk sizes of a node group's instances from EC2. EKS does not report the values that a launch
//! template sets.

use std::collections::BTreeSet;

use holdshort_model::Gap;

use crate::sdk::call::Session;
use crate::sdk::ec2::filter;

/// How many instances are read. EC2 limits the number of values in a filter, and a group's instances are all alike.
const SAMPLE: usize = 100;

pub async fn amis(aws: &Session, instances: &[&str]) -> Result<BTreeSet<String>, Gap> {
    if instances.is_empty() {
        return Ok(BTreeSet::new());
    }
    let sample = filter("instance-id", instances.iter().take(SAMPLE).copied());
    let pages = aws.ec2.describe_instances().filters(sample).into_paginator();
    let reservations = aws.call("ec2:DescribeInstances", pages.items().send().try_collect()).await?;
    let listed = reservations.iter().flat_map(|reservation| reservation.instances());
    Ok(listed.filter_map(|instance| instance.image_id.clone()).collect())
}

/// The sizes in GiB of the instances' volumes that are deleted on termination.
pub async fn disk_sizes(aws: &Session, instances: &[&str]) -> Result<BTreeSet<u32>, Gap> {
    if instances.is_empty() {
        return Ok(BTreeSet::new());
    }
    let sample = filter("attachment.instance-id", instances.iter().take(SAMPLE).copied());
    let pages = aws.ec2.describe_volumes().filters(sample).into_paginator();
    let volumes = aws.call("ec2:DescribeVolumes", pages.items().send().try_collect()).await?;
    let own = volumes.iter().filter(|volume| {
        volume.attachments().iter().any(|attachment| attachment.delete_on_termination() == Some(true))
    });
    Ok(own.filter_map(|volume| volume.size()?.try_into().ok()).collect())
}
