//! Assembles `addons/setpiece/` and copies it into projects.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::packaging::licences;
use crate::packaging::platform::{PLATFORMS, Platform, compile};
use crate::workspace::{self, copy_file, copy_folder};

pub const FOLDER: &str = "addons/setpiece";

/// Builds the library and completes the addon's folder, which it returns.
pub fn build() -> Result<PathBuf> {
    let (host, addon, mut cargo) = (Platform::host()?, workspace::root().join(FOLDER), workspace::cargo());
    cargo.arg("build");
    copy_file(&compile(cargo, &host.artifact())?, &host.library_in(&addon.join("bin")))?;
    remove_unlisted_libraries(&addon)?;
    remove_old_shaders(&addon)?;
    assemble(&addon, &[host])?;
    Ok(addon)
}

/// Removes the shaders that the source no longer has, which a fresh checkout would lack, and their `.uid` files.
pub fn remove_old_shaders(addon: &Path) -> Result<()> {
    let (source, copy) = (workspace::root().join("shaders"), addon.join("shaders"));
    fs::create_dir_all(&copy)?;
    for file in workspace::files_under(&copy)? {
        let shader =
            if file.extension().is_some_and(|it| it == "uid") { file.with_extension("") } else { file.clone() };
        if !source.join(shader.strip_prefix(&copy)?).exists() {
            fs::remove_file(file)?;
        }
    }
    Ok(())
}

/// Puts all of the addon but its libraries into `folder`.
pub fn assemble(folder: &Path, platforms: &[Platform]) -> Result<()> {
    let root = workspace::root();
    for name in ["effects", "icons", "styles"] {
        copy_folder(&root.join(FOLDER).join(name), &folder.join(name))?;
    }
    for name in ["setpiece.gdextension", "README.md"] {
        copy_file(&root.join(FOLDER).join(name), &folder.join(name))?;
    }
    copy_folder(&root.join("shaders"), &folder.join("shaders"))?;
    copy_file(&root.join("LICENSE"), &folder.join("LICENSE"))?;
    Ok(fs::write(folder.join("THIRD_PARTY_LICENSES.txt"), licences::notices(platforms)?)?)
}

/// Builds the addon and puts it into `project`. Returns its folder there.
pub fn install(project: &Path) -> Result<PathBuf> {
    ensure!(
        project.join("project.godot").is_file(),
        "there is no project.godot in {}. Give the folder of a Godot project.",
        project.display()
    );
    let installed = project.join(FOLDER);
    copy_folder(&build()?, &installed)?;
    remove_unlisted_libraries(&installed)?;
    Ok(installed)
}

/// Removes a library under cargo's name where the one that Godot loads lies beside it.
fn remove_unlisted_libraries(addon: &Path) -> Result<()> {
    for platform in PLATFORMS {
        let listed = platform.library_in(&addon.join("bin"));
        let unlisted = listed.with_file_name(platform.artifact());
        if unlisted != listed && listed.exists() && unlisted.exists() {
            fs::remove_file(unlisted)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upgrade_leaves_one_library_for_a_platform() {
        let addon = tempfile::tempdir().unwrap();
        let files =
            ["linux-x86_64/libsetpiece.so", "macos-aarch64/libsetpiece.arm64.dylib", "macos-aarch64/libsetpiece.dylib"]
                .map(|file| addon.path().join("bin").join(file));
        files.iter().for_each(|file| copy_file(&workspace::root().join("LICENSE"), file).unwrap());
        remove_unlisted_libraries(addon.path()).unwrap();
        assert_eq!(workspace::files_under(addon.path()).unwrap(), files[..2]);
    }

    #[test]
    fn a_shader_that_the_source_has_lost_is_removed() {
        let addon = tempfile::tempdir().unwrap();
        let files = ["noise.gdshaderinc", "noise.gdshaderinc.uid", "old.gdshader", "old.gdshader.uid"]
            .map(|file| addon.path().join("shaders").join(file));
        files.iter().for_each(|file| copy_file(&workspace::root().join("LICENSE"), file).unwrap());
        remove_old_shaders(addon.path()).unwrap();
        assert_eq!(workspace::files_under(addon.path()).unwrap(), files[..2]);
    }

    #[test]
    fn a_folder_that_is_no_project_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        assert!(install(folder.path()).unwrap_err().to_string().contains("no project.godot"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
