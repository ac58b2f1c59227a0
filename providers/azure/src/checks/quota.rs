//! Whether a quota has room for the nodes that a change adds.

use holdshort_engine::growth::{Demand, Shortfall, lasting, shortfall};
use holdshort_engine::prelude::*;

/// As [`shortfall`], for a quota. It only warns where every pool that does not fit can fall back to a surge that does.
pub fn quota_shortfall(change: &Change, demands: &[Demand], free: u64) -> Option<Shortfall> {
    let mut short = shortfall(change, demands, free)?;
    let fits_at_least = |demand: &Demand| {
        demand.growth.fallback.map_or(demand.total(), |nodes| nodes.saturating_mul(demand.each)) <= free
    };
    if short.severity == Blocker && lasting(demands) <= free && demands.iter().all(fits_at_least) {
        short.severity = Warning;
        short.arithmetic.push_str(", unless AKS falls back to a smaller surge");
    }
    Some(short)
}
