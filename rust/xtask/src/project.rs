//! Runs Godot on a project.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::display::{self, VirtualDisplay};
use crate::engine::debian;
use crate::{addon, engine, log, process, workspace};

/// How long an import or a script may go without a sign of progress.
pub const TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Copy)]
pub enum Screen {
    Headless,
    /// Drawn with the named rendering method.
    Rendered(&'static str),
}

pub const FORWARD_PLUS: Screen = Screen::Rendered("forward_plus");

pub struct Project {
    godot: PathBuf,
    pub folder: PathBuf,
    /// The name of the folder for its editor settings and `user://`, when it runs unattended.
    home: &'static str,
    display: OnceLock<VirtualDisplay>,
}

impl Project {
    /// The sample project, with a fresh build of the addon in it, imported.
    pub fn samples() -> Result<Self> {
        let folder = workspace::root().join("godot_project");
        addon::remove_old_shaders(&folder.join(addon::FOLDER))?;
        Self::prepare(folder)
    }

    /// Installs the addon in the project in `folder` and imports it.
    pub fn prepare(folder: PathBuf) -> Result<Self> {
        addon::install(&folder)?;
        let project = Self { godot: engine::locate()?, folder, home: "commands", display: OnceLock::new() };
        project.import()?;
        Ok(project)
    }

    /// The same Godot on `folder`, with a display and a home that no other pass of the tests has.
    pub fn for_pass(&self, name: &'static str, folder: PathBuf) -> Self {
        Self { godot: self.godot.clone(), folder, home: name, display: OnceLock::new() }
    }

    /// Imports its files. Fails if Godot complains of anything.
    pub fn import(&self) -> Result<()> {
        let mut import = self.command(Screen::Headless)?;
        import.arg("--import");
        let mut output = String::new();
        run_cleanly(import, TIMEOUT, |line| output += &format!("{line}\n"))
            .with_context(|| format!("{output}the import of {} failed", self.folder.display()))
    }

    /// Godot on this project, for a person to use.
    pub fn interactive(&self) -> Command {
        let mut command = Command::new(&self.godot);
        command.arg("--path").arg(&self.folder).env("GODOT_SILENCE_ROOT_WARNING", "1");
        command
    }

    /// Godot on this project, unattended: silent, and apart from the user's editor settings.
    pub fn command(&self, screen: Screen) -> Result<Command> {
        self.unattended(self.interactive(), screen)
    }

    /// Exports the project with its `Tests` preset, and returns the command that runs that game.
    /// `None` unless this is the Godot from Debian, the only one that comes with a template.
    pub fn exported(&self, screen: Screen) -> Result<Option<Command>> {
        let [template, launcher] =
            [debian::TEMPLATE, debian::GAME_LAUNCHER].map(|file| self.godot.with_file_name(file));
        if !template.exists() {
            return Ok(None);
        }
        // The preset looks for it here, wherever cargo builds.
        fs::copy(template, self.folder.join(".godot/release_template"))?;
        let game = workspace::output("export")?.join("samples.x86_64");
        let mut export = self.command(Screen::Headless)?;
        export.args(["--export-release", "Tests"]).arg(&game);
        let mut output = String::new();
        run_cleanly(export, TIMEOUT, |line| output += &format!("{line}\n"))
            .with_context(|| format!("{output}the export failed"))?;
        let mut command = Command::new(launcher);
        command.arg(game).env("GODOT_SILENCE_ROOT_WARNING", "1");
        self.unattended(command, screen).map(Some)
    }

    fn unattended(&self, mut command: Command, screen: Screen) -> Result<Command> {
        let home = workspace::output(&format!("godot-home/{}", self.home))?;
        command.envs(settings_variables(std::env::consts::OS).iter().map(|name| (name, &home)));
        match screen {
            Screen::Headless => command.arg("--headless"),
            Screen::Rendered(method) => {
                if !display::is_present() && self.display.get().is_none() {
                    let _ = self.display.set(VirtualDisplay::start()?);
                }
                command.envs(self.display.get().map(|display| ("DISPLAY", &display.name)));
                command.args(["--audio-driver", "Dummy", "--rendering-method", method])
            }
        };
        Ok(command)
    }

    /// The editor, running a Node script through the sample project's `unattended` plugin.
    pub fn editor(&self, screen: Screen, script: &str) -> Result<Command> {
        let mut command = self.command(screen)?;
        // It would else open the mill, and draw it while it starts.
        command.args(["--editor", "--disable-render-loop", "res://tools/unattended/empty.tscn"]);
        command.env("SETPIECE_EDITOR_SCRIPT", script);
        Ok(command)
    }

    /// Godot running `script` in steps of 1/60 s, as fast as it can.
    pub fn script(&self, screen: Screen, script: &str) -> Result<Command> {
        let mut command = self.command(screen)?;
        command.args(["--fixed-fps", "60", "--script", script]);
        Ok(command)
    }
}

/// The environment variables that tell Godot where the editor's settings and `user://` are.
fn settings_variables(os: &str) -> &'static [&'static str] {
    match os {
        "windows" => &["APPDATA"],
        "macos" => &["HOME"],
        _ => &["XDG_CONFIG_HOME", "XDG_DATA_HOME"],
    }
}

/// Runs Godot, and fails if it hangs, exits badly or complains of anything.
pub fn run_cleanly(command: Command, timeout: Duration, mut on_line: impl FnMut(&str)) -> Result<()> {
    let mut complaints = 0;
    process::watch(command, timeout, |line| {
        on_line(line);
        complaints += usize::from(log::is_complaint(line));
        complaints == 0
    })?;
    ensure!(complaints == 0, "Godot printed {complaints} errors or warnings");
    Ok(())
}

/// Prints a line of Godot's output.
pub fn echo(line: &str) {
    println!("{line}");
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By `get_config_path` in each of Godot's `platform/*/os_*` files.
    #[test]
    fn an_unattended_godot_has_settings_of_its_own_on_each_system() {
        let project =
            Project { godot: "godot".into(), folder: "game".into(), home: "commands", display: OnceLock::new() };
        let command = project.command(Screen::Headless).unwrap();
        for (os, variable) in [("linux", "XDG_CONFIG_HOME"), ("macos", "HOME"), ("windows", "APPDATA")] {
            assert!(settings_variables(os).contains(&variable), "{os}");
            let value = command.get_envs().find_map(|(name, value)| value.filter(|_| name == variable));
            let is_moved = value.is_some_and(|folder| PathBuf::from(folder).starts_with(workspace::root()));
            assert_eq!(is_moved, os == std::env::consts::OS, "{variable}");
        }
    }
}
