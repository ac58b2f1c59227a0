//! Tests a pitfall against its own examples and `fixed` releases, for `holdshort pitfalls lint`.

use holdshort_model::SettingAllowlist;
use holdshort_model::Version;
use holdshort_model::plan::Component;
use jiff::Timestamp;

use super::judge::{MatchResult, judge};
use super::{Example, Pitfall};
use crate::inventory::ComponentFacts;
use crate::{Clock, Engine, Outcome};

impl Pitfall {
    /// Returns one message for each problem.
    pub fn lint(&self, engine: &Engine) -> Vec<String> {
        let mut problems = Vec::new();
        for fixed in &self.fixed {
            if self.affects(fixed, Version::found_in(fixed).as_ref()) != Some(false) {
                problems.push(format!("{fixed} is listed as fixed, and may be affected too"));
            }
        }
        let Some(examples) = &self.examples else {
            problems.push("it has no `examples`".into());
            return problems;
        };
        if !self.fires(engine, &examples.matching) {
            problems.push("it is silent on its `matching` example".into());
        }
        if self.fires(engine, &examples.not_matching) {
            problems.push("it fires on its `not_matching` example".into());
        }
        if let Some(fixed) = self.fixed.first()
            && self.fires(engine, &self.with_version(examples.matching.clone(), fixed))
        {
            problems.push(format!("it fires on its `matching` example at {fixed}"));
        }
        problems
    }

    /// Returns the example, changed so that the pitfall's component is at `version`.
    fn with_version(&self, mut example: Example, version: &str) -> Example {
        if self.is_about_kubernetes() {
            example.kubernetes.to = Some(version.to_owned().into());
        } else {
            // A component entry that is tied to a hop overrides the example's other entries for that component.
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
        judge(self, &change, ComponentFacts(&facts), &mut out) == Ok(MatchResult::Matched)
    }
}
