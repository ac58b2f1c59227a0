//! Holds one command's options for reaching clusters, and reads the kubeconfig at most once.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use holdshort_kubernetes::{LoginError, Logins};

use crate::{AccessOptions, Error, Holdshort, contexts};

pub struct Access {
    /// Holds the providers, and the observer that is notified of contexts that are ignored or that collide.
    pub holdshort: Holdshort,
    pub kubeconfig: Option<PathBuf>,
    /// The values of `--context`, with each glob replaced by the contexts that it matches.
    pub context: Vec<String>,
    pub mirror: Vec<String>,
    pub skip_artifact: Vec<String>,
    pub timeout: Option<Duration>,
    /// The kubeconfig is kept once it is read, because a pipe can be read only once.
    logins: OnceLock<Result<Logins, LoginError>>,
}

impl Access {
    /// For a command that accepts several contexts.
    pub fn to_fleet(holdshort: &Holdshort, options: &AccessOptions) -> Result<Self, Error> {
        Self::new(holdshort, options, true)
    }

    pub fn to_one_cluster(holdshort: &Holdshort, options: &AccessOptions) -> Result<Self, Error> {
        Self::new(holdshort, options, false)
    }

    fn new(
        holdshort: &Holdshort,
        options: &AccessOptions,
        allows_many_contexts: bool,
    ) -> Result<Self, Error> {
        let AccessOptions { kubeconfig, context, mirror, skip_artifact, timeout } = options.clone();
        let mut access = Self {
            holdshort: holdshort.clone(),
            kubeconfig,
            context,
            mirror,
            skip_artifact,
            timeout,
            logins: OnceLock::new(),
        };
        access.context = contexts::expand_globs(&access, allows_many_contexts)?;
        Ok(access)
    }

    pub fn logins(&self) -> Result<&Logins, LoginError> {
        self.logins.get_or_init(|| Logins::read(self.kubeconfig.as_deref())).as_ref().map_err(Clone::clone)
    }
}
