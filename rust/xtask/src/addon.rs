//! Assembles `addons/setpiece/` and copies it into projects.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::workspace;

const ADDON: &str = "addons/setpiece";

/// Builds the library and completes the addon's folder, which it returns.
pub fn build() -> Result<PathBuf> {
    let library = compile_library()?;
    let root = workspace::root();
    let addon = root.join(ADDON);
    let name = library.file_name().context("cargo named no library")?;
    let platform = format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH);
    copy_file(&library, &addon.join("bin").join(platform).join(name))?;
    copy_file(&root.join("LICENSE"), &addon.join("LICENSE"))?;
    if addon.join("shaders").exists() {
        fs::remove_dir_all(addon.join("shaders"))?;
    }
    copy_folder(&root.join("shaders"), &addon.join("shaders"))?;
    Ok(addon)
}

/// Builds the addon and puts it into `project`. Returns its folder there.
pub fn install(project: &Path) -> Result<PathBuf> {
    ensure!(
        project.join("project.godot").is_file(),
        "there is no project.godot in {}. Give the folder of a Godot project.",
        project.display()
    );
    let installed = project.join(ADDON);
    copy_folder(&build()?, &installed)?;
    Ok(installed)
}

fn compile_library() -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Artifact {
        target: Target,
        filenames: Vec<PathBuf>,
    }
    #[derive(Deserialize)]
    struct Target {
        name: String,
    }

    let output = workspace::cargo()
        .args(["build", "--release", "--package", "setpiece", "--message-format=json-render-diagnostics"])
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the library did not compile");
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(|line| serde_json::from_str::<Artifact>(line).ok())
        .filter(|artifact| artifact.target.name == "setpiece")
        .flat_map(|artifact| artifact.filenames)
        .find(|file| file.extension().is_some_and(|end| end == std::env::consts::DLL_EXTENSION))
        .context("cargo built no library")
}

pub fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    workspace::files_under(from)?.iter().try_for_each(|file| copy_file(file, &to.join(file.strip_prefix(from)?)))
}

/// Leaves an equal file alone, so that Godot does not import it again.
fn copy_file(from: &Path, to: &Path) -> Result<()> {
    let content = fs::read(from).with_context(|| format!("cannot read {}", from.display()))?;
    if fs::read(to).is_ok_and(|old| old == content) {
        return Ok(());
    }
    fs::create_dir_all(to.parent().context("a file needs a folder")?)?;
    // Writing into a library that an open editor has mapped would crash it; a new file does not.
    let _ = fs::remove_file(to);
    fs::write(to, content).with_context(|| format!("cannot write {}; close Godot and try again", to.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_is_no_project_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        assert!(install(folder.path()).unwrap_err().to_string().contains("no project.godot"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
