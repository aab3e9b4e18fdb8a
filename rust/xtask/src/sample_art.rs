//! Makes the samples' generated files again.

use std::time::Duration;

use anyhow::Result;

use crate::project::{self, PATIENCE, Project, Screen};

/// A bake is silent while it runs, and takes minutes on a software renderer.
const BAKE_PATIENCE: Duration = Duration::from_secs(3600);

pub fn bake_room() -> Result<()> {
    let project = Project::samples()?;
    project::run_cleanly(project.editor("res://tools/bake_room.gd")?, BAKE_PATIENCE, project::echo)
}

pub fn model_characters() -> Result<()> {
    let project = Project::samples()?;
    let command = project.script(Screen::Headless, "res://tools/characters/export.gd")?;
    project::run_cleanly(command, PATIENCE, project::echo)
}
