//! The project's commands: `cargo xtask --help` lists them.

mod addon;
mod bake;
mod bench;
mod demo;
mod display;
mod engine;
mod lint;
mod log;
mod packaging;
mod process;
mod project;
mod python;
mod sample_art;
mod testing;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Builds, shows and tests Setpiece.")]
enum Task {
    /// Open the samples. With no display, render them to PNG files.
    Demo {
        /// One sample to open, in place of the mill.
        sample: Option<String>,
        /// Render to PNG files even though there is a display.
        #[arg(long)]
        pictures: bool,
    },
    /// Run the Rust tests and the tests inside Godot.
    Test {
        /// Run only the tests whose name contains this, such as `buoyancy` or `headless/waterfall`.
        filter: Option<String>,
    },
    /// Leave `addons/setpiece/` complete and ready to copy.
    Build,
    /// Build the addon and put it into a Godot project.
    Install {
        /// The folder that holds `project.godot`.
        project: PathBuf,
    },
    /// Make the zips of a release: the addon, and the addon with the samples.
    Package(packaging::Options),
    /// Run the benchmarks.
    Bench {
        /// Run only the benchmarks whose name contains this.
        filter: Option<String>,
    },
    /// Check the imports, and run rustfmt, clippy, gdlint and Godot's typed-script check.
    Lint {
        /// Run this check alone.
        only: Option<lint::Check>,
    },
    /// Bake the lighting states of scenes, with no one at the editor.
    Bake(bake::Options),
    /// Model and animate the sample characters again.
    Characters,
    /// Model the parts of the sample sea again.
    Sea,
    /// Model the parts of the sample mill again.
    Mill,
    /// Write the sample manor again.
    Manor,
    /// Print the path of the Godot that the other commands use, fetching it if need be.
    Godot,
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Demo { sample, pictures } => demo::run(sample.as_deref(), pictures),
        Task::Test { filter } => testing::run(&filter.unwrap_or_default()),
        Task::Build => addon::build().map(|addon| println!("Ready to copy: {}", addon.display())),
        Task::Install { project } => addon::install(&project).map(|addon| println!("Installed {}", addon.display())),
        Task::Package(options) => packaging::run(options),
        Task::Bench { filter } => bench::run(&filter.unwrap_or_default()),
        Task::Lint { only } => lint::run(only),
        Task::Bake(options) => bake::run(options),
        Task::Characters => sample_art::model("characters"),
        Task::Sea => sample_art::model("sea"),
        Task::Mill => sample_art::model("mill"),
        Task::Manor => sample_art::model("manor"),
        Task::Godot => engine::locate().map(|godot| println!("{}", godot.display())),
    }
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            if !error.is::<testing::TestsFailed>() {
                eprintln!("error: {error:#}");
            }
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn every_command_in_the_manual_or_promised_by_a_release_is_understood() {
        let root = workspace::root();
        let folders = ["docs", "godot_project/tests/addon/releases"].map(|folder| root.join(folder));
        let files = folders.iter().flat_map(|folder| workspace::files_under(folder).unwrap());
        let pages = files.chain([root.join("README.md")]).filter_map(|file| fs::read_to_string(file).ok());
        let mut count = 0;
        for page in pages {
            for rest in page.split("cargo xtask ").skip(1).filter(|rest| !rest.starts_with('…')) {
                let words = rest.split(['`', '#', '\n']).next().unwrap().split_whitespace();
                Task::try_parse_from(["xtask"].into_iter().chain(words)).unwrap();
                count += 1;
            }
        }
        assert!(count > 20);
    }
}
