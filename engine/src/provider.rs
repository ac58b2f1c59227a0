//! The one trait through which a cloud, an installer or a company's own rules are added.

use holdshort_model::run::Driver;
use holdshort_model::target::ImageNaming;
use holdshort_model::{Facts, Plan, SettingAllowlist, Source};

use crate::identity::ClusterIdentity;
use crate::platform::PlatformProfile;
use crate::readers::terraform::TerraformReader;
use crate::readers::{Reader, SectionReader};
use crate::replay::Replay;
use crate::{Change, Rule};

/// Adds platforms, a cloud or checks to holdshort. The built-in ones come in through this trait too. Every method is
/// optional.
pub trait Provider: Send + Sync {
    /// Returns the sources that collect its facts. This is called once for each cluster. A source runs only if a
    /// selected check needs one of its facts.
    fn sources(&self) -> Vec<Box<dyn Source>> {
        Vec::new()
    }

    /// The checks that this provider adds.
    fn rules(&self) -> Vec<Rule> {
        Vec::new()
    }

    /// The checks that this provider adds to `verify` only.
    fn verification_rules(&self) -> Vec<Rule> {
        Vec::new()
    }

    /// The driver with which `apply` upgrades the cluster, if the plan is for this provider and has no steps of its
    /// own. The first provider to return one wins, and added providers come before the built-in ones.
    fn driver(&self, _plan: &Plan) -> Option<Box<dyn Driver>> {
        None
    }

    /// The values that it adds to `cluster.platform`.
    fn platforms(&self) -> Vec<&'static PlatformProfile> {
        Vec::new()
    }

    /// The keys that it adds to a plan's `cluster`.
    fn plan_sections(&self) -> Vec<SectionReader> {
        Vec::new()
    }

    /// The readers of its tools' YAML and JSON files.
    fn readers(&self) -> Vec<Box<dyn Reader>> {
        Vec::new()
    }

    /// The reader of its resource types in a Terraform plan.
    fn terraform_reader(&self) -> Option<Box<dyn TerraformReader>> {
        None
    }

    /// Computes facts from the plan and the cluster without making a request, such as which cloud account to query.
    /// Sources find them in `Request::earlier`, and checks call [`Change::derived`]. They are never stored.
    fn derived_facts(&self, _change: &Change, _facts: &Facts) -> Facts {
        Facts::default()
    }

    /// Returns the cloud's names for the connected cluster, and whether it is the cluster in the plan.
    fn identity(&self, _change: &Change, _facts: &Facts) -> ClusterIdentity {
        ClusterIdentity::default()
    }

    /// How its cloud names node images and launch templates.
    fn image_naming(&self) -> Option<ImageNaming> {
        None
    }

    /// Adds the environment variables and flags of containers that its checks read. All others are dropped, because
    /// they may be secrets.
    fn allow_settings(&self, _allowlist: &mut SettingAllowlist) {}

    /// For `check --snapshot`: returns a gap for each stored fact that is not valid for the new plan. By default, any
    /// change to the plan invalidates the facts of every source for which [`Source::depends_on_plan`] is true.
    fn replay(&self, replay: &Replay) -> Facts {
        replay.invalidate_if_plan_differs(&self.sources())
    }
}
