//! From the node's properties to its water, and to what is drawn.

use glam::{DVec2, Vec3A};
use godot::prelude::*;
use setpiece_buoyancy::Splash;
use setpiece_water::Tank;

use super::WaterVolume2D;
use crate::util::convert::ToGlam;
use crate::util::nodes::{self, Handle};
use crate::util::report::SetUp;
use crate::util::units::{PIXELS, tank_2d, to_pixels, to_solver};
use crate::water::checks::{self, Ignored};
use crate::water::clock;
use crate::water::state::{Volume, VolumeState};
use crate::water::two::surface::SurfaceView2D;
use crate::water::wave_set::WaveSet;
use crate::world::surfaces::holds;
use setpiece_water::{Spillway, VolumeSettings};

impl WaterVolume2D {
    /// Its rectangle, scaled by the node.
    fn tank(&self) -> Tank {
        let transform = nodes::transform_2d(&self.base());
        tank_2d(transform.origin, self.size * transform.scale().abs())
    }
}

impl Volume for WaterVolume2D {
    fn state(&self) -> &VolumeState {
        &self.state
    }

    fn state_mut(&mut self) -> &mut VolumeState {
        &mut self.state
    }

    fn wave_set(&self) -> Option<&Gd<WaveSet>> {
        self.waves.as_ref()
    }

    fn filter(&self) -> (u32, bool) {
        (self.collision_mask as u32, self.auto_float)
    }

    fn fill_mut(&mut self) -> &mut f32 {
        &mut self.fill
    }

    fn follows_other_nodes(&self) -> bool {
        self.chosen_spillway.is_some()
    }

    fn settings(&self) -> VolumeSettings {
        let spillway = self.get_spillway().map(|node| nodes::transform_2d(&node)).filter(Transform2D::is_finite);
        let waves = self.waves.as_ref().map(Gd::bind).and_then(|set| {
            let origin = DVec2::X * f64::from(set.origin.x) / f64::from(PIXELS);
            set.waves_at(self.state.clock.get(), self.pixels_per_meter / PIXELS, origin)
        });
        VolumeSettings {
            tank: self.tank(),
            river: None,
            fill: self.fill,
            fills: self.fills,
            spillway: spillway.map(|transform| Spillway {
                point: to_solver(transform.origin),
                direction: Vec3A::X * transform.a.x.signum(),
            }),
            density: self.solver_density(),
            current: to_solver(self.current),
            waves,
            has_external_heights: false,
            ripple_strength: Some(self.ripple_strength),
            wakes: None,
        }
    }

    fn ignored(&self) -> impl Iterator<Item = Ignored> {
        let is_tilted = nodes::transform_2d(&self.base()).b.to_glam().normalize_or(glam::Vec2::Y).y < 0.9999;
        std::iter::once((is_tilted, "It is turned, but bodies will float as if it were level. Set its rotation to 0."))
    }

    fn splash(mut this: Gd<Self>, body: Handle<Node>, splash: &Splash) {
        let node = this.bind();
        let mut position = to_pixels(splash.position);
        position.y = node.get_surface_height(position);
        node.disturb(&splash.disturbance(node.ripple_strength));
        if !splash.is_wake
            && let Some(body) = body.get()
        {
            if let (Some(surface), true) = (&node.surface, node.show_splashes) {
                surface.splash(position, splash, node.shallow_color);
            }
            drop(node);
            this.emit_signal("splashed", vslice![body, position, splash.velocity.length() * PIXELS]);
        }
    }

    fn draw(&mut self) -> bool {
        let node = self.to_gd().upcast::<Node>();
        let (settings, seconds) = (self.settings(), clock::shown(&self.state.clock, &node));
        let (waves, width) = (settings.waves_at(seconds), settings.tank.size.x);
        let holds =
            holds::visible_holds(&node, (self.state.buoyancy.as_deref(), self.state.water.id()), |_, buoyant| {
                buoyant.state.pose
            });
        let Some(surface) = &mut self.surface else { return true };
        self.state.apply(settings, |water| {
            let view = SurfaceView2D {
                size: if self.show_surface { self.size * Vector2::new(1.0, self.fill) } else { Vector2::ZERO },
                sinking: (1.0 - self.fill) * self.size.y,
                width,
                waves,
                ripples: water.layer(),
                colors: [self.shallow_color, self.deep_color],
                material: self.surface_material.as_ref(),
                current: self.current.x,
                seconds,
            };
            surface.draw(&view, holds)
        })
    }
}

impl SetUp for WaterVolume2D {
    fn faults(&self) -> Vec<String> {
        let is_flat = self.tank().size.min_element() == 0.0;
        self.update_water(|_| {});
        checks::water_faults(is_flat, self.density, self.collision_mask as u32, &[], self.all_ignored())
    }
}
