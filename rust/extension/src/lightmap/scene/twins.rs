//! Draws a surface or a sky with a private copy of its material, which the user's scene never sees.

use godot::classes::{Engine, Material, MeshInstance3D, RenderingServer, Sky};
use godot::prelude::*;

use super::overrides::Overrides;
use super::setting::{Holder, Place};

pub struct Twin {
    holder: Holder,
    source: Gd<Material>,
    copy: Gd<Material>,
}

fn sky_of(holder: Holder) -> Holder {
    Holder { place: Place::Sky, ..holder }
}

/// The twin that `holder` needs now, which is `old` if that still fits.
pub fn refresh(old: Option<Twin>, holder: Holder, overrides: &Overrides) -> Option<Twin> {
    let other_sky =
        overrides.shown(&sky_of(holder).setting("sky_material")).filter(|_| holder.place == Place::SkyMaterial);
    let values: Vec<_> = overrides.shown_on(holder).collect();
    let source: Gd<Material> = match other_sky {
        Some(material) => material.try_to().ok()?,
        None => holder.object().filter(|_| !values.is_empty())?.try_cast().ok()?,
    };
    let old = old.filter(|old| old.source == source);
    let is_new = old.is_none();
    let mut twin = old.unwrap_or_else(|| Twin { holder, copy: source.duplicate_resource(), source });
    values.into_iter().for_each(|(property, value)| twin.copy.set_indexed(&property, value));
    if is_new {
        twin.draw_with(Some(&twin.copy));
    }
    Some(twin)
}

impl Twin {
    /// With `None`, the user's own material.
    fn draw_with(&self, material: Option<&Gd<Material>>) -> Option<()> {
        let mut server = RenderingServer::singleton();
        let chosen =
            |own: Option<Gd<Material>>| material.or(own.as_ref()).map_or(Rid::Invalid, |material| material.get_rid());
        if let Place::Surface(surface) = self.holder.place {
            let node = self.holder.node.get()?.try_cast::<MeshInstance3D>().ok()?;
            if let Some(own) = node.get_material_override() {
                server.instance_geometry_set_material_override(node.get_instance(), chosen(Some(own)));
            } else if surface < node.get_surface_override_material_count() {
                let material = chosen(node.get_surface_override_material(surface));
                server.instance_set_surface_override_material(node.get_instance(), surface, material);
            }
        } else {
            let sky = sky_of(self.holder).object()?.try_cast::<Sky>().ok()?;
            server.sky_set_material(sky.get_rid(), chosen(sky.get_material()));
            keep_until_drawn(&sky);
        }
        Some(())
    }
}

/// Godot lists a changed sky for its next frame, and goes on to use it even if its level was freed meanwhile.
fn keep_until_drawn(sky: &Gd<Sky>) {
    const SECONDS: f64 = 1.0;
    if let Some(Ok(mut tree)) = Engine::singleton().get_main_loop().map(Gd::try_cast::<SceneTree>)
        && let Some(mut timer) = tree.create_timer_ex(SECONDS).ignore_time_scale(true).done()
    {
        timer.set_meta("sky", &sky.to_variant());
    }
}

impl Drop for Twin {
    fn drop(&mut self) {
        self.draw_with(None);
    }
}
