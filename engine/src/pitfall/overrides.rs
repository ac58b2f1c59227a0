//! Joins the pitfalls of a `--data` folder to the built-in ones.

use holdshort_model::{Cause, Gap, yaml};
use jiff::civil::Date;

use super::Pitfall;
use super::judge::judge;
use crate::inventory::ComponentFacts;
use crate::knowledge::{Data, DataError};
use crate::{Change, Outcome};

impl Pitfall {
    pub(crate) fn all(data: &Data) -> Result<Vec<Self>, DataError> {
        // Ours end with their examples, which only `lint` needs.
        let without_examples = |bytes: &[u8]| {
            yaml::parse(yaml::decode(bytes)?.split("\nexamples:").next().unwrap_or_default().as_bytes())
        };
        let mut built_in: Vec<Self> = data.built_in_folder("pitfalls", without_examples)?;
        let (mut added, mut data_date) = (Vec::new(), None);
        for (path, bytes) in data.files("pitfalls") {
            let users = Self::parse(bytes).map_err(DataError::in_file(path))?;
            let date = *data_date.insert(data_date.map_or_else(|| data.built_in_date(), Ok)?);
            match built_in.iter().position(|known| known.id.value == users.id.value) {
                Some(index) if users.is_older_than_built_in(data, date) => {
                    added.push(Self { older_copy: Some(Box::new(users)), ..built_in.remove(index) });
                }
                Some(index) => {
                    built_in.remove(index);
                    added.push(users);
                }
                None => added.push(users),
            }
        }
        built_in.extend(added);
        Ok(built_in)
    }

    /// A copy with no date cannot be told from a correction, so it counts as older.
    pub(crate) fn is_older_than_built_in(&self, data: &Data, data_date: Date) -> bool {
        data.has_built_in_file(&format!("pitfalls/{}.yaml", self.id.value))
            && self.as_of.is_none_or(|date| date < data_date)
    }

    pub(super) fn with_older_copy(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.older_copy.as_deref())
    }

    /// The older copy may add a finding or make one more severe, and never takes one away.
    pub(super) fn judge_with_older_copy(
        &self,
        change: &Change,
        component_facts: ComponentFacts,
        out: &mut Outcome,
    ) -> Result<(), Gap> {
        let built_in = judge(self, change, component_facts, out);
        let Some(copy) = &self.older_copy else { return built_in.map(drop) };
        let mut of_copy = Outcome::default();
        let has_matched = match judge(copy, change, component_facts, &mut of_copy) {
            Err(gap) if gap.cause == Cause::NotApplicable => return built_in.map(drop),
            result => of_copy.or_gap(result) == Some(true),
        };
        for gap in of_copy.gaps() {
            out.gap(gap);
        }
        out.examined = out.examined.max(of_copy.examined);
        if has_matched {
            if built_in == Ok(false) {
                // The only finding so far is the note that the change cures the fault, which the copy denies.
                out.drafts.clear();
            }
            of_copy.drafts.retain(|draft| {
                !out.drafts.iter().any(|own| own.subject == draft.subject && own.severity >= draft.severity)
            });
            out.drafts.retain(|own| of_copy.drafts.iter().all(|draft| draft.subject != own.subject));
            for mut draft in of_copy.drafts {
                draft.fix(copy.fix.trim()).references(&copy.sources.value);
                out.drafts.push(draft);
            }
        }
        match built_in {
            Err(gap) if gap.cause != Cause::NotApplicable => Err(gap),
            _ => Ok(()),
        }
    }
}
