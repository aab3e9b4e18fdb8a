//! Unpacks Debian testing's Godot, with the libraries and drivers it needs, into a private folder.
//! It needs no root and leaves the host's packages alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{process, workspace};

/// Debian testing, by its code name, so that the next Debian release does not change our Godot.
const SUITE: &str = "forky";
const PACKAGES: &str = "godot godot-template-release patchelf mesa-vulkan-drivers libvulkan1 libgl1 libglx-mesa0 libgl1-mesa-dri libegl1 \
    libxcursor1 libxinerama1 libxi6 libxrandr2 libxkbcommon0 libfontconfig1";
const LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";
const LOADER: &str = "ld-linux-x86-64.so.2";

/// Inside the folder: the release export template, and a launcher for the games that are made from it.
pub const TEMPLATE: &str = "root/usr/bin/godot-template-release";
pub const GAME_LAUNCHER: &str = "play";

const LAUNCHER: &str = r#"#!/bin/sh
root=$(dirname "$(readlink -f "$0")")/root
drivers=$root/usr/share/vulkan/icd.d
if [ -e /dev/dri ]; then export VK_ADD_DRIVER_FILES="$drivers"; else export VK_DRIVER_FILES="$drivers/lvp_icd.json"; fi
"#;

fn os_release(key: &str) -> Option<String> {
    let text = fs::read_to_string("/etc/os-release").ok()?;
    text.lines().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix('=')?.trim_matches('"').to_owned()))
}

pub fn is_host() -> bool {
    cfg!(target_arch = "x86_64") && os_release("ID").is_some_and(|id| id == "debian")
}

/// Installs one of the host's own packages, which only root can do.
pub fn install_on_host(package: &str) -> Result<()> {
    // One unreachable source fails the update although Debian's own lists arrived.
    let _ = process::run(Command::new("apt-get").args(["update", "-qq"]));
    process::run(
        Command::new("apt-get").args(["install", "-y", "-qq", package]).env("DEBIAN_FRONTEND", "noninteractive"),
    )
}

/// Returns the launcher in `folder`, unpacking everything first if it is not there.
pub fn fetch(folder: &Path) -> Result<PathBuf> {
    let launcher = folder.join("godot");
    if launcher.exists() && folder.join(GAME_LAUNCHER).exists() {
        return Ok(launcher);
    }
    eprintln!("Fetching Godot from Debian testing into {}", folder.display());
    let root = folder.join("root");
    if root.exists() {
        fs::remove_dir_all(&root)?;
    }
    fs::create_dir_all(&root)?;
    let apt = tempfile::tempdir_in(folder)?;
    let packages = download(apt.path())?;
    for (index, package) in packages.iter().enumerate() {
        if index % 25 == 0 {
            eprintln!("Unpacking {} of {} packages", index + 1, packages.len());
        }
        process::run(Command::new("dpkg-deb").arg("--extract").args([package, &root]))?;
    }
    bind_to_own_libraries(&root)?;

    // The launchers come last and whole: that they exist means that the folder is complete.
    for (path, program) in [(&launcher, r#""$root/usr/bin/godot""#), (&folder.join(GAME_LAUNCHER), "")] {
        let draft = apt.path().join("launcher");
        fs::write(&draft, format!("{LAUNCHER}exec {program} \"$@\"\n"))?;
        process::run(Command::new("chmod").arg("+x").arg(&draft))?;
        fs::rename(draft, path)?;
    }
    Ok(launcher)
}

/// Runs apt with lists and a package status of its own, so that it fetches every dependency.
fn download(state: &Path) -> Result<Vec<PathBuf>> {
    for folder in ["lists/partial", "archives/partial", "none"] {
        fs::create_dir_all(state.join(folder))?;
    }
    fs::write(state.join("status"), "")?;
    let keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
    fs::write(state.join("sources.list"), format!("deb [signed-by={keyring}] {} {SUITE} main\n", host_mirror()?))?;

    let apt = || {
        let mut command = Command::new("apt-get");
        for (option, path) in [
            ("Dir::Etc::SourceList", "sources.list"),
            ("Dir::Etc::SourceParts", "none"),
            ("Dir::Etc::PreferencesParts", "none"),
            ("Dir::State::Lists", "lists"),
            ("Dir::State::status", "status"),
            ("Dir::Cache", "."),
        ] {
            command.arg(format!("-o{option}={}", state.join(path).display()));
        }
        command.args([
            "-oAPT::Sandbox::User=root",
            "-oAPT::Default-Release=",
            "-oDebug::NoLocking=1",
            "-oAcquire::Retries=3",
        ]);
        command
    };
    process::run(apt().arg("update"))?;
    process::run(
        apt().args(["install", "-y", "--download-only", "--no-install-recommends"]).args(PACKAGES.split_whitespace()),
    )?;
    let mut packages = workspace::files_under(&state.join("archives"))?;
    packages.retain(|file| file.extension().is_some_and(|end| end == "deb"));
    Ok(packages)
}

/// The mirror that the host takes its own release from.
fn host_mirror() -> Result<String> {
    let listing = Command::new("apt-get")
        .args(["indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"])
        .output()
        .context("cannot run apt-get")?;
    let code_name = os_release("VERSION_CODENAME").unwrap_or_default();
    let releases = [code_name.as_str(), "stable", "oldstable", "testing", "unstable", "sid"];
    String::from_utf8_lossy(&listing.stdout)
        .lines()
        .filter_map(|line| line.split_once(' '))
        .find(|(release, mirror)| releases.contains(release) && mirror.contains("debian"))
        .map(|(_, mirror)| mirror.to_owned())
        .context("apt's sources name no Debian mirror")
}

/// Testing's programs need testing's libc. An RPATH on Godot also serves whatever it opens
/// later, such as drivers, unless that library has a search path of its own.
fn bind_to_own_libraries(root: &Path) -> Result<()> {
    let libraries = root.join(LIBRARIES);
    let loader = libraries.join(LOADER);
    let patchelf = || {
        let mut command = Command::new(&loader);
        command.arg("--library-path").arg(&libraries).arg(root.join("usr/bin/patchelf"));
        command
    };
    let search_path = format!("{0}:{0}/pulseaudio", libraries.display());
    for program in ["godot", "godot-template-release"].map(|name| root.join("usr/bin").join(name)) {
        ensure!(program.exists(), "Debian's packages have no {}", program.display());
        process::run(patchelf().arg("--set-interpreter").args([&loader, &program]))?;
        process::run(patchelf().args(["--force-rpath", "--set-rpath", &search_path]).arg(&program))?;
    }
    for library in workspace::files_under(&libraries)? {
        let name = library.file_name().unwrap_or_default().to_string_lossy();
        if !library.is_symlink() && (name.starts_with("libpulse") || name.starts_with("libLLVM")) {
            process::run(patchelf().arg("--remove-rpath").arg(&library))?;
        }
    }
    Ok(())
}
