//! Encodes an operation's `cluster` field: the cluster's resource id, then a query string with the options that the
//! plan adds to the request.
//!
//! `Driver::start` sees only the operation, which cannot gain a field because third-party drivers construct it. Storing
//! the options in the operation also records them in the journal, so a resumed run sends the request that was checked,
//! even if the cluster's settings have changed since.

use std::collections::BTreeMap;
use std::fmt;

use crate::resource_id::ResourceId;

const ALL_POOLS: &str = "allPools";

pub struct Destination {
    pub cluster: ResourceId,
    /// Whether the pools are upgraded in the same request as the control plane.
    pub includes_pools: bool,
    /// Values for `upgradeSettings`, by the pool's name and the name of the setting.
    pub settings: BTreeMap<(String, String), String>,
}

impl Destination {
    pub fn parse(text: &str) -> Option<Self> {
        let (id, query) = text.split_once('?').unwrap_or((text, ""));
        let mut destination =
            Self { cluster: id.parse().ok()?, includes_pools: false, settings: BTreeMap::new() };
        for option in query.split('&').filter(|option| !option.is_empty()) {
            if option == ALL_POOLS {
                destination.includes_pools = true;
            } else {
                let (key, value) = option.split_once('=')?;
                let (pool, setting) = key.rsplit_once('.')?;
                destination.settings.insert((pool.to_owned(), setting.to_owned()), value.to_owned());
            }
        }
        Some(destination)
    }
}

/// `ID`, or for example `ID?allPools&pool0.maxSurge=33%`. A pool's name has only letters and digits.
impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings =
            self.settings.iter().map(|((pool, setting), value)| format!("{pool}.{setting}={value}"));
        let options =
            Vec::from_iter(self.includes_pools.then(|| ALL_POOLS.to_owned()).into_iter().chain(settings));
        write!(f, "{}", self.cluster)?;
        if options.is_empty() { Ok(()) } else { write!(f, "?{}", options.join("&")) }
    }
}
