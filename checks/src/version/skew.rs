//! The version skew policy, which is the same for the kubelet and kube-proxy.

use std::fmt;

use holdshort_engine::Change;
use holdshort_model::{Gap, Minor};

pub struct SkewViolation {
    component: Minor,
    api_server: Minor,
}

impl fmt::Display for SkewViolation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { component, api_server } = self;
        match api_server.ahead_of(*component) {
            Some(behind) if behind > 0 => {
                write!(
                    f,
                    "{component} would be {behind} minors behind the API server at {api_server}; the limit is {}",
                    max_minors_behind(*component)
                )
            }
            _ => write!(f, "{component} would be newer than the API server at {api_server}"),
        }
    }
}

pub fn max_minors_behind(component: Minor) -> i64 {
    if component < Minor::new(1, 25) { 2 } else { 3 }
}

/// The first hop at which a component violates the policy. If the component is upgraded after each hop, only the first
/// hop can violate it.
pub fn first_violation(
    change: &Change,
    component: Minor,
    is_upgraded_each_hop: bool,
) -> Result<Option<SkewViolation>, Gap> {
    let start = change.furthest()?.minor();
    // Downgrades and skipped minors have their own checks, so the nearest valid hop is evaluated in their place.
    let mut hops: Vec<Minor> = change.hops()?.iter().map(|hop| hop.minor().max(start)).collect();
    if is_upgraded_each_hop {
        hops = hops.first().map(|first| start.next().min(*first)).into_iter().collect();
    }
    let violates_policy = |api_server: &Minor| {
        api_server
            .ahead_of(component)
            .is_some_and(|behind| !(0..=max_minors_behind(component)).contains(&behind))
    };
    Ok(hops.into_iter().find(violates_policy).map(|api_server| SkewViolation { component, api_server }))
}
