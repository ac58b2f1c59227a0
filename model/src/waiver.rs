//! Someone's word that a finding, or a check that cannot be made, need not stop a change.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use wildmatch::WildMatch;

use crate::yaml::{self, InputError, Spanned, Whole};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// A check's id, or a glob.
    pub check: String,
    /// A finding's subject, or a glob. Left out, the waiver is for the check being unknown, and for no finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// A cluster's name or context, or a glob. Left out, any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    pub owner: String,
    pub reason: String,
    /// The last day on which it holds, in UTC.
    #[schemars(with = "String")]
    #[serde(deserialize_with = "day")]
    pub until: Date,
}

fn day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Date, D::Error> {
    String::deserialize(deserializer)?
        .trim()
        .parse()
        .map_err(|_| D::Error::custom("expected `until` as YYYY-MM-DD"))
}

/// A file of waivers.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waivers {
    /// The format.
    #[schemars(with = "Option<u32>")]
    #[serde(rename = "holdshort")]
    _format: Option<Whole>,
    #[schemars(with = "Option<Vec<Waiver>>")]
    #[serde(deserialize_with = "Option::deserialize")]
    waivers: Option<Vec<Spanned<Waiver>>>,
}

impl Waivers {
    pub const FORMAT: u32 = 1;

    pub fn parse(bytes: &[u8]) -> Result<Vec<Waiver>, InputError> {
        yaml::allow_format(bytes, Self::FORMAT)?;
        let checked = |waiver: Spanned<Waiver>| {
            let Waiver { check, owner, reason, .. } = &waiver.value;
            match [("check", check), ("owner", owner), ("reason", reason)]
                .iter()
                .find(|it| it.1.trim().is_empty())
            {
                Some((key, _)) => Err(InputError::at(&waiver, format!("this waiver's `{key}` is empty"))),
                None => Ok(waiver.value),
            }
        };
        let Self { waivers, .. } = yaml::parse(bytes)?;
        waivers.into_iter().flatten().map(checked).collect()
    }
}

impl Waiver {
    /// `names` are the cluster's. With no `subject`, the question is about the check's gaps.
    pub fn covers(&self, names: &[&str], check: &str, subject: Option<&str>, today: Date) -> bool {
        let fits = |glob: &str, text: &str| WildMatch::new(glob.trim()).matches(text);
        let is_its_subject = match (self.subject.as_deref(), subject) {
            (Some(glob), Some(subject)) => fits(glob, subject),
            (own, None) => own.is_none_or(|glob| fits(glob, check)),
            (None, Some(_)) => false,
        };
        today <= self.until
            && is_its_subject
            && fits(&self.check, check)
            && self.cluster.as_ref().is_none_or(|glob| names.iter().any(|name| fits(glob, name)))
    }
}

/// Ordered so that the greatest of a waiver's states in several reports is its state in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaiverState {
    Unused,
    Expired,
    Applied,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct WaiverUse {
    pub waiver: Waiver,
    pub state: WaiverState,
}
