//! What a check is.

use std::sync::Arc;

use holdshort_model::{Area, FactType, Facts, Gap, Severity};

use crate::{Change, Needs, Outcome};

/// A pure function of the change and of the facts that it declares.
pub trait Check: 'static {
    /// `area/problem`. Pipelines and waivers name it, so it never changes.
    const ID: &'static str;
    const DOC: Doc;
    /// Its uses besides those that its area gives it.
    const TAGS: &'static [Tag] = &[];

    /// See [`Needs`]. The check is not run, and is `unknown`, when these cannot be had.
    type Facts<'a>: Needs<'a>;

    /// Asked before the facts are, so that a check for another platform is `skipped` and not `unknown`.
    fn applies(_: &Change) -> Result<(), Gap> {
        Ok(())
    }

    /// An `Err` ends the check early: with [`Gap::not_applicable`] it is `skipped`, otherwise `unknown`.
    fn run(change: &Change, facts: Self::Facts<'_>, out: &mut Outcome) -> Result<(), Gap>;
}

/// Marks a check for the code that needs only some checks, so that this code need not know their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tag {
    /// A run repeats it before each drain.
    SimulatesDrain,
    /// Other stops on the way to the target may avoid its findings, so they make `check` propose a route.
    AvoidableByRoute,
    /// Its facts say how a cloud surges its pools. A run collects them before it simulates the drain of a pool.
    ReadsPoolSettings,
    /// Its facts say which image and launch template each pool has. `verify` collects them if the plan names either.
    ReadsPoolImages,
}

/// A check's page in `holdshort explain`.
pub struct Doc {
    /// The worst that it can report. Unless the policy is strict, only a check that could fail a verdict makes it
    /// `incomplete`.
    pub worst: Severity,
    /// One line.
    pub title: &'static str,
    pub trigger: &'static str,
    pub why: &'static str,
    /// Also the fix of each finding that gives none of its own.
    pub fix: &'static str,
    pub sources: &'static [&'static str],
}

/// A [`Doc`] that need not be known at compile time.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Description {
    pub id: String,
    pub worst: Severity,
    pub title: String,
    pub trigger: String,
    pub why: String,
    pub fix: String,
    pub sources: Vec<String>,
}

type Run = dyn Fn(&Change, &Facts, &mut Outcome) -> Result<(), Gap> + Send + Sync;

/// A check or a pitfall, as the engine holds it.
#[derive(Clone)]
pub struct Rule {
    pub description: Description,
    pub needs: Vec<FactType>,
    pub(crate) tags: &'static [Tag],
    pub run: Arc<Run>,
}

impl Rule {
    pub fn of<C: Check>() -> Self {
        let Doc { worst, title, trigger, why, fix, sources } = C::DOC;
        Self {
            description: Description {
                id: C::ID.into(),
                worst,
                title: title.into(),
                trigger: trigger.into(),
                why: why.into(),
                fix: fix.into(),
                sources: sources.iter().map(ToString::to_string).collect(),
            },
            needs: <C::Facts<'_>>::types(),
            tags: C::TAGS,
            run: Arc::new(|change, facts, out| {
                C::applies(change)?;
                <C::Facts<'_>>::take(facts, out).map_or(Ok(()), |declared| C::run(change, declared, out))
            }),
        }
    }

    /// Starts its count at zero, so that it cannot pass without saying what it examined.
    pub fn counted(self) -> Self {
        let run = self.run;
        let run = Arc::new(move |change: &Change, facts: &Facts, out: &mut Outcome| {
            out.examined(0);
            run(change, facts, out)
        });
        Self { run, ..self }
    }

    pub fn area(&self) -> Area {
        Area::of(self.id())
    }

    pub fn has_tag(&self, tag: Tag) -> bool {
        self.tags.contains(&tag)
    }

    pub fn id(&self) -> &str {
        &self.description.id
    }
}
