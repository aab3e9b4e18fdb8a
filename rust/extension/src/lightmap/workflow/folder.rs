//! Makes a folder that the editor imports from at once, and not only after its next frames.

use std::time::{Duration, Instant};

use godot::classes::notify::NodeNotification;
use godot::classes::{DirAccess, EditorFileSystem, EditorInterface};
use godot::global::Error;
use godot::prelude::*;

/// A scan that makes no progress for so long is given up on.
const MAX_SCAN_STALL: Duration = Duration::from_secs(60);

/// Makes the folder, and returns whether the editor can import from it. It cannot until it has scanned it.
///
/// It scans only for changes. A full scan frees the tree of files, which another thread reads while it documents the scripts
/// of a project that has just been opened.
pub fn prepare_folder(folder: &GString) -> Result<bool, String> {
    let Some(mut files) = EditorInterface::singleton().get_resource_filesystem() else { return Ok(false) };
    finish_scan(&mut files)?;
    if DirAccess::make_dir_recursive_absolute(folder) != Error::OK {
        return Ok(false);
    }
    for is_retry in [false, true] {
        if files.get_filesystem_path(folder).is_none() {
            if is_retry {
                touch_parents(folder);
            }
            files.scan_sources();
            finish_scan(&mut files)?;
        }
    }
    Ok(files.get_filesystem_path(folder).is_some())
}

/// The editor looks into a folder only if its time, in whole seconds, has changed.
fn touch_parents(folder: &GString) {
    std::thread::sleep(Duration::from_millis(1100));
    let parent = |path: &GString| Some(path.get_base_dir()).filter(|parent| parent != path);
    for parent in std::iter::successors(parent(folder), parent) {
        let mark = parent.path_join(".setpiece_scan");
        if DirAccess::make_dir_absolute(&mark) == Error::OK {
            DirAccess::remove_absolute(&mark);
        }
    }
}

/// Fails if it is called from within the scan's own work, such as a frame of its progress dialog: that scan never ends.
fn finish_scan(files: &mut Gd<EditorFileSystem>) -> Result<(), String> {
    let (mut progress, mut since) = (files.get_scanning_progress(), Instant::now());
    loop {
        // It takes in the result of its scanning thread in its next frame.
        files.notify(NodeNotification::PROCESS);
        if !files.is_scanning() {
            return Ok(());
        }
        if files.get_scanning_progress() != progress {
            (progress, since) = (files.get_scanning_progress(), Instant::now());
        }
        if !files.is_processing() || since.elapsed() > MAX_SCAN_STALL {
            return Err("The editor is scanning or importing files. Bake again when it has finished.".into());
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
