//! Tools that their makers publish on PyPI.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{process, workspace};

/// Installs `requirements` into an environment of their own in our cache, once. Returns the path of `program` there.
pub fn tool(program: &str, requirements: &[&str]) -> Result<PathBuf> {
    let environment = workspace::cache()?.join(requirements.join("-").replace("==", "-"));
    let programs = environment.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let tool = programs.join(program).with_extension(std::env::consts::EXE_EXTENSION);
    if !tool.exists() {
        let python = which::which("python3").or_else(|_| which::which("python"));
        process::run(
            Command::new(python.context(format!("{program} needs Python 3"))?).args(["-m", "venv"]).arg(&environment),
        )
        .context(format!("{program} needs Python's venv module (on Debian: `sudo apt-get install python3-venv`)"))?;
        process::run(Command::new(programs.join("pip")).args(["install", "--quiet"]).args(requirements))?;
    }
    Ok(tool)
}
