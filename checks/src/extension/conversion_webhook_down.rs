//! The check `extension/conversion-webhook-down`, which reports that a custom resource's conversion webhook has no
//! backend.

use holdshort_engine::detect::group_by;
use holdshort_engine::prelude::*;
use holdshort_model::facts::ConversionWebhooks;

use super::outage;

pub struct ConversionWebhookDown;

impl Check for ConversionWebhookDown {
    const ID: &'static str = "extension/conversion-webhook-down";
    const DOC: Doc = Doc {
        worst: Blocker,
        title: "A custom resource's conversion webhook has no backend",
        trigger: "A CustomResourceDefinition with more than one version converts through a Service that is \
            missing or has no ready endpoint.",
        why: "After a restart, the API server and the controller manager must list those objects again, and cannot. \
            Their operator stops, and garbage collection can stall for the whole cluster.",
        fix: "Bring the backend up. If its product was uninstalled, set the conversion strategy to None, then \
            delete the definition.",
        sources: &[
            "https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/",
        ],
    };
    type Facts<'a> = Part<'a, ConversionWebhooks>;

    fn run(_: &Change, webhooks: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap> {
        let down: Vec<_> = webhooks
            .iter()
            .filter(|webhook| webhook.versions.len() > 1)
            .filter_map(|webhook| {
                let outage =
                    out.ok_or_record_gap(outage(&webhook.backend).map_err(|gap| gap.about(&webhook.crd)))?;
                out.examined(1);
                Some((outage?, webhook))
            })
            .collect();
        for ((service, why), webhooks) in group_by(down, |(outage, _)| *outage) {
            let message = format!(
                "{} cannot be converted, because {service} {why}",
                count(webhooks.len(), "custom resource type")
            );
            let evidence = webhooks.iter().map(|(_, webhook)| {
                format!("{} needs it to convert between {}", webhook.crd, join_with_commas(&webhook.versions))
            });
            out.finding(Blocker, service.to_string(), message)
                .evidence(evidence)
                .on_objects(webhooks.iter().map(|(_, webhook)| &webhook.crd))
                .symptom();
        }
        Ok(())
    }
}
