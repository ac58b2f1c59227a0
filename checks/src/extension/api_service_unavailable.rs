//! The check `extension/api-service-unavailable`, which reports that an aggregated API is unavailable.

use holdshort_engine::FactWithGap;
use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::{ApiServiceCount, UnavailableApis};

pub struct ApiServiceUnavailable;

impl Check for ApiServiceUnavailable {
    const ID: &'static str = "extension/api-service-unavailable";
    const DOC: Doc = Doc {
        worst: Warning,
        title: "An aggregated API is unavailable",
        trigger: "An APIService's Available condition is not true.",
        why: "API discovery is then incomplete. Namespaces cannot finish deleting, and clients that require full \
            discovery fail, which can include the add-on steps of an upgrade.",
        fix: "Bring its backend up. If its product was uninstalled, delete the APIService.",
        sources: &[
            "https://kubernetes.io/docs/concepts/extend-kubernetes/api-extension/apiserver-aggregation/",
        ],
    };
    type Facts<'a> = (Part<'a, UnavailableApis>, FactWithGap<'a, ApiServiceCount>);

    fn run(_: &Change, (apis, total): Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        out.examined(total.whole().map_or(apis.len(), |total| total.0));
        for (service, apis) in group_by(apis.iter(), |api| &api.service) {
            let Some(first) = apis.first() else { continue };
            let message =
                format!("{} from {service} is unavailable", join_truncated(apis.iter().map(|api| &api.name)));
            out.finding(Warning, format!("APIService/{}", first.name), message)
                .evidence(apis.iter().map(|api| format!("{}: {}", api.name, api.condition)))
                .on_objects(apis.iter().map(|api| &api.name));
        }
        Ok(())
    }
}
