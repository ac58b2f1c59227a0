//! The flags, feature gates and config versions that each release of Kubernetes took away.

use std::collections::{BTreeMap, BTreeSet};

use holdshort_model::Minor;
use holdshort_model::plan::{Setting, SettingKind};
use jiff::civil::Date;
use serde::Deserialize;

use super::faults::{Faults, Place};
use super::table::{Age, Table, merge_rows};

type ByMinor = BTreeMap<Minor, Vec<String>>;

#[derive(Deserialize)]
pub struct Settings {
    as_of: Option<Date>,
    pub through: Minor,
    /// By program.
    pub flags: BTreeMap<String, ByMinor>,
    admission_plugins: ByMinor,
    pub feature_gates: ByMinor,
    kubeadm_feature_gates: ByMinor,
    config_versions: Vec<ConfigVersion>,
}

#[derive(Deserialize)]
pub struct ConfigVersion {
    api: String,
    pub since: Option<Minor>,
    removed: Option<Minor>,
    pub replacement: Option<String>,
}

impl Settings {
    /// The first minor that refuses it.
    pub fn removal(&self, setting: &Setting) -> Option<Minor> {
        let table = match setting.kind {
            SettingKind::Flag => self.flags.get(&setting.of)?,
            SettingKind::AdmissionPlugin => &self.admission_plugins,
            SettingKind::FeatureGate if setting.of == "kubeadm" => &self.kubeadm_feature_gates,
            SettingKind::FeatureGate => &self.feature_gates,
            SettingKind::ConfigVersion => return self.config_version(setting)?.removed,
        };
        table.iter().find(|(_, names)| names.contains(&setting.name)).map(|(minor, _)| *minor)
    }

    pub fn config_version(&self, setting: &Setting) -> Option<&ConfigVersion> {
        self.config_versions
            .iter()
            .find(|version| setting.kind == SettingKind::ConfigVersion && version.api == setting.name)
    }
}

impl Table for Settings {
    fn check(&self, file: Place, faults: &mut Faults) {
        faults.check_spelling(file, &["as_of"]);
        faults.require_kubernetes(self.through, file.key("through"));
        for (program, flags) in &self.flags {
            faults.require(
                !program.contains(|c: char| c.is_ascii_uppercase() || c.is_whitespace()),
                file.key("flags").key(program),
                "name a program in lower case, such as kube-apiserver",
            );
            check_names(flags, file.key("flags").key(program), faults);
        }
        check_names(&self.admission_plugins, file.key("admission_plugins"), faults);
        check_names(&self.feature_gates, file.key("feature_gates"), faults);
        check_names(&self.kubeadm_feature_gates, file.key("kubeadm_feature_gates"), faults);
        let mut seen = BTreeSet::new();
        for (version, row) in file.key("config_versions").items(&self.config_versions) {
            faults.check_spelling(row, &["since", "removed", "replacement"]);
            super::apis::check_api_version(&version.api, row.key("api"), faults);
            faults.require(seen.insert(&version.api), row, "an earlier row has this `api`; give it once");
            match (version.since, version.removed) {
                (None, None) => faults.error(row, "give `since`, `removed` or both"),
                (Some(since), Some(removed)) => {
                    faults.require(since < removed, row, "`removed` must be later than `since`");
                }
                _ => {}
            }
            for minor in version.since.into_iter().chain(version.removed) {
                faults.require_kubernetes(minor, row);
            }
        }
    }

    fn age(&self, built_in: &Self, _: Date) -> Age {
        Age::of_extent((self.through, self.as_of), (built_in.through, built_in.as_of))
    }

    fn merge(&mut self, users: Self, age: Age) {
        self.through = self.through.max(users.through);
        for (program, flags) in users.flags {
            merge_names(self.flags.entry(program).or_default(), flags, age);
        }
        merge_names(&mut self.admission_plugins, users.admission_plugins, age);
        merge_names(&mut self.feature_gates, users.feature_gates, age);
        merge_names(&mut self.kubeadm_feature_gates, users.kubeadm_feature_gates, age);
        merge_rows(&mut self.config_versions, users.config_versions, age, |a, b| a.api == b.api);
    }
}

fn check_names(table: &ByMinor, map: Place, faults: &mut Faults) {
    let mut seen = BTreeSet::new();
    for (minor, names) in table {
        let list = map.key(&minor.to_string());
        faults.require_kubernetes(*minor, list);
        for (name, place) in list.items(names) {
            faults.require(
                name.starts_with(|c: char| c.is_ascii_alphanumeric()) && !name.contains(['=', ' ']),
                place,
                "give the name alone, with no dashes in front and no value",
            );
            faults.require(seen.insert(name), place, "this name is listed twice; only one minor removed it");
        }
    }
}

/// A name is moved when the two tables have it under different minors.
fn merge_names(table: &mut ByMinor, users: ByMinor, age: Age) {
    let rows = |table: ByMinor| -> Vec<(Minor, String)> {
        let names = table.into_iter().map(|(minor, names)| names.into_iter().map(move |name| (minor, name)));
        names.flatten().collect()
    };
    let mut merged = rows(std::mem::take(table));
    merge_rows(&mut merged, rows(users), age, |a, b| a.1 == b.1);
    for (minor, name) in merged {
        table.entry(minor).or_default().push(name);
    }
}
