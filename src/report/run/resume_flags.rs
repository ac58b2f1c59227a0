//! Builds `holdshort resume` and `holdshort abandon` commands that the user can copy and paste.

use std::fmt::Display;

use crate::access::Access;
use crate::run::StateStore;

/// The flags that a later command needs to reach the same state store and cluster.
pub struct ResumeFlags {
    flags: Vec<String>,
    /// The flags that only `resume` accepts, and `abandon` does not.
    for_resume: Vec<String>,
}

impl ResumeFlags {
    pub fn new(state_store: &StateStore, access: Option<&Access>) -> Self {
        let kubeconfig = access.and_then(|access| std::path::absolute(access.kubeconfig.as_ref()?).ok());
        let flags = [
            ("--state", state_store.flag.clone()),
            ("--kubeconfig", kubeconfig.map(|path| path.display().to_string())),
            ("--context", access.and_then(|access| access.context.first().cloned())),
        ];
        let flags =
            flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten().collect();
        Self { flags, for_resume: Vec::new() }
    }

    pub fn add(&mut self, flag: &str, values: impl IntoIterator<Item = impl Display>) {
        self.for_resume.extend(values.into_iter().flat_map(|value| [flag.to_owned(), value.to_string()]));
    }

    pub fn add_switches<'a>(&mut self, flags: impl IntoIterator<Item = &'a str>) {
        self.for_resume.extend(flags.into_iter().map(str::to_owned));
    }

    pub fn command(&self, name: &str, run: u64, more: &[&str]) -> String {
        let (run, own) = (run.to_string(), self.for_resume.iter().filter(|_| name == "resume"));
        shell_join(
            ["holdshort", name, "--run", &run]
                .into_iter()
                .chain(self.flags.iter().chain(own).map(String::as_str))
                .chain(more.iter().copied()),
        )
    }
}

/// Joins the words of a command, quoted for a shell.
pub fn shell_join<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default()
}
