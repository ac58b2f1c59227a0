//! The skew that kubelet and kube-proxy are both allowed.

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
                    limit(*component)
                )
            }
            _ => write!(f, "{component} would be newer than the API server at {api_server}"),
        }
    }
}

pub fn limit(component: Minor) -> i64 {
    if component < Minor::new(1, 25) { 2 } else { 3 }
}

/// The first hop at which a component breaks the policy. One that `follows` is upgraded after each hop, so
/// only the first can break it.
pub fn first_breach(change: &Change, component: Minor, follows: bool) -> Result<Option<SkewViolation>, Gap> {
    let start = change.furthest()?.minor();
    // A downgrade and a skipped minor have checks of their own; judge the hop that could be made.
    let mut hops: Vec<Minor> = change.hops()?.iter().map(|hop| hop.minor().max(start)).collect();
    if follows {
        hops = hops.first().map(|first| start.next().min(*first)).into_iter().collect();
    }
    let breaks = |api_server: &Minor| {
        api_server.ahead_of(component).is_some_and(|behind| !(0..=limit(component)).contains(&behind))
    };
    Ok(hops.into_iter().find(breaks).map(|api_server| SkewViolation { component, api_server }))
}
