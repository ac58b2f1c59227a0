//! Tries a pitfall on its examples and on the releases that it calls fixed.

use holdshort_model::SettingAllowlist;
use holdshort_model::Version;
use holdshort_model::plan::Component;
use jiff::Timestamp;

use super::judge::judge;
use super::{Example, Pitfall};
use crate::inventory::ComponentFacts;
use crate::{Clock, Engine, Outcome};

impl Pitfall {
    /// A line for each fault.
    pub fn lint(&self, engine: &Engine) -> Vec<String> {
        let mut faults = Vec::new();
        for fixed in &self.fixed {
            if self.affects(fixed, Version::found_in(fixed).as_ref()) != Some(false) {
                faults.push(format!("{fixed} is listed as fixed, and may be affected too"));
            }
        }
        let Some(examples) = &self.examples else {
            faults.push("it has no `examples`".into());
            return faults;
        };
        let at_fix =
            self.fixed.first().map(|fixed| (fixed, self.with_version(examples.matching.clone(), fixed)));
        faults.extend(
            (!self.fires(engine, &examples.matching))
                .then(|| "it is silent on its `matching` example".into()),
        );
        faults.extend(
            self.fires(engine, &examples.not_matching)
                .then(|| "it fires on its `not_matching` example".into()),
        );
        faults.extend(
            at_fix
                .filter(|(_, example)| self.fires(engine, example))
                .map(|(fixed, _)| format!("it fires on its `matching` example at {fixed}")),
        );
        faults
    }

    fn with_version(&self, mut example: Example, version: &str) -> Example {
        if self.is_of_kubernetes() {
            example.kubernetes.to = Some(version.to_owned().into());
        } else {
            // One that is tied to a hop takes the place of the others.
            let before = example.kubernetes.to.as_ref().and_then(|to| to.valid().cloned());
            example.components.push(Component {
                name: self.component.clone(),
                version: Some(version.into()),
                before,
                ..Component::default()
            });
        }
        example
    }

    fn fires(&self, engine: &Engine, example: &Example) -> bool {
        let (mut allowlist, mut out) = (SettingAllowlist::default(), Outcome::default());
        self.add_settings_to(&mut allowlist);
        let (change, facts) =
            engine.derive(&example.plan(), &example.facts(&allowlist), Clock::at(Timestamp::UNIX_EPOCH));
        judge(self, &change, ComponentFacts(&facts), &mut out) == Ok(true)
    }
}
