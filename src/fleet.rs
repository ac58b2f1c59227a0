//! Splits a fleet's plans into shards, for `--shard`.

use std::num::NonZeroUsize;
use std::str::FromStr;

use holdshort_model::report::Shard;
use holdshort_model::{Finding, Plan};

use crate::error::Error;

/// The value of `--shard I/N`: shard I of N.
#[derive(Clone, Copy)]
pub struct ShardSelector {
    index: usize,
    of: NonZeroUsize,
}

impl FromStr for ShardSelector {
    type Err = &'static str;

    /// N is the same shard as 0, so that a pipeline may count from either 0 or 1.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts =
            text.split_once('/').and_then(|(index, of)| index.parse::<usize>().ok().zip(of.parse().ok()));
        let share = parts.filter(|(index, of): &(_, NonZeroUsize)| *index <= of.get());
        share
            .map(|(index, of)| Self { index: index % of, of })
            .ok_or("expected I/N, such as 0/4, with I no more than N")
    }
}

impl ShardSelector {
    /// Keeps every Nth plan. The `Shard` describes the whole fleet, so that `merge` can detect missing or mismatched
    /// shards.
    pub fn take(self, plans: Vec<Plan>) -> Result<(Vec<Plan>, Option<Shard>), Error> {
        let fleet = plans.iter().map(|plan| plan.label().to_owned()).collect();
        let without_provenance =
            Vec::from_iter(plans.iter().map(|plan| Plan { provenance: Default::default(), ..plan.clone() }));
        let plans_hash = Finding::fingerprint(&serde_json::to_string(&without_provenance)?, "", "");
        let own = plans.into_iter().skip(self.index).step_by(self.of.get()).collect();
        Ok((own, Some(Shard { index: self.index, of: self.of, fleet, question: plans_hash })))
    }
}
