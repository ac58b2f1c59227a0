//! The check `aws/instance-type`, which reports that an instance type does not exist, or is not offered in a zone.

use std::collections::BTreeSet;

use holdshort_engine::growth::unstated;
use holdshort_engine::prelude::*;
use holdshort_model::text::closest;

use super::layout::Layout;
use super::require_aws;
use crate::facts::{Offerings, Subnets};

pub struct UnofferedType;

impl Check for UnofferedType {
    const ID: &'static str = "aws/instance-type";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "An instance type does not exist, or is not offered in a zone",
        trigger: "A pool that gets new instances has an instance type that none of its zones offers. The \
            check only warns if some of its zones offer the type.",
        why: "The new nodes cannot be launched there. An instance type that is offered can still be out of \
            capacity, which no API shows beforehand.",
        fix: "Choose another instance type, or other zones.",
        sources: &["https://docs.aws.amazon.com/eks/latest/userguide/managed-node-update-behavior.html"],
    };
    type Facts<'a> = (&'a Offerings, &'a Subnets, Layout<'a>);

    fn applies(change: &Change) -> Result<(), Gap> {
        require_aws(change)
    }

    fn run(
        change: &Change,
        (Offerings(offerings), Subnets(subnets), layout): Self::Facts<'_>,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        out.examined(0);
        for pool in
            layout.growth(change, out)?.into_iter().filter(|growth| growth.launches).map(|growth| growth.pool)
        {
            let Some(name) = out.ok_or_record_gap(pool.size.as_ref().ok_or_else(|| unstated("size", &pool)))
            else {
                continue;
            };
            out.examined(1);
            let subject = format!("Pool/{}", pool.name);
            let Some(offered) = offerings.get(name) else {
                let guess = closest(name, offerings.keys().map(String::as_str))
                    .map(|meant| format!("; did you mean {meant}?"));
                out.finding(
                    Blocker,
                    subject,
                    format!("the region has no instance type {name}{}", guess.unwrap_or_default()),
                )
                .evidence([format!("it offers {}", count(offerings.len(), "instance type"))]);
                continue;
            };
            let of_subnets = pool.subnets.iter().filter_map(|id| Some(&subnets.get(id)?.zone));
            // A zone with no offerings does not exist, which `aws/zone` reports.
            let zones: BTreeSet<_> = pool
                .zones
                .iter()
                .chain(of_subnets)
                .filter(|zone| offerings.values().any(|zones| zones.contains(*zone)))
                .collect();
            let lacking: Vec<_> = zones.iter().filter(|zone| !offered.contains(**zone)).collect();
            if !lacking.is_empty() {
                let severity = if lacking.len() == zones.len() { Blocker } else { Warning };
                out.finding(
                    severity,
                    subject,
                    format!("{name} is not offered in {}", join_with_commas(&lacking)),
                )
                .on_objects(lacking)
                .evidence([format!("it is offered in {}", join_with_commas(offered))]);
            }
        }
        Ok(())
    }
}
