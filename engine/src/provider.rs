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
    /// Called anew for each cluster. A source runs only if a selected check needs one of its facts.
    fn sources(&self) -> Vec<Box<dyn Source>> {
        Vec::new()
    }

    /// Its checks.
    fn rules(&self) -> Vec<Rule> {
        Vec::new()
    }

    /// Its checks that only `verify` runs.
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

    /// Facts that follow from the plan and the cluster with no request, such as which account to ask. Sources find
    /// them in `Request::earlier`, and checks call [`Change::derived`]. They are never stored.
    fn derived_facts(&self, _change: &Change, _facts: &Facts) -> Facts {
        Facts::default()
    }

    /// What its cloud calls the cluster that answered, and whether that is the cluster in the plan.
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

    /// For `check --snapshot`: returns a gap in place of each stored fact that does not hold for the new plan. By
    /// default, any change to the plan voids the facts of every source that [`Source::depends_on_plan`].
    fn replay(&self, replay: &Replay) -> Facts {
        replay.void_if_plan_differs(&self.sources())
    }
}
