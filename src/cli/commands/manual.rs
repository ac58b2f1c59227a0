//! `holdshort completions` and `holdshort man`: generate shell completions and man pages from the flag definitions.

use std::fs;
use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::args::Cli;
use crate::cli::terminal;
use crate::error::Error;

pub fn completions(shell: Shell) -> Result<(), Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "holdshort", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))
}

pub fn man(folder: Option<&Path>) -> Result<(), Error> {
    let Some(folder) = folder else {
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page).map_err(Error::io("make the page"))?;
        return terminal::print(&String::from_utf8_lossy(&page));
    };
    let written = fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Cli::command(), folder));
    written.map_err(Error::io(format!("write to {}", folder.display())))
}
