//! Whether a quota has room for the nodes that a change adds.

use holdshort_engine::growth::{Demand, Shortfall, permanent_total, shortfall};
use holdshort_engine::prelude::*;

/// Like [`shortfall`], for a quota. A blocker becomes a warning if every pool that does not fit can fall back to a
/// smaller surge that does.
pub fn quota_shortfall(change: &Change, demands: &[Demand], free: u64) -> Option<Shortfall> {
    let mut short = shortfall(change, demands, free)?;
    let fits_with_fallback = |demand: &Demand| {
        demand.growth.fallback.map_or(demand.total(), |nodes| nodes.saturating_mul(demand.each)) <= free
    };
    if short.severity == Blocker && permanent_total(demands) <= free && demands.iter().all(fits_with_fallback)
    {
        short.severity = Warning;
        short.arithmetic.push_str(", unless AKS falls back to a smaller surge");
    }
    Some(short)
}
