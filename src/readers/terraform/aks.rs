//! The azurerm provider's AKS resources, in versions 3 and 4 of it.

use holdshort_model::ResourceId;
use holdshort_model::plan::{Azure, NetworkMode, Pool};

use super::{Draft, Field, Providers, Resource};

pub const CLUSTER: &str = "azurerm_kubernetes_cluster";
pub const POOL: &str = "azurerm_kubernetes_cluster_node_pool";

pub(super) fn read(draft: &mut Draft, cluster: Resource, parts: &[Resource], providers: &Providers) {
    let (after, id) = (cluster.after(), cluster.before().at("id"));
    draft.name_and_region(after.at("name"), after.at("location"));
    let subscription = match id.text().and_then(|id| id.parse::<ResourceId>().ok()?.up_to("subscriptions")) {
        Some(known) => {
            Some(known.name().to_owned()).inspect(|_| draft.settle("cluster.azure.subscription", id))
        }
        None => providers.place_of(cluster).and_then(|place| draft.text("cluster.azure.subscription", place)),
    };
    let resource_group = draft.text("cluster.azure.resource_group", after.at("resource_group_name"));
    draft.plan.cluster.azure = Some(Azure { subscription, resource_group });

    let network = after.at("network_profile.0");
    let (plugin, mode) = (network.at("network_plugin"), network.at("network_plugin_mode"));
    draft.plan.cluster.network.mode = match plugin.text() {
        Some("azure") if mode.is("overlay") => Some(NetworkMode::AzureCniOverlay),
        Some("azure") if !mode.is_unknown() => Some(NetworkMode::AzureCni),
        Some("kubenet") => Some(NetworkMode::Kubenet),
        Some("none") => Some(NetworkMode::Other),
        _ => None,
    }
    .inspect(|_| draft.settle("cluster.network.mode", plugin));
    draft.plan.cluster.network.pod_cidrs = draft.ranges("pod_cidrs", [network.at("pod_cidr")]);
    draft.plan.cluster.network.service_cidrs = draft.ranges("service_cidrs", [network.at("service_cidr")]);

    let own = after.at("default_node_pool").items().map(|pool| (pool, "default_node_pool"));
    for (profile, otherwise) in
        own.chain(parts.iter().filter(|part| part.is(POOL)).map(|part| (part.after(), part.address())))
    {
        draft.pool(profile.at("name"), otherwise, |draft, at| pool(draft, at, profile));
    }
}

fn pool(draft: &mut Draft, at: &dyn Fn(&str) -> String, profile: Field) -> Pool {
    let (priority, public) =
        (profile.at("priority"), profile.any(&["node_public_ip_enabled", "enable_node_public_ip"]));
    let count = Some(profile.at("node_count"))
        .filter(|count| count.exists())
        .unwrap_or(profile.at("min_count").or(profile.at("node_count")));
    Pool {
        version: draft.version(&at("version"), profile.at("orchestrator_version")),
        count: draft.count(&at("count"), count),
        // It is 0 without an autoscaler.
        max_count: draft.count(&at("max_count"), profile.at("max_count")).filter(|most| *most > 0),
        max_pods: draft.count(&at("max_pods"), profile.at("max_pods")),
        size: draft.text(&at("size"), profile.at("vm_size")),
        os: draft.text(&at("os"), profile.at("os_type")).map(|os| os.to_lowercase()),
        max_surge: draft.nodes(&at("max_surge"), profile.at("upgrade_settings.0.max_surge")),
        max_unavailable: draft
            .nodes(&at("max_unavailable"), profile.at("upgrade_settings.0.max_unavailable")),
        zones: draft.list(&at("zones"), profile.at("zones").items()),
        subnets: draft.list(&at("subnets"), [profile.at("vnet_subnet_id")].into_iter()),
        pod_subnet: draft.text(&at("pod_subnet"), profile.at("pod_subnet_id")),
        spot: draft.flag(&at("spot"), priority, priority.text().map(|priority| priority == "Spot")),
        public_ips: draft.flag(&at("public_ips"), public, public.flag()),
        ..Pool::default()
    }
}
