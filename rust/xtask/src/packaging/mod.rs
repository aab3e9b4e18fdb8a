//! Makes the zips that users install.

pub mod licences;
pub mod platform;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{addon, workspace};
use platform::{PLATFORMS, Platform};

#[derive(clap::Args)]
pub struct Options {
    /// The platforms to build for, such as `linux-x86_64 windows-x86_64`. With none, this machine's.
    platforms: Vec<String>,
    /// Build nothing, and take the libraries from this folder, which has a folder for each platform.
    #[arg(long, conflicts_with = "platforms")]
    libraries: Option<PathBuf>,
}

pub fn run(Options { platforms, libraries }: Options) -> Result<()> {
    let built = workspace::output("libraries")?;
    let platforms = match &libraries {
        Some(folder) => PLATFORMS.into_iter().filter(|platform| platform.library_in(folder).is_file()).collect(),
        None if platforms.is_empty() => vec![Platform::host()?],
        None => platforms.iter().map(|name| Platform::named(name)).collect::<Result<Vec<_>>>()?,
    };
    ensure!(!platforms.is_empty(), "that folder holds no library. It needs one such as linux-x86_64/libsetpiece.so.");
    if libraries.is_none() {
        platforms.iter().try_for_each(|platform| platform.build(&built))?;
    }
    let zips = write_zips(&platforms, &libraries.unwrap_or(built), &workspace::output("package")?)?;
    zips.iter().for_each(|zip| println!("{}", zip.display()));
    Ok(())
}

/// Writes the addon's zip, and one with the samples too, into `folder`.
pub fn write_zips(platforms: &[Platform], libraries: &Path, folder: &Path) -> Result<[PathBuf; 2]> {
    let stage = tempfile::tempdir()?;
    let staged = stage.path().join(addon::FOLDER);
    addon::assemble(&staged, platforms)?;
    for platform in platforms {
        addon::copy_file(&platform.library_in(libraries), &platform.library_in(&staged.join("bin")))?;
    }
    let manifest = staged.join("setpiece.gdextension");
    fs::write(&manifest, listing_only(platforms, &fs::read_to_string(&manifest)?))?;
    addon::copy_folder(&workspace::root().join("docs"), &staged.join("docs"))?;
    // Godot then neither imports nor exports the manual's pictures.
    fs::write(staged.join("docs/.gdignore"), "")?;

    let zips = ["", "-samples"].map(|kind| folder.join(format!("setpiece{kind}-{}.zip", env!("CARGO_PKG_VERSION"))));
    write_zip(stage.path(), &zips[0])?;
    addon::copy_folder(&workspace::root().join("godot_project/samples"), &stage.path().join("samples"))?;
    write_zip(stage.path(), &zips[1])?;
    Ok(zips)
}

/// An export fails on a library that is listed and missing.
fn listing_only(platforms: &[Platform], manifest: &str) -> String {
    let is_held = |line: &str| platforms.iter().any(|platform| line.contains(&format!("\"bin/{}/", platform.name)));
    manifest.split_inclusive('\n').filter(|line| !line.contains("\"bin/") || is_held(line)).collect()
}

fn write_zip(folder: &Path, path: &Path) -> Result<()> {
    let mut zip = ZipWriter::new(File::create(path)?);
    for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        let name = entry.path().strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
        if entry.path().is_dir() {
            zip.add_directory(name, SimpleFileOptions::default())?;
        } else {
            zip.start_file(name, SimpleFileOptions::default())?;
            zip.write_all(&fs::read(entry.path())?)?;
        }
    }
    zip.finish()?;
    Ok(())
}
