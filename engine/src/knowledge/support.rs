//! When managed platforms stop supporting a minor.

use holdshort_model::Minor;
use jiff::civil::Date;
use serde::Deserialize;

use super::faults::{Faults, Place};
use super::table::{Age, Table, merge_rows};

#[derive(Debug, Deserialize)]
pub struct Support {
    as_of: Option<Date>,
    pub sources: Vec<String>,
    pub aks: Vec<SupportEnd>,
    pub eks: Vec<SupportEnd>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SupportEnd {
    pub line: Minor,
    pub standard: Date,
    /// Paid for: long-term support on AKS, extended support on EKS.
    pub extended: Option<Date>,
}

impl Table for Support {
    fn check(&self, file: Place, faults: &mut Faults) {
        faults.check_spelling(file, &["as_of"]);
        faults.check_sources(&self.sources, file.key("sources"));
        for (key, rows) in [("aks", &self.aks), ("eks", &self.eks)] {
            faults.require_ascending(rows, file.key(key), |a, b| a.line < b.line);
            for (row, place) in file.key(key).items(rows) {
                faults.require_kubernetes(row.line, place);
                faults.require(
                    row.extended.is_none_or(|extended| row.standard <= extended),
                    place,
                    "extended support cannot end before standard support does",
                );
            }
        }
    }

    /// A file with no date is taken for an older copy if it ends before the built-in one.
    fn age(&self, built_in: &Self, data_date: Date) -> Age {
        let end = |rows: &[SupportEnd]| rows.last().map(|row| row.line);
        match self.as_of {
            Some(date) => Age::of(date, built_in.as_of.unwrap_or(data_date)),
            None => {
                let lists = [(&self.aks, &built_in.aks), (&self.eks, &built_in.eks)];
                let ends_earlier = lists.iter().any(|(own, known)| !own.is_empty() && end(own) < end(known));
                if ends_earlier { Age::Older } else { Age::Same }
            }
        }
    }

    fn merge(&mut self, users: Self, age: Age) {
        merge_rows(&mut self.sources, users.sources, age, PartialEq::eq);
        for (rows, users) in [(&mut self.aks, users.aks), (&mut self.eks, users.eks)] {
            merge_rows(rows, users, age, |a, b| a.line == b.line);
            rows.sort_by_key(|row| row.line);
        }
    }
}
