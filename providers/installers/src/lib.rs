//! Supports the installers kops, kubeadm, RKE2 and k3s. It provides their platform profiles, lists what each downloads,
//! and reads their configuration files as well as those of Cluster API and the system-upgrade-controller.

mod downloads;
mod profiles;
mod readers;

use holdshort_engine::Provider;
use holdshort_engine::platform::PlatformProfile;
use holdshort_engine::readers::Reader;

use self::profiles::{K3S, KOPS, KUBEADM, RKE2};

pub struct InstallersProvider;

impl Provider for InstallersProvider {
    fn platforms(&self) -> Vec<&'static PlatformProfile> {
        vec![&KOPS, &KUBEADM, &RKE2, &K3S]
    }

    fn readers(&self) -> Vec<Box<dyn Reader>> {
        readers::all()
    }
}
