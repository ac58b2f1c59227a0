//! Decides whether two cluster entries of a kubeconfig point to the same API server.

use std::collections::BTreeSet;

use kube::config::Cluster;
use url::Url;

use super::context;

/// The API server that a cluster entry points to. It does not derive `Debug`, because a proxy's URL may contain a
/// password.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Destination {
    pub address: Address,
    /// The embedded certificate authorities, if there are any.
    authorities: BTreeSet<Vec<u8>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    server: String,
    proxy: Option<String>,
    tls_server_name: Option<String>,
}

impl Destination {
    pub fn of(cluster: &Cluster) -> Option<Self> {
        let non_empty = |value: &Option<String>| value.clone().filter(|value| !value.is_empty());
        let address = Address {
            server: normalize_url(&non_empty(&cluster.server)?),
            proxy: non_empty(&cluster.proxy_url).map(|url| normalize_url(&url)),
            tls_server_name: non_empty(&cluster.tls_server_name).map(|name| name.to_ascii_lowercase()),
        };
        // A file is not opened here, since it may belong to a context that is never used.
        let embedded = non_empty(&cluster.certificate_authority_data)
            .and_then(|_| context::authorities(cluster).ok()?);
        Some(Self { address, authorities: embedded.into_iter().flatten().collect() })
    }

    /// k3s writes `https://127.0.0.1:6443` for every cluster, so only their authorities tell two of those apart.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let (own_cas, other_cas) = (&self.authorities, &other.authorities);
        self.address == other.address
            && (own_cas.is_empty() || other_cas.is_empty() || !own_cas.is_disjoint(other_cas))
    }
}

/// Parsing lowers the host's case and drops a default port.
fn normalize_url(text: &str) -> String {
    Url::parse(text).as_ref().map_or(text, Url::as_str).trim_end_matches('/').to_owned()
}
