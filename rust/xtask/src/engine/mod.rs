//! Finds a Godot that can run the addon, or fetches one.

pub mod debian;
mod official;
mod version;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::workspace;

/// Looks in `$GODOT`, then PATH, then our cache, which it fills if it is empty.
pub fn locate() -> Result<PathBuf> {
    let chosen = env::var_os("GODOT").filter(|path| !path.is_empty()).map(PathBuf::from);
    let on_path = ["godot", "godot4"].into_iter().filter_map(|name| which::which(name).ok());
    choose(chosen, on_path, || cached(&workspace::cache()?.join("engine")))
}

fn choose(
    chosen: Option<PathBuf>,
    on_path: impl IntoIterator<Item = PathBuf>,
    cached: impl FnOnce() -> Result<PathBuf>,
) -> Result<PathBuf> {
    if let Some(godot) = chosen {
        version::check(&godot).map_err(|cause| {
            anyhow::anyhow!("{cause:#}. Point $GODOT at a fitting Godot, or unset it to have one fetched.")
        })?;
        return Ok(which::which(godot)?);
    }
    for godot in on_path {
        match version::check(&godot) {
            Ok(()) => return Ok(godot),
            Err(cause) => eprintln!("note: {cause:#}. Passing it over; set $GODOT to choose another."),
        }
    }
    cached()
}

fn cached(folder: &Path) -> Result<PathBuf> {
    let godot = if debian::is_host() {
        debian::fetch(folder)
    } else {
        official::Release::for_host().and_then(|release| release.fetch(folder))
    }
    .context("cannot fetch Godot. Install Godot 4 yourself and point $GODOT at it")?;
    version::check(&godot)
        .map_err(|cause| anyhow::anyhow!("{cause:#}. Delete {} to fetch it again.", folder.display()))?;
    Ok(godot)
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;

    use super::*;

    fn fake_godot(folder: &Path, version: &str) -> PathBuf {
        let path = folder.join(version);
        // Written by a child: a file that this process has open cannot be run while a test beside it forks.
        let script = format!("printf '#!/bin/sh\\necho {version}\\n' > \"$0\"; chmod +x \"$0\"");
        assert!(Command::new("sh").args(["-c", &script]).arg(&path).status().unwrap().success());
        path
    }

    #[test]
    fn the_variable_comes_before_path_and_path_before_the_cache() {
        let folder = tempfile::tempdir().unwrap();
        let [old, fitting, chosen] =
            ["3.5.1.stable", "4.4.stable", "4.6.3.stable"].map(|v| fake_godot(folder.path(), v));
        let cache = || Ok(PathBuf::from("cache"));
        assert_eq!(choose(Some(chosen.clone()), [fitting.clone()], cache).unwrap(), chosen);
        assert_eq!(choose(None, [old.clone(), fitting.clone()], cache).unwrap(), fitting);
        assert_eq!(choose(None, [old], cache).unwrap(), Path::new("cache"));
    }

    #[test]
    fn a_wrong_version_in_the_variable_says_what_to_do() {
        let folder = tempfile::tempdir().unwrap();
        let old = fake_godot(folder.path(), "4.2.2.stable");
        let message = choose(Some(old), [], || Ok("cache".into())).unwrap_err().to_string();
        for part in ["is Godot 4.2", "needs Godot 4.4", "unset it"] {
            assert!(message.contains(part), "{message}");
        }
    }
}
