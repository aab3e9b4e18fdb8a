//! Which Godot versions the addon runs on.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Matches the `api-4-4` feature in Cargo.toml and `compatibility_minimum` in the .gdextension.
const OLDEST_MINOR: u32 = 4;

pub fn check(godot: &Path) -> Result<()> {
    let name = godot.display();
    let output = Command::new(godot).arg("--version").output().with_context(|| format!("cannot run {name}"))?;
    let (major, minor) = parse(&String::from_utf8_lossy(&output.stdout))
        .with_context(|| format!("`{name} --version` printed no Godot version"))?;
    ensure!(
        major == 4 && minor >= OLDEST_MINOR,
        "{name} is Godot {major}.{minor}, and Setpiece needs Godot 4.{OLDEST_MINOR} or a later 4.x"
    );
    Ok(())
}

fn parse(output: &str) -> Option<(u32, u32)> {
    output.lines().find_map(|line| {
        let mut numbers = line.trim().split('.').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn the_version_is_found_among_other_lines() {
        assert_eq!(parse("WARNING: run as root.\r\n4.10.1.stable.official.abc\r\n"), Some((4, 10)));
        assert_eq!(parse("GNU bash, version 5.2"), None);
    }
}
