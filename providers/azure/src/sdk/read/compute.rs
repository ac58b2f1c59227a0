//! Reads VMs, disks, VM sizes and compute quotas, and decodes them with the compute SDK's models.

use std::collections::BTreeSet;

use azure_mgmt_compute::models::{self, resource_sku_restrictions};
use holdshort_model::Observed;
use holdshort_model::facts::Volumes;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::gather;
use crate::facts::{Allowance, ComputeQuotas, Disk, Disks, Machine, Machines, Quotas, VmSize, VmSizes};
use crate::resource_id::ResourceId;
use crate::sdk::arm::{Arm, Call};

/// The API versions that the SDK's models were generated from.
const VERSION: &str = "2024-07-01";
const DISKS_VERSION: &str = "2024-03-02";
const SIZES_VERSION: &str = "2021-07-01";
const PROVIDER: &str = "providers/Microsoft.Compute";

pub async fn quotas(arm: &Arm<'_>, subscription: &ResourceId, region: String) -> Observed<ComputeQuotas> {
    let call = Call::new(
        format!("{PROVIDER}/locations/{region}/usages"),
        VERSION,
        "Microsoft.Compute/locations/usages/read",
    );
    let counted = |usage: models::Usage| {
        Some((
            usage.name.value?,
            Allowance { used: usage.current_value.try_into().ok()?, limit: usage.limit.try_into().ok()? },
        ))
    };
    arm.list(subscription, &call, false, counted)
        .await
        .map(|quotas| ComputeQuotas(Quotas(quotas.into_iter().collect())))
}

pub async fn sizes(arm: &Arm<'_>, subscription: &ResourceId, region: String) -> Observed<VmSizes> {
    let call = Call {
        filter: Some(format!("location eq '{region}'")),
        ..Call::new(format!("{PROVIDER}/skus"), SIZES_VERSION, "Microsoft.Compute/skus/read")
    };
    arm.list(subscription, &call, false, |Lenient(sku)| size(sku)).await.map(VmSizes)
}

fn size(sku: models::ResourceSku) -> Option<VmSize> {
    let capability = |name: &str| {
        sku.capabilities.iter().find(|found| found.name.as_deref() == Some(name))?.value.as_deref()
    };
    let restricted =
        |kind| sku.restrictions.iter().filter(move |restriction| restriction.type_.as_ref() == Some(&kind));
    let restricted_zones: Vec<_> = restricted(resource_sku_restrictions::Type::Zone)
        .flat_map(|zonal| &zonal.restriction_info)
        .flat_map(|info| &info.zones)
        .collect();
    Some(VmSize {
        name: sku.name.clone().filter(|_| sku.resource_type.as_deref() == Some("virtualMachines"))?,
        family: sku.family.clone(),
        vcpus: capability("vCPUs").and_then(|count| count.parse().ok()),
        max_disks: capability("MaxDataDiskCount").and_then(|count| count.parse().ok()),
        sold: restricted(resource_sku_restrictions::Type::Location).next().is_none(),
        zones: sku
            .location_info
            .iter()
            .flat_map(|info| &info.zones)
            .filter(|zone| !restricted_zones.contains(zone))
            .cloned()
            .collect(),
    })
}

/// Lists the VMs with one call for each resource group and each scale set, however many VMs there are.
pub async fn machines(arm: &Arm<'_>, groups: &BTreeSet<ResourceId>) -> Observed<Machines> {
    let call =
        Call::new(format!("{PROVIDER}/virtualMachines"), VERSION, "Microsoft.Compute/virtualMachines/read");
    let single = |Lenient::<models::VirtualMachine>(vm)| {
        let properties = vm.properties.unwrap_or_default();
        let size =
            serde_json::to_value(properties.hardware_profile.and_then(|hardware| hardware.vm_size)).ok();
        machine(
            vm.resource,
            size.and_then(|size| Some(size.as_str()?.to_owned())),
            properties.provisioning_state,
            properties.storage_profile,
        )
    };
    let singles: Vec<_> = groups.iter().map(|group| arm.list(group, &call, false, single)).collect();
    let in_sets: Vec<_> = groups.iter().map(|group| in_scale_sets(arm, group)).collect();
    let (singles, in_sets) = futures::join!(gather(singles), gather(in_sets));
    singles.and(in_sets, Extend::extend).map(Machines)
}

async fn in_scale_sets(arm: &Arm<'_>, group: &ResourceId) -> Observed<Vec<Machine>> {
    #[derive(Deserialize)]
    struct ScaleSet {
        id: ResourceId,
        #[serde(default)]
        properties: Value,
    }
    let call = Call::new(
        format!("{PROVIDER}/virtualMachineScaleSets"),
        VERSION,
        "Microsoft.Compute/virtualMachineScaleSets/read",
    );
    // The VMs of a Flexible scale set are listed with the standalone VMs, so only Uniform sets are read here.
    let uniform = |set: ScaleSet| {
        set.properties.get("orchestrationMode").is_none_or(|mode| mode != "Flexible").then_some(set.id)
    };
    let sets = match arm.list(group, &call, false, uniform).await.whole() {
        Ok(sets) => sets,
        Err(gap) => return Observed::Unavailable(gap),
    };
    let call = Call::new(
        "virtualMachines",
        VERSION,
        "Microsoft.Compute/virtualMachineScaleSets/virtualMachines/read",
    );
    let instance = |Lenient::<models::VirtualMachineScaleSetVm>(vm)| {
        let properties = vm.properties.unwrap_or_default();
        machine(
            vm.resource,
            vm.sku.and_then(|sku| sku.name),
            properties.provisioning_state,
            properties.storage_profile,
        )
    };
    gather(sets.iter().map(|set| arm.list(set, &call, false, instance)).collect::<Vec<_>>()).await
}

fn machine(
    resource: models::Resource,
    size: Option<String>,
    state: Option<String>,
    storage: Option<models::StorageProfile>,
) -> Option<Machine> {
    let disks = storage.map(|storage| storage.data_disks).unwrap_or_default();
    let detaching = disks.iter().filter(|disk| disk.to_be_detached == Some(true));
    Some(Machine {
        id: resource.id?.parse().ok()?,
        size,
        failed: state.is_some_and(|state| state.eq_ignore_ascii_case("Failed")),
        data_disks: disks.len(),
        detaching: detaching
            .filter_map(|disk| disk.managed_disk.as_ref()?.sub_resource.id.as_ref()?.parse().ok())
            .collect(),
    })
}

/// Lists the disks with one call for each resource group that holds the disk of a PersistentVolume.
pub async fn disks(arm: &Arm<'_>, volumes: &Volumes) -> Observed<Disks> {
    let ids: BTreeSet<_> = volumes
        .iter()
        .filter_map(|volume| volume.handle.as_ref()?.parse::<ResourceId>().ok()?.up_to("disks"))
        .collect();
    let groups: BTreeSet<_> = ids.iter().filter_map(ResourceId::group).collect();
    let call = Call::new(format!("{PROVIDER}/disks"), DISKS_VERSION, "Microsoft.Compute/disks/read");
    let to_fact = |Lenient::<models::Disk>(disk)| {
        let holders: BTreeSet<_> = disk
            .managed_by
            .iter()
            .chain(&disk.managed_by_extended)
            .filter_map(|id| id.parse().ok())
            .map(ResourceId::into_machine)
            .collect();
        let id = disk.resource.id?.parse().ok().filter(|id| ids.contains(id))?;
        Some(Disk { id, holders: holders.into_iter().collect(), zone: disk.zones.into_iter().next() })
    };
    gather(groups.iter().map(|group| arm.list(group, &call, true, to_fact)).collect::<Vec<_>>())
        .await
        .map(Disks)
}

/// An SDK model, decoded without the fields that no fact uses. Several of those are closed enums, so one value newer
/// than the SDK would make the whole page fail to decode.
struct Lenient<T>(T);

const USED_FIELDS: [&str; 26] = [
    "capabilities",
    "createOption",
    "creationData",
    "dataDisks",
    "family",
    "hardwareProfile",
    "id",
    "location",
    "locationInfo",
    "lun",
    "managedBy",
    "managedByExtended",
    "managedDisk",
    "name",
    "properties",
    "provisioningState",
    "resourceType",
    "restrictionInfo",
    "restrictions",
    "sku",
    "storageProfile",
    "toBeDetached",
    "type",
    "value",
    "vmSize",
    "zones",
];

impl<'de, T: DeserializeOwned> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        fn prune(value: &mut Value) {
            match value {
                Value::Object(fields) => {
                    fields.retain(|key, _| USED_FIELDS.contains(&key.as_str()));
                    fields.values_mut().for_each(prune);
                }
                Value::Array(items) => items.iter_mut().for_each(prune),
                _ => {}
            }
        }
        let mut value = Value::deserialize(deserializer)?;
        prune(&mut value);
        serde_json::from_value(value).map(Self).map_err(D::Error::custom)
    }
}
