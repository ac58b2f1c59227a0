//! Commands that can be pasted as they stand.

use std::fmt::Display;

use crate::access::Access;
use crate::run::StateStore;

/// The flags that lead back to this store and this cluster.
pub struct ResumeFlags {
    flags: Vec<String>,
    /// Those that `abandon` does not take.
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
        line(
            ["holdshort", name, "--run", &run]
                .into_iter()
                .chain(self.flags.iter().chain(own).map(String::as_str))
                .chain(more.iter().copied()),
        )
    }
}

/// Quoted for a shell.
pub fn line<'a>(summary: impl IntoIterator<Item = &'a str>) -> String {
    shlex::Quoter::new().allow_nul(true).join(summary).unwrap_or_default()
}
