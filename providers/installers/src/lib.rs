//! The installers kops, kubeadm, RKE2 and k3s: their platform profiles, what each downloads, and the readers of their
//! files, of Cluster API and of the system-upgrade-controller.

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
