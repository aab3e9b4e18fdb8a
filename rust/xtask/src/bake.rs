//! Bakes lighting states with no one at the editor.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use crate::process;
use crate::project::{self, FORWARD_PLUS, Project};

/// A bake is silent while it runs, and may take hours on a software renderer.
const BAKE_TIMEOUT: Duration = Duration::from_secs(12 * 3600);

const OWN_SCENES: [&str; 6] = [
    "samples/lightmap/lightmap.tscn",
    "samples/lightmap_house/lightmap_house.tscn",
    "samples/lightmap_manor/lightmap_manor.tscn",
    "samples/mill/mill.tscn",
    "tests/lightmap/booths/plain.tscn",
    "tests/lightmap/booths/directional.tscn",
];

#[derive(clap::Args)]
pub struct Options {
    /// The scenes, by their paths in the project. With none: those of the samples and the tests.
    scenes: Vec<String>,
    /// The folder that holds `project.godot`, in place of the sample project. The addon is installed there.
    #[arg(long, requires = "scenes")]
    project: Option<PathBuf>,
    /// Bake only the states that are not baked, or whose scene has changed.
    #[arg(long)]
    out_of_date: bool,
}

pub fn run(options: Options) -> Result<()> {
    let project = options.project.map_or_else(Project::samples, Project::prepare)?;
    let scenes = if options.scenes.is_empty() { OWN_SCENES.map(String::from).into() } else { options.scenes };
    let mut command = project.command(FORWARD_PLUS)?;
    command.args(["--editor", "--", "--bake-states"]).args(options.out_of_date.then_some("--out-of-date")).args(scenes);
    process::watch(command, BAKE_TIMEOUT, |line| {
        project::echo(line);
        true
    })
}
