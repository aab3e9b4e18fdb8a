//! The fall in which a path river goes on where it ends in the air. It is a waterfall's root, as an internal child.

use glam::Vec3A;
use godot::classes::node::InternalMode;
use godot::classes::{CharacterBody3D, ClassDb, PhysicsRayQueryParameters3D, RigidBody3D};
use godot::prelude::*;
use setpiece_water::River;

use super::surface::WaterLook;
use crate::util::nodes::Handle;
use crate::util::units::{to_vec3a, to_vector3};
use crate::world::waters::Waters;

/// The river's end is looked at once in so many steps, at so many places across it.
const STEPS_BETWEEN_LOOKS: u8 = 12;
const LANES: u8 = 12;
/// In metres. It ends in the air if the ground is [`MIN_DROP`] below its bed within so many steps of this length.
const AHEAD: f32 = 1.0;
const STEPS_AHEAD: u8 = 4;
const MIN_DROP: f32 = 0.5;
/// In metres. Its bed is sounded this far before the end, which may be past the brink.
const BED_DISTANCES: [f32; 3] = [0.05, 1.0, 2.5];
/// In metres. Ground that is this high over the surface is a bank.
const BANK_HEIGHT: f32 = 1.0;
const REACH: f32 = 120.0;

/// Where the water leaves a river.
#[derive(Clone, Copy, PartialEq)]
struct Lip {
    transform: Transform3D,
    width: f32,
    flow: f32,
    velocity: Vector3,
    look: WaterLook,
}

#[derive(Default)]
pub struct Mouth {
    steps_to_wait: u8,
    has_looked: bool,
    lip: Option<Lip>,
    root: Option<Handle<Node3D>>,
}

impl Mouth {
    /// The middle of the river's end, if that is in the air.
    pub fn brink(&self) -> Option<Vector3> {
        self.lip.map(|lip| lip.transform.origin)
    }

    /// For each step of a volume. `river` is `None` if it is to have no fall.
    pub fn follow(&mut self, volume: &Gd<Node3D>, river: Option<(&River, WaterLook)>, waters: &Waters) {
        self.steps_to_wait = self.steps_to_wait.saturating_sub(1);
        if river.is_some() && self.steps_to_wait > 0 {
            return;
        }
        self.steps_to_wait = STEPS_BETWEEN_LOOKS;
        let lip = river.and_then(|(river, look)| find_lip(volume, river, look, waters));
        let is_first = !std::mem::replace(&mut self.has_looked, true);
        if std::mem::replace(&mut self.lip, lip) == lip {
            return;
        }
        match (lip.filter(|lip| !has_root_at(volume, lip)), self.root.and_then(Handle::get)) {
            (Some(lip), Some(mut root)) => set_up(&mut root, &lip),
            (Some(lip), None) => {
                let mut root: Gd<Node3D> = ClassDb::singleton().instantiate("WaterfallRoot3D").to();
                root.set_name("Fall");
                root.set_as_top_level(true);
                root.set("prewarm", &is_first.to_variant());
                set_up(&mut root, &lip);
                self.root = Some(Handle::new(&root));
                volume.clone().add_child_ex(&root).internal(InternalMode::BACK).done();
            }
            (None, Some(mut root)) => {
                root.queue_free();
                self.root = None;
            }
            (None, None) => {}
        }
    }
}

fn find_lip(volume: &Gd<Node3D>, river: &River, look: WaterLook, waters: &Waters) -> Option<Lip> {
    let (end, tangent) = river.mouth()?;
    let (ahead, [width, depth]) = (tangent.with_y(0.0).try_normalize()?, river.course.cross_section().to_array());
    let (side, mut space) = (ahead.cross(Vec3A::Y), volume.get_world_3d()?.get_direct_space_state()?);
    // How far under the surface the level's ground is, up to `limit`.
    let mut sound = |point: Vec3A, limit: f32| {
        let [from, to] = [BANK_HEIGHT, -limit].map(|rise| to_vector3(point + Vec3A::Y * rise));
        let mut query = PhysicsRayQueryParameters3D::create(from, to)?;
        query.set_collision_mask(1);
        loop {
            let hit = space.intersect_ray(&query);
            let collider = hit.get("collider")?;
            if collider.try_to::<Gd<RigidBody3D>>().is_err() && collider.try_to::<Gd<CharacterBody3D>>().is_err() {
                return Some(point.y - hit.get("position")?.try_to::<Vector3>().ok()?.y);
            }
            let mut excluded = query.get_exclude();
            excluded.push(hit.get("rid")?.try_to::<Rid>().ok()?);
            query.set_exclude(&excluded);
        }
    };
    let spacing = width / f32::from(LANES);
    let offsets = (0..LANES).map(|lane| (f32::from(lane) + 0.5) * spacing - width / 2.0);
    let depths = offsets.map(|offset| {
        let back = BED_DISTANCES.into_iter().filter_map(|back| sound(end + side * offset - tangent * back, depth));
        (offset, back.fold(depth, f32::min))
    });
    let wet: Vec<(f32, f32)> = depths.filter(|(_, depth)| *depth > 0.0).collect();
    let (first, last) = (wet.first()?.0, wet.last()?.0);
    let (middle, deepest) = (end + side * first.midpoint(last), wet.iter().map(|lane| lane.1).fold(0.0, f32::max));
    let list = waters.lock();
    let joins_water = |beyond: Vec3A| {
        let mut near = list.near(beyond, depth).into_iter().filter_map(|slot| list.at(slot));
        near.any(|(water, entry)| !entry.is_pool && water.contains_point(beyond - Vec3A::Y * MIN_DROP))
    };
    // A bed that goes on under its surface may still lead to a brink, but other water and a bank end it.
    let mut way = (1..=STEPS_AHEAD).map(|step| middle + ahead * AHEAD * f32::from(step));
    let falls = way.find_map(|beyond| match sound(beyond, deepest + MIN_DROP) {
        _ if joins_water(beyond) => Some(false),
        Some(under) => (under <= 0.0).then_some(false),
        None => Some(true),
    });
    falls?.then(|| Lip {
        transform: Transform3D::new(Basis::looking_at(to_vector3(ahead)), to_vector3(middle + ahead * 0.01)),
        width: last - first + spacing,
        flow: (wet.iter().map(|lane| lane.1).sum::<f32>() * spacing * river.speed.abs()).min(1e4),
        velocity: Vector3::new(0.0, tangent.y, -tangent.dot(ahead)) * river.speed.abs().min(50.0),
        look,
    })
}

/// Whether the scene has a root of its own there.
fn has_root_at(volume: &Gd<Node3D>, lip: &Lip) -> bool {
    let Some(top) = volume.get_tree().get_root() else { return false };
    let roots = top.find_children_ex("*").type_("WaterfallRoot3D").owned(false).done();
    roots.iter_shared().filter_map(|root| root.try_cast::<Node3D>().ok()).any(|root| {
        let is_near =
            to_vec3a(root.get_global_position()).distance(to_vec3a(lip.transform.origin)) < AHEAD + lip.width / 2.0;
        is_near
            && root.get_world_3d() == volume.get_world_3d()
            && !(root.is_set_as_top_level() && root.get_name() == "Fall")
    })
}

fn set_up(root: &mut Gd<Node3D>, lip: &Lip) {
    let mut style: Gd<Resource> = ClassDb::singleton().instantiate("WaterfallStyle").to();
    let WaterLook { shallow, deep, clarity } = lip.look;
    let alpha = 0.55 + 0.45 / (1.0 + clarity);
    style.set(
        "preset",
        &ClassDb::singleton().class_get_integer_constant("WaterfallStyle", "PRESET_NATURAL").to_variant(),
    );
    style.set("color", &shallow.lerp(deep, 0.35).with_alpha(alpha).to_variant());
    style.set("deep_color", &deep.with_alpha(alpha.sqrt()).to_variant());
    root.set_transform(lip.transform);
    let settings = [
        ("flow", lip.flow.to_variant()),
        ("width", lip.width.clamp(0.001, 1e3).to_variant()),
        ("strands", ((lip.width * 4.0) as i32).clamp(12, 64).to_variant()),
        ("initial_velocity", lip.velocity.to_variant()),
        ("reach", REACH.to_variant()),
        ("catch_all", true.to_variant()),
        ("style", style.to_variant()),
    ];
    settings.iter().for_each(|(name, value)| root.set(*name, value));
}
