//! Models the sample characters, the mill, the manor and the sea again.

use anyhow::Result;

use crate::project::{self, Project, Screen, TIMEOUT};

/// `art` is a folder in `tools/`.
pub fn model(art: &str) -> Result<()> {
    let project = Project::samples()?;
    let command = project.script(Screen::Headless, &format!("res://tools/{art}/export.gd"))?;
    project::run_cleanly(command, TIMEOUT, project::echo)
}
