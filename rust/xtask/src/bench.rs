//! Runs each script under `godot_project/benchmarks/<effect>/` whose name ends in `_bench.gd`.

use std::process::Stdio;

use anyhow::{Result, ensure};

use crate::project::{self, FORWARD_PLUS, Project, TIMEOUT};
use crate::workspace;

pub fn run(filter: &str) -> Result<()> {
    let project = Project::samples()?;
    let mut scripts = Vec::new();
    for file in workspace::files_under(&project.folder.join("benchmarks"))? {
        scripts.push(format!("res://{}", file.strip_prefix(&project.folder)?.display()).replace('\\', "/"));
    }
    scripts.retain(|script| script.ends_with("_bench.gd") && script.contains(filter));
    ensure!(!scripts.is_empty(), "no benchmark's name contains `{filter}`");
    for script in scripts {
        // With a renderer, so that uploads are paid for.
        let mut command = project.script(FORWARD_PLUS, &script)?;
        command.args(["--no-header", "--resolution", "320x180"]);
        if script.ends_with("/blend_bench.gd") {
            command.env("SETPIECE_RUST_BLEND_MS", time_baseline("setpiece-lightmap", "cpu_blend")?);
        } else if script.ends_with("/river_bench.gd") {
            command.env("SETPIECE_PLAIN_STEP_MS", time_baseline("setpiece-waterfall-3d", "plain_step")?);
        }
        project::run_cleanly(command, TIMEOUT, project::echo)?;
    }
    Ok(())
}

/// Runs a baseline that is in Rust, as an example of its crate.
fn time_baseline(package: &str, example: &str) -> Result<String> {
    let example = ["run", "--quiet", "--release", "--package", package, "--example", example];
    let output = workspace::cargo().args(example).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the Rust baseline failed");
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
