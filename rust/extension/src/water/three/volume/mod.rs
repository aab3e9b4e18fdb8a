mod queries;
mod water;

use std::rc::Rc;
use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Material, Path3D, PhysicsBody3D, ShaderMaterial};
use godot::prelude::*;
use setpiece_water::{Disturbance, WaterLayer};

use super::coast::CoastHandle;
use super::dry_zones::DryZones;
use super::mouth::Mouth;
use super::river::RiverCache;
use super::surface::SurfaceRenderer3D;
use crate::util::convert::ToGlam;
use crate::util::nodes::{self, Handle};
use crate::util::report::{self, SetUp};
use crate::util::setters::{apply, godot_api_with_setters};
use crate::util::units::to_vec3a;
use crate::water::checks;
use crate::water::height_source::HeightSourceState;
use crate::water::state::{Volume, VolumeState};
use crate::water::wave_set::WaveSet;
use crate::world::World;

/// A box of water, whose surface is centred on the node, or a river. It floats bodies that have a [Floater].
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct WaterVolume {
    /// Its width, depth and length, in metres.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    #[init(val = Vector3::new(20.0, 5.0, 20.0))]
    size: Vector3,

    /// 1000 is fresh water, 1025 the sea.
    #[export(range = (0.0, 14000.0, 0.1, or_greater, suffix = "kg/m³"))]
    #[var(set)]
    #[init(val = 1000.0)]
    density: f32,

    /// The water's velocity, in m/s and global axes.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m/s")]
    current: Vector3,

    /// With none, the surface is flat.
    #[export]
    #[var(set)]
    waves: Option<Gd<WaveSet>>,

    /// Whether it floats every [RigidBody3D], as if each had a [Floater].
    #[export_group(name = "Bodies")]
    #[export]
    #[var(set)]
    auto_float: bool,

    /// The physics layers of the bodies that it acts on.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_mask: i64,

    /// Multiplies the waves that bodies make. At 0 they make none, and leave no foam.
    #[export(range = (0.0, 3.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    wake_strength: f32,

    /// The physics layers of the static colliders that waves shoal on and wakes reflect from.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    ground_mask: i64,

    #[export_group(name = "Filling")]
    /// How much of the box has water in it, from its floor up. A river is always full.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    #[init(val = 1.0)]
    fill: f32,

    /// Whether the water of a [WaterfallRoot3D] raises [member fill], up to where its basin or its top lets it spill on.
    #[export]
    #[var(set)]
    fills: bool,

    /// Where it spills: from this node, along its -z. With none, it is at the lowest gap in the walls round its top.
    #[export]
    #[var(get, set)]
    spillway: PhantomVar<Option<Gd<Node3D>>>,

    #[export_group(name = "River")]
    /// Makes it a river: the path is the middle of the surface, and [member size] gives the width and the depth.
    #[export]
    #[var(get, set)]
    river_path: PhantomVar<Option<Gd<Path3D>>>,

    /// How fast the water runs along [member river_path].
    #[export(range = (-10.0, 10.0, 0.01, or_greater, or_less, suffix = "m/s"))]
    #[var(set)]
    #[init(val = 1.5)]
    flow_speed: f32,

    /// Whether a river that ends in the air goes on as a fall. It does not if a [WaterfallRoot3D] is there already.
    #[export]
    #[init(val = true)]
    ends_in_fall: bool,

    #[export_group(name = "Look")]
    /// Low has less detail, no spray off crests, no reflections but the sky's, and shorter wakes. Automatic is Low on
    /// phones, and else High.
    #[export(enum = (Automatic = 0, Low = 1, High = 2))]
    #[var(set)]
    quality: i64,

    /// Whether the surface is drawn.
    #[export]
    #[init(val = true)]
    show_surface: bool,

    /// Whether bodies throw up spray and leave foam.
    #[export]
    #[init(val = true)]
    show_splashes: bool,

    /// The tint of what is seen through [member clarity] metres of water.
    #[export(color_no_alpha)]
    #[init(val = Color::from_rgb(0.42, 0.86, 0.88))]
    shallow_color: Color,

    /// The colour of water that is too deep to see through.
    #[export(color_no_alpha)]
    #[init(val = Color::from_rgb(0.02, 0.26, 0.4))]
    deep_color: Color,

    /// About how far one can see in it.
    #[export(range = (0.01, 50.0, 0.01, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 5.0)]
    clarity: f32,

    /// Replaces the surface's own material.
    #[export]
    surface_material: Option<Gd<Material>>,

    /// Materials of other meshes that include `waves.gdshaderinc`. They are given this water's waves each frame.
    #[export]
    wave_materials: Array<Option<Gd<ShaderMaterial>>>,

    /// The waves' clock, in seconds. It runs with the physics, and is the same for volumes that share their
    /// [member waves]. Peers that set the same time share a sea.
    #[var(get, set, usage_flags = [NONE])]
    wave_time: PhantomVar<f64>,

    /// Gives the surface of an ocean of your own, once a tick: it takes a [PackedVector3Array] of global positions and
    /// returns a [PackedFloat32Array] of global heights. The built-in surface is then not drawn.
    #[var(set, usage_flags = [NONE])]
    #[init(val = Callable::invalid())]
    height_source: Callable,

    chosen_path: Option<Handle<Path3D>>,
    chosen_spillway: Option<Handle<Node3D>>,
    river_cache: RiverCache,
    mouth: Mouth,
    coast: CoastHandle,
    /// Whether other water went on where it ends, when that was last looked at.
    is_tile: bool,
    /// While it is in the tree, so that a zone which goes last still gives the water back.
    dry_zones: Option<Rc<DryZones>>,
    height_source_state: Arc<HeightSourceState>,
    state: VolumeState,
    surface: Option<SurfaceRenderer3D>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for WaterVolume {
    fn enter_tree(&mut self) {
        self.base_mut().set_notify_transform(true);
        self.base_mut().set_notify_local_transform(true);
        self.enter();
    }

    fn ready(&mut self) {
        report::log_set_up(&self.to_gd());
        if self.surface.is_none() {
            let (surface, root) = SurfaceRenderer3D::new(self.waker());
            self.surface = Some(surface);
            nodes::add_internal(&mut self.base_mut(), &root);
        }
    }

    fn exit_tree(&mut self) {
        self.exit_world();
        self.coast = CoastHandle::default();
        self.dry_zones = None;
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        match what {
            N::TRANSFORM_CHANGED | N::LOCAL_TRANSFORM_CHANGED => self.note_change(),
            N::PAUSED | N::UNPAUSED | N::DISABLED | N::ENABLED => self.follow_process_mode(),
            // Its viewport has been given another world.
            N::ENTER_WORLD if self.is_in_world() => self.enter(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.configuration_warnings()
    }
}

#[apply(godot_api_with_setters)]
impl WaterVolume {
    setters! {
        set_current(current: Vector3; current.length().is_finite()) => note_change;
        set_auto_float(auto_float: bool) => note_filter;
        set_collision_mask(collision_mask: i64) => note_filter;
        set_fill(fill: f32, 0.0..=1.0) => note_change;
        set_fills(fills: bool) => note_change;
        set_flow_speed(flow_speed: f32, -1e3..=1e3) => note_change;
        set_wake_strength(wake_strength: f32, 0.0..=3.0) => note_change;
        set_ground_mask(ground_mask: i64) => note_change;
        set_quality(quality: i64, 0..=2) => note_change;
        set_clarity(clarity: f32, 0.001..=1e4);
    }

    /// The value of [member quality] that is Low on phones, and else High.
    #[constant]
    const QUALITY_AUTOMATIC: i64 = 0;
    /// The value of [member quality] for phones.
    #[constant]
    const QUALITY_LOW: i64 = 1;
    /// The value of [member quality] that has all detail.
    #[constant]
    const QUALITY_HIGH: i64 = 2;

    /// A body has broken the surface at a global position, at [param speed] m/s.
    #[signal]
    fn splashed(body: Gd<PhysicsBody3D>, position: Vector3, speed: f32);

    /// Starts rings: pushes the surface down at [param speed] m/s, within [param radius] of a global position.
    #[func]
    fn ripple(&self, position: Vector3, radius: f32, speed: f32) {
        const MAX_SPEED: f32 = 10.0;
        if report::require_finite(
            &self.base(),
            "position, radius or speed",
            (position.length() + radius + speed).is_finite(),
        ) {
            if speed.abs() > MAX_SPEED {
                let message = format_args!(
                    "`ripple` was given a speed of {speed} m/s, and used {MAX_SPEED}. Give a wider `radius` instead."
                );
                report::warning_once(&self.base(), "ripple speed", message);
            }
            let disturbance =
                Disturbance { position: to_vec3a(position), radius, speed: speed.clamp(-MAX_SPEED, MAX_SPEED) };
            self.state.edit_wakes(|wakes| wakes.disturb(&disturbance));
        }
    }

    fn enter(&mut self) {
        self.coast = CoastHandle::default();
        self.dry_zones = World::of(&self.to_gd()).map(|world| DryZones::of(&world));
        self.enter_world();
    }

    #[func]
    fn set_size(&mut self, size: Vector3) {
        if checks::accepts_size(&self.base(), size.to_glam().as_ref(), size, self.size) {
            self.size = size;
            self.base_mut().update_configuration_warnings();
        }
        self.note_change();
    }

    #[func]
    fn set_density(&mut self, density: f32) {
        report::set_in_range(&self.to_gd(), "density", &mut self.density, density, 0.0..=1e6);
        self.base_mut().update_configuration_warnings();
        self.note_change();
    }

    #[func]
    fn set_waves(&mut self, waves: Option<Gd<WaveSet>>) {
        self.state.clock.share(waves.as_ref().map(Gd::bind).as_ref().map(|set| &set.time));
        self.waves = waves;
        self.note_change();
    }

    #[func]
    fn get_wave_time(&self) -> f64 {
        self.state.clock.get()
    }

    #[func]
    fn set_wave_time(&mut self, seconds: f64) {
        if report::require_finite(&self.base(), "wave_time", seconds.is_finite()) {
            self.state.clock.set(seconds);
            self.note_change();
        }
    }

    #[func]
    fn get_river_path(&self) -> Option<Gd<Path3D>> {
        self.chosen_path?.get()
    }

    #[func]
    fn set_river_path(&mut self, path: Option<Gd<Path3D>>) {
        self.chosen_path = path.as_ref().map(Handle::new);
        self.base_mut().update_configuration_warnings();
        self.note_change();
    }

    #[func]
    fn get_spillway(&self) -> Option<Gd<Node3D>> {
        self.chosen_spillway?.get()
    }

    #[func]
    fn set_spillway(&mut self, spillway: Option<Gd<Node3D>>) {
        self.chosen_spillway = spillway.as_ref().map(Handle::new);
        self.note_change();
    }

    #[func]
    fn set_height_source(&mut self, source: Callable) {
        self.height_source = source;
        self.height_source_state.allow_warning();
        self.note_change();
    }
}
