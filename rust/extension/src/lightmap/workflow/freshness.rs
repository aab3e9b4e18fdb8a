//! Tells whether a state's bake still fits the scene.

use godot::prelude::*;

use super::Level;
use super::fingerprint::{ASPECTS, FINGERPRINT, FORMAT, GRID_MAPS, Reader};
use super::grid_maps::lacks_older_meshes;
use crate::lightmap::state::StateSettings;

#[derive(PartialEq)]
pub enum Freshness {
    Unbaked,
    /// Baked by hand, so nothing is known.
    Unknown,
    Fresh,
    /// What has changed.
    Stale(String),
}

/// For each state.
pub fn freshness(level: &Level) -> Vec<Freshness> {
    let mut reader = Reader::new(level);
    let judge = |state: &StateSettings| {
        let Some(data) = state.light_data.as_ref().filter(|data| data.get_user_count() > 0) else {
            return Freshness::Unbaked;
        };
        let stored =
            data.has_meta(FINGERPRINT).then(|| data.get_meta(FINGERPRINT).try_to::<VarDictionary>().ok()).flatten();
        let Some(stored) = stored.filter(|stored| stored.get("format") == Some(FORMAT.to_variant())) else {
            return if state.was_baked_by_hand() || data.has_meta(FINGERPRINT) {
                Freshness::Unknown
            } else {
                Freshness::Stale("captured values".into())
            };
        };
        let Ok(pose) = level.pose(state) else { return Freshness::Stale("animation".into()) };
        let present = reader.fingerprint(&pose);
        let has_changed = |aspect: &&str| match stored.get(*aspect) {
            None if *aspect == GRID_MAPS => reader.visible_grid_maps(&pose).iter().any(lacks_older_meshes),
            hash => hash != present.get(*aspect),
        };
        let changed: Vec<&str> = ASPECTS.into_iter().filter(has_changed).collect();
        if changed.is_empty() { Freshness::Fresh } else { Freshness::Stale(changed.join(", ")) }
    };
    level.states.iter().map(judge).collect()
}

impl Freshness {
    pub fn needs_bake(&self) -> bool {
        matches!(self, Self::Unbaked | Self::Stale(_))
    }
}
