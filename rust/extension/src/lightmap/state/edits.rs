//! Lets a blender tell which states were edited without asking each of them.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use glam::Vec3;

static EDIT_COUNT: AtomicU64 = AtomicU64::new(0);
static GAIN_COUNT: AtomicU64 = AtomicU64::new(0);

/// How often the settings of any state may have changed.
pub fn edit_count() -> u64 {
    EDIT_COUNT.load(Ordering::Acquire)
}

/// How often the gain of any state was set.
pub fn gain_count() -> u64 {
    GAIN_COUNT.load(Ordering::Acquire)
}

/// What a state shares with the blenders that list it.
pub struct EditMarks {
    edit_count: AtomicU32,
    /// The bits of tint times energy, in linear light. They may change each frame, and so are no part of its settings.
    gain: [AtomicU32; 3],
}

impl Default for EditMarks {
    fn default() -> Self {
        Self { edit_count: AtomicU32::new(0), gain: [1f32.to_bits(); 3].map(AtomicU32::new) }
    }
}

impl EditMarks {
    pub fn note_edit(&self) {
        self.edit_count.fetch_add(1, Ordering::Relaxed);
        EDIT_COUNT.fetch_add(1, Ordering::Release);
    }

    pub fn edit_count(&self) -> u32 {
        self.edit_count.load(Ordering::Relaxed)
    }

    pub fn set_gain(&self, gain: Vec3) {
        self.gain.iter().zip(gain.to_array()).for_each(|(bits, value)| bits.store(value.to_bits(), Ordering::Relaxed));
        GAIN_COUNT.fetch_add(1, Ordering::Release);
    }

    pub fn gain(&self) -> Vec3 {
        self.gain.each_ref().map(|bits| f32::from_bits(bits.load(Ordering::Relaxed))).into()
    }
}
