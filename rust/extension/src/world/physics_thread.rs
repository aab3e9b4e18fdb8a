//! Physics that runs on a thread of its own.

use std::cell::Cell;
use std::time::Duration;

use godot::classes::{Engine, ProjectSettings};
use godot::obj::Singleton;

use crate::util::nodes;

/// The system rounds this up, to about 0.06 ms on Linux.
const HANDOVER: Duration = Duration::from_micros(10);

/// `dimension` is `2d` or `3d`. The editor's physics never has a thread.
pub fn is_used(dimension: &str) -> bool {
    let setting = format!("physics/{dimension}/run_on_separate_thread");
    ProjectSettings::singleton().get_setting_with_override(&setting).booleanize() && !nodes::in_editor()
}

/// For the start of a tick, before the first call to a physics server.
///
/// Godot deadlocks if that call comes just as the physics thread leaves its command queue (godotengine/godot#120941).
/// Nothing tells when it has left. Spinning or yielding still hangs on a busy machine, and a sleep does not.
pub fn wait_for_handover() {
    thread_local! {
        static IS_USED: bool = is_used("2d") || is_used("3d");
        static LAST_TICK: Cell<Option<u64>> = const { Cell::new(None) };
    }
    if !IS_USED.with(|is_used| *is_used) {
        return;
    }
    let tick = Some(Engine::singleton().get_physics_frames());
    if LAST_TICK.replace(tick) != tick {
        std::thread::sleep(HANDOVER);
    }
}
