//! Facts saved to a file, with the plan that they were collected for.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::fact::Stored;
use crate::facts::ClusterId;
use crate::inputs::{Given, Inputs};
use crate::{FactType, Facts, Plan};

#[derive(Serialize)]
pub struct Snapshot {
    holdshort_snapshot: u32,
    /// Ages are measured from this moment, so a snapshot's findings do not drift.
    pub taken_at: Timestamp,
    /// The files and flags that the snapshot was taken with. This is set when the snapshot is saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    inputs: Option<Inputs>,
    pub plan: Plan,
    pub facts: Facts,
}

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error(
        "not a holdshort snapshot, or one that was cut short (line {0}); make one with `holdshort snapshot`"
    )]
    Foreign(usize),
    #[error("this is snapshot format {0}, and this holdshort reads {format}; upgrade holdshort", format = Snapshot::FORMAT)]
    OtherFormat(u32),
    #[error("the snapshot is damaged in {0}: {1}")]
    Damaged(&'static str, serde_json::Error),
}

impl Snapshot {
    pub const FORMAT: u32 = 1;

    pub fn new(taken_at: Timestamp, plan: Plan, facts: Facts) -> Self {
        Self { holdshort_snapshot: Self::FORMAT, taken_at, inputs: None, plan, facts }
    }

    /// Returns the record of inputs for a verdict that is made from this snapshot and from `given`.
    pub fn inputs_with(&self, given: Given) -> Inputs {
        Inputs::new(&self.plan, self.cluster_uid(), self.taken_at, given)
    }

    /// Records that the snapshot was taken with the files and flags in `given`.
    #[must_use]
    pub fn taken_with(self, given: Given) -> Self {
        Self { inputs: Some(self.inputs_with(given)), ..self }
    }

    /// Returns the snapshot's record of inputs. If it has none, returns the part that can be derived from the snapshot.
    pub fn inputs(&self) -> Inputs {
        self.inputs
            .clone()
            .unwrap_or_else(|| Inputs::unrecorded(&self.plan, self.cluster_uid(), self.taken_at))
    }

    fn cluster_uid(&self) -> Option<String> {
        self.facts.get::<ClusterId>().whole().ok().map(|id| id.uid.clone())
    }

    #[must_use]
    pub fn with(self, more_facts: &Facts) -> Self {
        Self { facts: Facts::from_iter([self.facts, more_facts.clone()]), ..self }
    }

    /// Reads the plan and the facts of the given `types`. Other facts are ignored.
    pub fn from_json(json: &str, types: &[FactType]) -> Result<Self, SnapshotError> {
        #[derive(Deserialize)]
        struct Header {
            holdshort_snapshot: u32,
        }
        #[derive(Deserialize)]
        struct Body<'a> {
            taken_at: Timestamp,
            inputs: Option<Inputs>,
            plan: Plan,
            #[serde(borrow)]
            facts: BTreeMap<String, Stored<&'a RawValue>>,
        }

        let header: Header =
            serde_json::from_str(json).map_err(|error| SnapshotError::Foreign(error.line()))?;
        if header.holdshort_snapshot != Self::FORMAT {
            return Err(SnapshotError::OtherFormat(header.holdshort_snapshot));
        }
        let body: Body = serde_json::from_str(json)
            .map_err(|error| SnapshotError::Damaged("its top-level fields", error))?;
        let facts =
            Facts::decode(body.facts, types).map_err(|(id, error)| SnapshotError::Damaged(id, error))?;
        Ok(Self { inputs: body.inputs, ..Self::new(body.taken_at, body.plan, facts) })
    }
}
