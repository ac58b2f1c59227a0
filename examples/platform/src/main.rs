//! holdshort with `platform: acme`, a made-up managed Kubernetes that is operated through its own program, `acmectl`.

mod driver;
mod profile;
mod terraform;
mod tier;

use std::process::ExitCode;

use holdshort::Provider;
use holdshort::checks::Rule;
use holdshort::checks::platform::PlatformProfile;
use holdshort::checks::readers::SectionReader;
use holdshort::checks::readers::terraform::TerraformReader;
use holdshort::model::Plan;
use holdshort::model::run::Driver;

use crate::profile::ACME;

struct AcmeProvider;

impl Provider for AcmeProvider {
    fn platforms(&self) -> Vec<&'static PlatformProfile> {
        vec![&ACME]
    }

    fn plan_sections(&self) -> Vec<SectionReader> {
        vec![SectionReader::of::<tier::AcmeSection>()]
    }

    fn terraform_reader(&self) -> Option<Box<dyn TerraformReader>> {
        Some(Box::new(terraform::AcmeResources))
    }

    fn rules(&self) -> Vec<Rule> {
        vec![Rule::of::<tier::TooManyNodes>()]
    }

    fn driver(&self, plan: &Plan) -> Option<Box<dyn Driver>> {
        if plan.cluster.platform == Some(ACME.platform()) { Some(Box::new(driver::Acmectl)) } else { None }
    }
}

fn main() -> ExitCode {
    holdshort::run_with(vec![Box::new(AcmeProvider)])
}
