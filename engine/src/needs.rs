//! How a check declares its facts: by their types.

use std::ops::Deref;

use holdshort_model::{Cause, Fact, FactType, Facts, Gap, Observed};

use crate::Outcome;

/// - `&F`: all of the fact. For a check that draws conclusions from what is absent.
/// - [`Part<F>`]: whatever was read of it.
/// - `Option<_>`: the check has something to say without it.
/// - [`Hint<F>`]: it can only excuse a finding, so it is neither collected for this check nor missed.
/// - [`Background<F>`]: it is not about the change, so a role or a snapshot may lack it.
/// - [`Detail<F>`]: it adds to another fact, and the check decides whether it is missed.
/// - [`Collected`]: every fact that other checks had collected, to pass to a platform's profile.
/// - A tuple of these.
///
/// Whatever is missing is recorded as a gap, so the check cannot pass.
pub trait Needs<'a>: Sized {
    fn types() -> Vec<FactType>;

    fn take(facts: &'a Facts, out: &mut Outcome) -> Option<Self>;
}

/// A fact that may have been cut short.
pub struct Part<'a, F>(&'a F);

impl<F> Deref for Part<'_, F> {
    type Target = F;

    fn deref(&self) -> &F {
        self.0
    }
}

impl<'a, F: Fact> Needs<'a> for &'a F {
    fn types() -> Vec<FactType> {
        vec![FactType::of::<F>()]
    }

    fn take(facts: &'a Facts, out: &mut Outcome) -> Option<Self> {
        out.or_gap(facts.get::<F>().whole())
    }
}

impl<'a, F: Fact> Needs<'a> for Part<'a, F> {
    fn types() -> Vec<FactType> {
        vec![FactType::of::<F>()]
    }

    fn take(facts: &'a Facts, out: &mut Outcome) -> Option<Self> {
        let (value, gap) = facts.get::<F>().split();
        gap.into_iter().for_each(|gap| out.gap(gap));
        value.map(Part)
    }
}

impl<'a, N: Needs<'a>> Needs<'a> for Option<N> {
    fn types() -> Vec<FactType> {
        N::types()
    }

    fn take(facts: &'a Facts, out: &mut Outcome) -> Option<Self> {
        let mut attempt = Outcome::default();
        let value = N::take(facts, &mut attempt);
        attempt.gaps().filter(|gap| gap.cause != Cause::NotApplicable).for_each(|gap| out.gap(gap));
        Some(value)
    }
}

/// A fact, if another check had it collected.
pub struct Hint<'a, F>(pub Option<&'a F>);

impl<'a, F: Fact> Needs<'a> for Hint<'a, F> {
    fn types() -> Vec<FactType> {
        Vec::new()
    }

    fn take(facts: &'a Facts, _: &mut Outcome) -> Option<Self> {
        Some(Self(facts.get::<F>().whole().ok()))
    }
}

/// All of a fact. An RBAC role or a snapshot that lacks it gets a routine gap, and so keeps its verdict.
pub struct Background<'a, F>(pub &'a F);

impl<'a, F: Fact> Needs<'a> for Background<'a, F> {
    fn types() -> Vec<FactType> {
        vec![FactType::of::<F>()]
    }

    fn take(facts: &'a Facts, out: &mut Outcome) -> Option<Self> {
        let excused = |gap: Gap| {
            if matches!(gap.cause, Cause::Denied | Cause::NotCollected) { gap.routine() } else { gap }
        };
        out.or_gap(facts.get::<F>().whole().map_err(excused)).map(Self)
    }
}

/// A fact that is collected for the check, and whose gap the check records only where that matters.
pub struct Detail<'a, F>(Observed<&'a F>);

impl<'a, F> Detail<'a, F> {
    /// Whatever was read of it.
    pub fn value(&self) -> Option<&'a F> {
        self.0.clone().split().0
    }

    pub fn whole(&self) -> Option<&'a F> {
        self.0.clone().whole().ok()
    }

    pub fn gap(&self) -> Option<Gap> {
        self.0.clone().split().1
    }

    /// Its gap as a routine one, so that an RBAC role or a snapshot that predates the fact keeps its verdict.
    pub fn routine_gap(&self) -> Option<Gap> {
        self.gap().filter(Gap::is_unknown).map(Gap::routine)
    }
}

impl<'a, F: Fact> Needs<'a> for Detail<'a, F> {
    fn types() -> Vec<FactType> {
        vec![FactType::of::<F>()]
    }

    fn take(facts: &'a Facts, _: &mut Outcome) -> Option<Self> {
        Some(Self(facts.get::<F>()))
    }
}

/// Whatever facts other checks had collected. As with a [`Hint`], none is collected for this check or missed by it.
#[derive(Clone, Copy)]
pub struct Collected<'a>(pub &'a Facts);

impl<'a> Needs<'a> for Collected<'a> {
    fn types() -> Vec<FactType> {
        Vec::new()
    }

    fn take(facts: &'a Facts, _: &mut Outcome) -> Option<Self> {
        Some(Self(facts))
    }
}

impl Needs<'_> for () {
    fn types() -> Vec<FactType> {
        Vec::new()
    }

    fn take(_: &Facts, _: &mut Outcome) -> Option<Self> {
        Some(())
    }
}

macro_rules! tuple_needs {
    ($($need:ident $value:ident),+) => {
        impl<'a, $($need: Needs<'a>),+> Needs<'a> for ($($need,)+) {
            fn types() -> Vec<FactType> {
                [$($need::types()),+].concat()
            }

            fn take(facts: &'a Facts, out: &mut Outcome) -> Option<Self> {
                // Take all before giving up on any, so that one report names every missing permission.
                $(let $value = $need::take(facts, out);)+
                Some(($($value?,)+))
            }
        }
    };
}

tuple_needs!(A a, B b);
tuple_needs!(A a, B b, C c);
tuple_needs!(A a, B b, C c, D d);
tuple_needs!(A a, B b, C c, D d, E e);
