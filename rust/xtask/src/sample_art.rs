//! Models the sample characters again.

use anyhow::Result;

use crate::project::{self, PATIENCE, Project, Screen};

pub fn model_characters() -> Result<()> {
    let project = Project::samples()?;
    let command = project.script(Screen::Headless, "res://tools/characters/export.gd")?;
    project::run_cleanly(command, PATIENCE, project::echo)
}
