//! Makes the samples' generated files again.

use std::time::Duration;

use anyhow::Result;

use crate::project::{self, FORWARD_PLUS, PATIENCE, Project, Screen};

/// A bake is silent while it runs, and takes minutes on a software renderer.
const BAKE_PATIENCE: Duration = Duration::from_secs(3600);

pub fn bake_room() -> Result<()> {
    let project = Project::samples()?;
    // The editor opens the room with its old bakes, which is why they are being made again.
    project::run_tolerating(
        &["needs a rebake"],
        project.editor(FORWARD_PLUS, "res://tools/bake_room.gd")?,
        BAKE_PATIENCE,
        project::echo,
    )
}

pub fn model_characters() -> Result<()> {
    let project = Project::samples()?;
    let command = project.script(Screen::Headless, "res://tools/characters/export.gd")?;
    project::run_cleanly(command, PATIENCE, project::echo)
}
