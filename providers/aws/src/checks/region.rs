//! The check `aws/region`, which reports that the region does not exist, or the account has not enabled it.

use holdshort_engine::prelude::*;
use holdshort_model::text::closest;

use super::require_aws;
use crate::facts::Regions;

pub struct UnusableRegion;

impl Check for UnusableRegion {
    const ID: &'static str = "aws/region";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "The region does not exist, or the account has not enabled it",
        trigger: "EC2's list of regions does not include the region, or shows that the account has not opted \
            in to it. The check does not rely on an SDK's region table.",
        why: "Every API call to the region fails, with errors that look like bad credentials.",
        fix: "Correct the region, or enable it for the account.",
        sources: &["https://github.com/aws/aws-node-termination-handler/issues/1069"],
    };
    type Facts<'a> = &'a Regions;

    fn applies(change: &Change) -> Result<(), Gap> {
        require_aws(change)
    }

    fn run(change: &Change, Regions(regions): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let region = change.region()?;
        out.examined(1);
        let message = match regions.get(region) {
            Some(true) => return Ok(()),
            Some(false) => format!("the account has not enabled {region}"),
            None => {
                let guess = closest(region, regions.keys().map(String::as_str))
                    .map(|meant| format!("; did you mean {meant}?"));
                format!("AWS has no region {region}{}", guess.unwrap_or_default())
            }
        };
        out.finding(Blocker, format!("Region/{region}"), message).evidence([format!(
            "EC2 lists {} in these credentials' partition",
            count(regions.len(), "region")
        )]);
        Ok(())
    }
}
