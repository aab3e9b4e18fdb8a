//! Runs the linters on the Rust and the GDScript.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::project::{self, PATIENCE, Project, Screen};
use crate::{process, workspace};

const GDTOOLKIT: &str = "4.5.0";

pub fn run() -> Result<()> {
    process::run(workspace::cargo().args(["fmt", "--all", "--check"]))?;
    process::run(workspace::cargo().args(["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"]))?;
    process::run(Command::new(gdlint()?).arg("godot_project").current_dir(workspace::root()))?;

    let project = Project::samples()?;
    let mut typed_check = project.script(Screen::Headless, "res://tools/check_types.gd")?;
    // Under this feature tag, project.godot makes an untyped declaration an error.
    typed_check.env("GODOT_EDITOR_CUSTOM_FEATURES", "typed_check");
    project::run_cleanly(typed_check, PATIENCE, project::echo)
}

/// Installs gdlint into a Python environment in our cache, once.
fn gdlint() -> Result<PathBuf> {
    let environment = workspace::cache()?.join(format!("gdtoolkit-{GDTOOLKIT}"));
    let programs = environment.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let gdlint = programs.join("gdlint").with_extension(std::env::consts::EXE_EXTENSION);
    if !gdlint.exists() {
        let python = which::which("python3").or_else(|_| which::which("python")).context("gdlint needs Python 3")?;
        process::run(Command::new(python).args(["-m", "venv"]).arg(&environment))
            .context("gdlint needs Python's venv module (on Debian: `sudo apt-get install python3-venv`)")?;
        process::run(Command::new(programs.join("pip")).args([
            "install",
            "--quiet",
            &format!("gdtoolkit=={GDTOOLKIT}"),
        ]))?;
    }
    Ok(gdlint)
}
