//! The notices of all that is linked into the library.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};
use cargo_metadata::{DependencyKind, MetadataCommand, Package};

use super::platform::Platform;
use crate::workspace;

const PREFACE: &str = "Setpiece's library contains Rust's standard library (MIT OR Apache-2.0, \
https://github.com/rust-lang/rust) and the crates below, unchanged.\nThe source of each is at its address. \
The Mozilla Public License 2.0 is at https://mozilla.org/MPL/2.0/.\n\n";

pub fn notices(platforms: &[Platform]) -> Result<String> {
    let (mut notices, mut texts) = (PREFACE.to_owned(), BTreeMap::<String, Vec<String>>::new());
    for package in linked_crates(platforms)? {
        let Package { name, version, license, repository, manifest_path, .. } = package;
        let license = license.context(format!("the crate {name} names no licence"))?;
        writeln!(
            notices,
            "{name} {version}: {license}, {}",
            repository.unwrap_or(format!("https://crates.io/crates/{name}"))
        )?;
        for file in manifest_path.parent().context("a manifest has a folder")?.read_dir_utf8()? {
            let file = file?;
            let is_notice =
                ["licen", "copying", "notice"].iter().any(|it| file.file_name().to_lowercase().starts_with(it));
            if is_notice && file.path().is_file() {
                texts.entry(fs::read_to_string(file.path())?.trim().to_owned()).or_default().push(name.to_string());
            }
        }
    }
    for (text, mut names) in texts {
        names.sort();
        write!(notices, "\n{}\n{}\n\n{text}\n", "=".repeat(80), names.join(", "))?;
    }
    Ok(notices)
}

/// Macros and build scripts run in the compiler, and are not among them.
fn linked_crates(platforms: &[Platform]) -> Result<Vec<Package>> {
    let filters = platforms.iter().map(|platform| format!("--filter-platform={}", platform.triple));
    let metadata =
        MetadataCommand::new().current_dir(workspace::root()).other_options(filters.collect::<Vec<_>>()).exec()?;
    let graph = metadata.resolve.as_ref().context("cargo gave no dependencies")?;
    let library = metadata.packages.iter().filter(|package| package.name == "setpiece");
    let (mut pending, mut linked) = (library.map(|package| &package.id).collect::<Vec<_>>(), BTreeSet::new());
    while let Some(id) = pending.pop() {
        if !metadata[id].targets.iter().any(|target| target.is_proc_macro()) && linked.insert(id) {
            let needs = graph[id].deps.iter();
            let normal = needs.filter(|need| need.dep_kinds.iter().any(|kind| kind.kind == DependencyKind::Normal));
            pending.extend(normal.map(|need| &need.pkg));
        }
    }
    Ok(linked.into_iter().map(|id| metadata[id].clone()).filter(|package| package.source.is_some()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_linked_is_named_and_what_only_builds_or_tests_is_not() {
        let notices = notices(&[Platform::host().unwrap()]).unwrap();
        for wanted in
            ["\ngodot-core ", ": MPL-2.0, ", "\nparry3d-f64 ", "Apache License", "Permission is hereby granted"]
        {
            assert!(notices.contains(wanted), "{wanted}");
        }
        for unwanted in ["\ngodot-macros ", "\ngodot-codegen ", "\nclap ", "\nsetpiece"] {
            assert!(!notices.contains(unwanted), "{unwanted}");
        }
    }
}
