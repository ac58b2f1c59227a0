use super::{Misfit, misfits};
use crate::knowledge::Fit;
use crate::prelude::*;
use crate::presence::{Keeper, Sight};

pub struct KnownToFail;

impl Check for KnownToFail {
    const ID: &'static str = "addon/known-to-fail";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "An add-on's release is known to fail on a version that the plan stops at",
        trigger: "Its table cites a failure of that release on that Kubernetes. It only warns if the cluster is at such a \
            version already, or if the plan installs another version of its chart.",
        why: "It stops working as soon as the control plane is upgraded, and that cannot be undone.",
        fix: "Move it to a release that is for both sides of the hop first.",
        sources: &[],
    };
    type Facts<'a> = Sight<'a>;

    fn run(change: &Change, sight: Sight, out: &mut Outcome) -> Result<(), Gap> {
        for misfit in misfits(change, sight, out)? {
            let Misfit { addon, instance, version, stop, fit: Fit::Fails(failure), .. } = &misfit else {
                continue;
            };
            let fails_now = change.from().is_ok_and(|now| matches!(addon.fit(version, now), Fit::Fails(_)));
            let is_this_changes =
                instance.keeper == Keeper::Plan || (instance.keeper == Keeper::Nobody && !fails_now);
            out.finding(
                if is_this_changes { Blocker } else { Warning },
                &instance.subject,
                format!("{} {version} fails on Kubernetes {}", addon.name, stop.minor()),
            )
            .evidence([&instance.origin, &failure.why])
            .fix(misfit.fix(change, sight))
            .references([&failure.source])
            .aspect(version);
        }
        Ok(())
    }
}
