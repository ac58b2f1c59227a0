//! The list of providers in this build of holdshort. Generic code goes through it, and never names a provider.

use holdshort_model::facts::{Labels, Node};
use holdshort_model::plan::Platform;
use holdshort_model::run::Driver;
use holdshort_model::target::ImageNamings;
use holdshort_model::text::suggest;
use holdshort_model::{Detection, Plan, Source, Version};

use crate::Provider;
use crate::platform::{GENERIC, NodeKind, PlatformProfile};
use crate::readers::terraform::TerraformReader;
use crate::readers::{Reader, SectionReader};

pub struct Registry {
    providers: Vec<Box<dyn Provider>>,
    platforms: Vec<&'static PlatformProfile>,
}

impl Registry {
    /// If two providers claim the same platform, plan key, file or plan, the earlier one wins.
    pub fn new(providers: Vec<Box<dyn Provider>>) -> Self {
        let mut platforms = Vec::<&PlatformProfile>::new();
        for profile in providers.iter().flat_map(|provider| provider.platforms()).chain([&GENERIC]) {
            if platforms.iter().all(|known| known.name != profile.name) {
                platforms.push(profile);
            }
        }
        Self { providers, platforms }
    }

    pub fn providers(&self) -> impl Iterator<Item = &dyn Provider> {
        self.providers.iter().map(Box::as_ref)
    }

    pub fn platforms(&self) -> &[&'static PlatformProfile] {
        &self.platforms
    }

    pub fn platform_names(&self) -> Vec<&'static str> {
        self.platforms.iter().map(|profile| profile.name).collect()
    }

    pub fn profile(&self, platform: &Platform) -> Option<&'static PlatformProfile> {
        self.platforms.iter().copied().find(|profile| profile.name == platform.name())
    }

    /// Parses a platform name that a user typed. The error suggests what they may have meant.
    pub fn parse_platform(&self, name: &str) -> Result<Platform, String> {
        let platform = Platform::from(name.to_owned());
        match self.profile(&platform) {
            Some(_) => Ok(platform),
            None => Err(format!("unknown platform; {}", suggest(name, &self.platform_names()))),
        }
    }

    /// The platform that the version's suffix names.
    pub fn platform_of_version(&self, version: &Version) -> Option<&'static PlatformProfile> {
        let has_its_suffix = |profile: &&PlatformProfile| {
            profile.detection.server_suffix.is_some_and(|suffix| version.has_suffix(suffix))
        };
        self.platforms.iter().copied().find(has_its_suffix)
    }

    pub fn detections(&self) -> Vec<(Platform, Detection)> {
        self.platforms.iter().map(|profile| (profile.platform(), profile.detection)).collect()
    }

    /// Classifies a node. Every profile is tried, because a node's labels are valid whichever platform the plan names.
    pub fn node_kind(&self, node: &Node, labels: &Labels) -> NodeKind {
        let mut kinds = self.platforms.iter().map(|profile| (profile.nodes.kind)(node, labels));
        kinds.find(|kind| *kind != NodeKind::Ordinary).unwrap_or(NodeKind::Ordinary)
    }

    /// Whether the plan has the section of any cloud but this one.
    pub fn names_another_cloud(&self, plan: &Plan, cloud: &str) -> bool {
        let mut clouds = self.platforms.iter().filter_map(|profile| profile.cloud);
        clouds.any(|other| other != cloud && plan.cluster.sections.has(other))
    }

    pub fn image_namings(&self) -> ImageNamings {
        ImageNamings(self.providers().filter_map(Provider::image_naming).collect())
    }

    pub fn sources(&self) -> Vec<Box<dyn Source>> {
        self.providers().flat_map(Provider::sources).collect()
    }

    /// The plan must have its platform filled in.
    pub fn driver(&self, plan: &Plan) -> Option<Box<dyn Driver>> {
        self.providers().find_map(|provider| provider.driver(plan))
    }

    pub fn plan_sections(&self) -> Vec<SectionReader> {
        self.providers().flat_map(Provider::plan_sections).collect()
    }

    /// Returns the key of a stored plan's section that no provider can read. Such a plan must be refused, because the
    /// checks would treat the section as absent.
    pub fn unreadable_section<'a>(&self, plan: &'a Plan) -> Option<&'a str> {
        let readers = self.plan_sections();
        let is_readable = |key: &str, section| {
            readers.iter().any(|reader| reader.key == key && reader.complete(section).is_some())
        };
        let mut sections = plan.cluster.sections.stated();
        sections.find(|(key, section)| !is_readable(key, section)).map(|(key, _)| key.as_str())
    }

    pub fn readers(&self) -> Vec<Box<dyn Reader>> {
        self.providers().flat_map(Provider::readers).collect()
    }

    pub fn terraform_readers(&self) -> Vec<Box<dyn TerraformReader>> {
        self.providers().filter_map(Provider::terraform_reader).collect()
    }
}
