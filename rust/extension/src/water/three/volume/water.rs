//! From the node's properties to its water, and to what is drawn.

use std::sync::LazyLock;

use glam::{Vec2, Vec3A, Vec3Swizzles};
use godot::classes::Os;
use godot::prelude::*;
use setpiece_buoyancy::Splash;
use setpiece_water::{River, Tank};

use super::WaterVolume;
use crate::util::convert::ToGlam;
use crate::util::nodes::{self, Handle};
use crate::util::report::SetUp;
use crate::util::units::{to_vec3a, to_vector3};
use crate::water::checks::{self, Ignored};
use crate::water::state::{Volume, VolumeState};
use crate::water::three::coast::{CoastHandle, Site, Survey};
use crate::water::three::surface::{SurfaceView3D, WaterLook};
use crate::water::wave_set::WaveSet;
use crate::water::{clock, wave_set};
use crate::world::World;
use crate::world::surfaces::holds;
use crate::world::waters::Waters;
use setpiece_water::{Spillway, VolumeSettings, WakeSettings, Wakes, WaterBody, WaterShape};

impl WaterVolume {
    /// Its density, in kg/m³.
    pub fn solver_density(&self) -> f32 {
        self.density
    }

    fn look(&self) -> WaterLook {
        WaterLook { shallow: self.shallow_color, deep: self.deep_color, clarity: self.clarity }
    }

    fn is_low_quality(&self) -> bool {
        static IS_PHONE: LazyLock<bool> = LazyLock::new(|| {
            ["mobile", "web_android", "web_ios"].into_iter().any(|tag| Os::singleton().has_feature(tag))
        });
        self.quality == Self::QUALITY_LOW || (self.quality == Self::QUALITY_AUTOMATIC && *IS_PHONE)
    }

    /// Whether another volume at its level touches it.
    fn touches_other_water(&self) -> bool {
        let Some(list) = self.state.water.waters().map(Waters::lock) else { return false };
        let Some((own, _)) = list.get(self.state.water.id()) else { return false };
        let aabb = own.shape().aabb();
        let near = list.near(aabb.center().as_vec3a(), aabb.half_extents().max_element() as f32 + 0.1);
        near.into_iter().filter_map(|slot| list.at(slot)).any(|(other, entry)| {
            let beside = other.shape().aabb();
            let gap = (beside.mins - aabb.maxs).max(aabb.mins - beside.maxs).xz().max_element();
            other.id != own.id && !entry.is_pool && gap < 0.1 && (beside.maxs.y - aabb.maxs.y).abs() < 0.1
        })
    }

    /// Its box, scaled by the node.
    fn tank(&self) -> Tank {
        let transform = nodes::transform_3d(&self.base()).to_glam();
        let axes = transform.matrix3;
        let scale = Vec3A::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let heading = axes.x_axis.xz().normalize_or(Vec2::X);
        Tank { center: transform.translation, heading, size: to_vec3a(self.size) * scale }
    }
}

impl Volume for WaterVolume {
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
        self.chosen_path.is_some() || self.chosen_spillway.is_some()
    }

    fn settings(&self) -> VolumeSettings {
        let tank = self.tank();
        let course = self
            .chosen_path
            .and_then(Handle::get)
            .and_then(|path| self.river_cache.river(&path, tank.size.x, tank.size.y));
        let spillway = self
            .chosen_spillway
            .and_then(Handle::get)
            .map(|node| nodes::transform_3d(&node))
            .filter(Transform3D::is_finite);
        let (set, Survey { shoreline, map }) = (self.waves.as_ref().map(Gd::bind), self.coast.survey.clone());
        let waves = set.and_then(|set| set.waves_at(self.state.clock.get(), 1.0, set.origin.to_glam().as_dvec2()));
        let max_tiles = if self.is_low_quality() { Wakes::USUAL_TILES / 2 } else { Wakes::USUAL_TILES };
        let wakes = WakeSettings {
            strength: self.wake_strength,
            max_tiles,
            gravity: wave_set::gravity(),
            shoreline,
            has_walls: !self.is_tile,
        };
        VolumeSettings {
            tank: if self.chosen_path.is_some() { Tank { size: Vec3A::ZERO, ..tank } } else { tank },
            river: course.map(|course| River { course, speed: self.flow_speed }),
            fill: self.fill,
            fills: self.fills,
            spillway: spillway.map(|transform| Spillway {
                point: to_vec3a(transform.origin),
                direction: to_vec3a(-transform.basis.col_c()).with_y(0.0).normalize_or(Vec3A::NEG_Z),
            }),
            density: self.density,
            current: to_vec3a(self.current),
            waves: match map {
                Some(map) => waves.map(|waves| waves.over(map, tank.center.y - (1.0 - self.fill) * tank.size.y)),
                None => waves,
            },
            has_external_heights: self.height_source.is_valid(),
            ripple_strength: None,
            wakes: (!self.height_source.is_valid()).then_some(wakes),
        }
    }

    fn follow_ground(&mut self) {
        let (tank, has_wakes) = (self.tank(), self.state.water.read(WaterBody::has_wakes));
        if has_wakes {
            self.is_tile = self.touches_other_water();
        }
        let has_ground = self.ground_mask as u32 != 0 && self.chosen_path.is_none() && !self.height_source.is_valid();
        let Some(world) = self.state.water.waters().map(|it| &it.world).filter(|_| has_ground && !tank.is_empty())
        else {
            self.coast = CoastHandle::default();
            return;
        };
        if self.waves.is_some() || has_wakes {
            let site = Site {
                bounds: [tank.aabb().mins, tank.aabb().maxs].map(|corner| corner.xz().as_vec2()),
                level: tank.center.y - (1.0 - self.fill) * tank.size.y,
                tolerance: (0.1 * tank.size.y).min(0.5),
                mask: self.ground_mask as u32,
                waves: self.waves.as_ref().map(Gd::instance_id),
            };
            self.coast.place(world, self.state.water.id(), site);
            self.coast.update();
        }
    }

    fn ignored(&self) -> impl Iterator<Item = Ignored> {
        let (up, is_river) = (nodes::transform_3d(&self.base()).basis.col_b(), self.chosen_path.is_some());
        let is_tilted = to_vec3a(up).normalize_or(Vec3A::Y).y < 0.9999 && !is_river;
        [
            (is_tilted, "It is tilted, but bodies will float as if it were level. Turn it about y only."),
            (is_river && self.fills, "`fills` is on, but a river does not fill. Turn it off, or clear `river_path`."),
            (is_river && self.fill < 1.0, "`fill` is under 1, but a river is always full. Lower its path instead."),
        ]
        .into_iter()
    }

    fn heights(this: &Gd<Self>, points: &[Vec3A]) -> Vec<f32> {
        let mut heights = vec![0.0; points.len()];
        Self::fill_heights(this, points, &mut heights);
        heights
    }

    fn follow_mouth(mut this: Gd<Self>, settings: &VolumeSettings) {
        let (look, has_fall) = (this.bind().look(), this.bind().ends_in_fall);
        let Some(waters) = World::of(&this).map(|world| Waters::of(&world)) else { return };
        // Adding the fall runs the handlers of the tree's signals.
        let mut mouth = std::mem::take(&mut this.bind_mut().mouth);
        mouth.follow(
            &this.clone().upcast(),
            settings.river.as_ref().filter(|_| has_fall).map(|it| (it, look)),
            &waters,
        );
        if this.is_instance_valid() {
            this.bind_mut().mouth = mouth;
        }
    }

    fn splash(mut this: Gd<Self>, body: Handle<Node>, splash: &Splash) {
        let height = Self::get_surface_height(this.clone(), to_vector3(splash.position));
        if !this.is_instance_valid() {
            return;
        }
        let splash = Splash { position: splash.position.with_y(height), ..*splash };
        if let Self { surface: Some(surface), state, show_splashes: true, .. } = &mut *this.bind_mut() {
            surface.splash(&splash, state.water.read(|water| water.current_at(splash.position)), state.clock.get());
        }
        if !splash.is_wake {
            this.bind().state.edit_wakes(|wakes| splash.ring(body.key(), wakes));
        }
        if !splash.is_wake
            && let Some(body) = body.get()
        {
            this.emit_signal("splashed", vslice![body, to_vector3(splash.position), splash.velocity.length()]);
        }
    }

    fn draw(&mut self) -> bool {
        let mut node = self.to_gd().upcast::<Node3D>();
        let (settings, seconds) = (self.settings(), clock::shown(&self.state.clock, &node));
        let waves = settings.waves_at(seconds);
        let sinking = Vector3::DOWN * if self.chosen_path.is_some() { 0.0 } else { (1.0 - self.fill) * self.size.y };
        let transform = node.get_global_transform_interpolated().translated_local(sinking);
        let followers: Vec<Rid> = self.wave_materials.iter_shared().flatten().map(|it| it.get_rid()).collect();
        let (look, is_low_quality) = (self.look(), self.is_low_quality());
        self.is_tile = self.touches_other_water();
        let mut dry_spaces = self.dry_zones.as_ref().map_or(Vec::new(), |zones| zones.drawn());
        let Some(surface) = &mut self.surface else { return true };
        let shows_surface = self.show_surface && !settings.has_external_heights;
        let holds = match shows_surface {
            true => {
                holds::visible_holds(&node, (self.state.buoyancy.as_deref(), self.state.water.id()), holds::drawn_pose)
            }
            false => Vec::new(),
        };
        self.state.apply(settings, |water| {
            dry_spaces.retain(|space| {
                let (aabb, center) = (water.aabb(), space.center.as_dvec3());
                center.distance(center.max(aabb.mins).min(aabb.maxs)) < f64::from(space.radius) + 2.0
            });
            let view = SurfaceView3D {
                water,
                waves: waves.as_ref(),
                current: to_vec3a(self.current),
                transform,
                sinking,
                seconds,
                look,
                material: self.surface_material.as_ref(),
                followers: &followers,
                is_tile: self.is_tile,
                is_low_quality,
                shows_surface,
                shows_splashes: self.show_splashes,
                brink: self.mouth.brink(),
            };
            surface.draw(&view, holds, dry_spaces)
        })
    }
}

impl SetUp for WaterVolume {
    fn faults(&self) -> Vec<String> {
        let (size, is_river) = (self.tank().size, self.chosen_path.is_some());
        let is_flat = size.x * size.y == 0.0 || (size.z == 0.0 && !is_river);
        let is_lost = self.update_water(|water| is_river && water.shape().downcast_ref::<River>().is_none());
        let own =
            [(is_lost, "`river_path` leads nowhere, so there is no water. Give its curve two points that lie apart.")];
        checks::water_faults(is_flat, self.density, self.collision_mask as u32, &own, self.all_ignored())
    }
}
