//! holdshort for Acme, a made-up platform that is worked through its own program, `acmectl`.

mod acmectl;
mod driver;
mod freeze;

use std::process::ExitCode;

use holdshort::Provider;
use holdshort::checks::Rule;
use holdshort::model::run::Driver;
use holdshort::model::{Plan, Source};

struct Acme;

impl Provider for Acme {
    fn sources(&self) -> Vec<Box<dyn Source>> {
        vec![Box::new(freeze::Calendar)]
    }

    fn rules(&self) -> Vec<Rule> {
        vec![Rule::of::<freeze::ChangeFreeze>()]
    }

    fn driver(&self, plan: &Plan) -> Option<Box<dyn Driver>> {
        plan.label().starts_with("acme-").then(|| Box::new(driver::Upgrader) as _)
    }
}

fn main() -> ExitCode {
    holdshort::run_with(vec![Box::new(Acme)])
}
