//! The rigid bodies and joints that carry a loose limb.

use glam::{Affine3A, Vec3};
use godot::classes::cone_twist_joint_3d::Param;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::rigid_body_3d::{CenterOfMassMode, FreezeMode};
use godot::classes::{CollisionShape3D, ConeTwistJoint3D, ConvexPolygonShape3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use setpiece_dismember::{Cloud, Link, Segment};

use super::piece::Piece;
use crate::convert::{ToEngine, ToGlam};
use crate::nodes::Handle;

const SWING_DEGREES: f32 = 55.0;
const TWIST_DEGREES: f32 = 25.0;
/// Flesh does not roll far.
const ANGULAR_DAMP: f32 = 3.0;
/// Bodies that stay within so many metres, and about five degrees, for so many seconds are at rest.
const RESTING_REACH: f32 = 0.01;
const RESTING_TURN: f32 = 0.09;
const RESTING_SECONDS: f32 = 1.0;
/// In m/s.
const FASTEST_TREMBLE: f32 = 0.1;

/// What a limb's bodies take over from the character.
#[derive(Clone, Copy)]
pub struct Matter {
    pub layer: u32,
    pub mask: u32,
    /// kg/m³.
    pub density: f32,
}

pub struct Ragdoll {
    /// The first is at the cut.
    bodies: Vec<Handle<RigidBody3D>>,
    joints: Vec<Handle<ConeTwistJoint3D>>,
    /// Each body's transform when it was last read.
    frames: Vec<Affine3A>,
    rides: Vec<Ride>,
    /// Where the bodies have stayed, and for how long.
    resting_frames: Vec<Affine3A>,
    resting_seconds: f32,
}

/// How one piece's bones are carried: for each, a body and the bone's transform in that body.
struct Ride {
    path: Vec<usize>,
    bones: Vec<(usize, Affine3A)>,
}

impl Ragdoll {
    /// Makes bodies under `parent` for the piece as it is posed.
    pub fn new(piece: &Piece, matter: Matter, velocity: Vector3, parent: &mut Gd<Node3D>) -> Self {
        let (links, bone_links) = links(piece);
        let plan = setpiece_dismember::Ragdoll::new(&links);
        let frames: Vec<Affine3A> = plan.segments.iter().map(|segment| segment.frame).collect();
        let ride = |((path, piece), links): ((Vec<usize>, &Piece), Vec<usize>)| {
            let bodies = links.into_iter().map(|link| plan.carriers[link]);
            Ride {
                path,
                bones: bodies.zip(&piece.pose).map(|(body, &pose)| (body, frames[body].inverse() * pose)).collect(),
            }
        };
        let rides = piece.all().into_iter().zip(bone_links).map(ride).collect();

        let (mut bodies, mut joints): (Vec<Gd<RigidBody3D>>, _) = (Vec::new(), Vec::new());
        for segment in &plan.segments {
            let mut body = new_body(segment, matter);
            body.set_linear_velocity(velocity);
            // A limb's shapes overlap at the joints and wherever it was bent.
            bodies.iter().for_each(|other| body.add_collision_exception_with(other));
            parent.add_child_ex(&body).force_readable_name(true).done();
            if let Some(above) = segment.parent {
                let joint = new_joint(segment, &bodies[above], &body);
                parent.add_child(&joint);
                joints.push(Handle::new(&joint));
            }
            bodies.push(body);
        }
        Self {
            bodies: bodies.iter().map(Handle::new).collect(),
            joints,
            resting_frames: frames.clone(),
            resting_seconds: 0.0,
            frames,
            rides,
        }
    }

    pub fn bodies(&self) -> impl Iterator<Item = Gd<RigidBody3D>> {
        self.bodies.iter().filter_map(|body| body.get())
    }

    /// The frame of the body at the cut.
    pub fn frame(&self) -> Affine3A {
        self.frames[0]
    }

    /// Returns whether any body has moved.
    pub fn read_frames(&mut self) -> bool {
        let mut has_moved = false;
        for (frame, body) in self.frames.iter_mut().zip(&self.bodies) {
            let now =
                body.get().map(|body| body.get_transform().to_glam()).filter(Affine3A::is_finite).unwrap_or(*frame);
            has_moved |= std::mem::replace(frame, now) != now;
        }
        has_moved
    }

    /// Puts bodies that only tremble to sleep. Godot Physics never would, and they would creep away.
    pub fn settle(&mut self, seconds: f32) {
        let stays = |(now, then): (&Affine3A, &Affine3A)| {
            now.translation.distance(then.translation) < RESTING_REACH
                && now.matrix3.abs_diff_eq(then.matrix3, RESTING_TURN)
        };
        let has_stayed = self.frames.iter().zip(&self.resting_frames).all(stays);
        self.resting_seconds += seconds;
        if has_stayed && self.resting_seconds < RESTING_SECONDS {
            return;
        }
        self.resting_frames.clone_from(&self.frames);
        self.resting_seconds = 0.0;
        if has_stayed && self.bodies().all(|body| !body.is_freeze_enabled() && is_slow(&body)) {
            for mut body in self.bodies().filter(|body| !body.is_sleeping()) {
                body.set_linear_velocity(Vector3::ZERO);
                body.set_angular_velocity(Vector3::ZERO);
            }
            self.bodies().for_each(|mut body| body.set_sleeping(true));
        }
    }

    /// Poses the piece and its grafts by the bodies, and shows them under a node at [`Self::frame`].
    pub fn carry(&self, limb: &mut Piece) {
        let mut parents = vec![self.frame()];
        for ride in &self.rides {
            let piece = limb.at_mut(&ride.path);
            piece
                .pose
                .iter_mut()
                .zip(&ride.bones)
                .for_each(|(pose, &(body, offset))| *pose = self.frames[body] * offset);
            parents.truncate(ride.path.len() + 1);
            parents.push(piece.show_pose(parents[ride.path.len()]));
        }
    }

    /// Moves all the bodies together, so that the one at the cut is at `frame`.
    pub fn teleport(&mut self, frame: Affine3A) {
        let shift = frame * self.frame().inverse();
        for mut body in self.bodies() {
            let moved = (shift * body.get_transform().to_glam()).to_engine().orthonormalized();
            body.set_transform(moved);
            body.set_sleeping(false);
        }
    }

    /// Takes the body at the cut out of the simulation and to `frame`, or with `None` gives it back.
    pub fn pin(&mut self, frame: Option<Affine3A>) {
        /// Joints would whip the other bodies after a longer jump, in metres.
        const LONGEST_PULL: f32 = 0.25;
        let Some(mut first) = self.bodies[0].get() else { return };
        if first.is_freeze_enabled() != frame.is_some() {
            first.set_freeze_enabled(frame.is_some());
        }
        match frame {
            Some(frame) if frame.translation.distance(self.frame().translation) > LONGEST_PULL => self.teleport(frame),
            Some(frame) if frame.abs_diff_eq(self.frame(), 1e-5) => return,
            Some(frame) => first.set_transform(frame.to_engine()),
            None => {}
        }
        self.bodies().for_each(|mut body| body.set_sleeping(false));
    }

    pub fn mass(&self) -> f32 {
        self.bodies().map(|body| body.get_mass()).sum()
    }

    pub fn center_of_mass(&self) -> Vec3 {
        let moments =
            self.bodies().map(|body| (body.get_transform() * body.get_center_of_mass()).to_glam() * body.get_mass());
        moments.sum::<Vec3>() / self.mass().max(f32::MIN_POSITIVE)
    }

    /// Its bodies stop colliding now, and go at the end of the frame.
    pub fn discard(&self) {
        self.joints.iter().filter_map(|joint| joint.get()).for_each(|mut joint| joint.queue_free());
        for mut body in self.bodies() {
            body.set_collision_layer(0);
            body.set_collision_mask(0);
            body.queue_free();
        }
    }
}

/// A link for each bone that is present, and for each piece the link that carries each of its bones.
fn links(limb: &Piece) -> (Vec<Link>, Vec<Vec<usize>>) {
    let pieces = limb.all();
    let (mut links, mut bone_links): (Vec<Link>, Vec<Vec<usize>>) = (Vec::new(), Vec::new());
    for (path, piece) in &pieces {
        let Some(root) = piece.region.root else { continue };
        let anatomy = &piece.anatomy;
        let present = |bone: usize| {
            anatomy.lineage(bone).find(|&bone| piece.region.has_bone(bone, anatomy)).unwrap_or(root.cut.bone)
        };
        let stand_ins: Vec<usize> = (0..anatomy.bones.len()).map(present).collect();
        let clouds = Cloud::per_bone(piece.outfit.meshes(), &piece.pose, |bone| stand_ins[bone]);
        let host_link = path.split_last().and_then(|(&mount, host_path)| {
            let host = pieces.iter().position(|(other, _)| other == host_path)?;
            Some(bone_links[host][pieces[host].1.mounts[mount].stump.bone])
        });
        let mut link_of = vec![links.len(); anatomy.bones.len()];
        for &bone in anatomy.order.iter().filter(|&&bone| stand_ins[bone] == bone) {
            let is_root = bone == root.cut.bone;
            link_of[bone] = links.len();
            links.push(Link {
                parent: if is_root {
                    host_link
                } else {
                    anatomy.bones[bone].parent.map(|parent| link_of[stand_ins[parent]])
                },
                joint: if is_root { piece.wound_position(&root) } else { piece.pose[bone].translation.into() },
                axis: piece.model_to_world(bone).transform_vector3(anatomy.bones[bone].axis),
                flesh: clouds[bone].points(piece.pose[bone]).collect(),
            });
        }
        bone_links.push(stand_ins.iter().map(|&bone| link_of[bone]).collect());
    }
    (links, bone_links)
}

/// Asks the physics server, which already knows of an impulse that was given in this tick.
fn is_slow(body: &Gd<RigidBody3D>) -> bool {
    let velocity = PhysicsServer3D::singleton().body_get_state(body.get_rid(), BodyState::LINEAR_VELOCITY);
    velocity.try_to::<Vector3>().is_ok_and(|velocity| velocity.length() < FASTEST_TREMBLE)
}

fn new_body(segment: &Segment, matter: Matter) -> Gd<RigidBody3D> {
    let mut hull = ConvexPolygonShape3D::new_gd();
    hull.set_points(&segment.hull.iter().map(|point| point.to_engine()).collect());
    let mut shape = CollisionShape3D::new_alloc();
    shape.set_shape(&hull);

    let mut body = RigidBody3D::new_alloc();
    body.set_name("Body");
    body.add_child(&shape);
    body.set_as_top_level(true);
    body.set_transform(segment.frame.to_engine());
    body.set_collision_layer(matter.layer);
    body.set_collision_mask(matter.mask);
    body.set_mass((segment.volume * matter.density).max(0.05));
    body.set_center_of_mass_mode(CenterOfMassMode::CUSTOM);
    body.set_center_of_mass(segment.center.to_engine());
    body.set_angular_damp(ANGULAR_DAMP);
    body.set_freeze_mode(FreezeMode::KINEMATIC);
    body
}

fn new_joint(segment: &Segment, above: &Gd<RigidBody3D>, body: &Gd<RigidBody3D>) -> Gd<ConeTwistJoint3D> {
    let mut joint = ConeTwistJoint3D::new_alloc();
    joint.set_as_top_level(true);
    joint.set_transform(segment.frame.to_engine());
    joint.set_param(Param::SWING_SPAN, SWING_DEGREES.to_radians());
    joint.set_param(Param::TWIST_SPAN, TWIST_DEGREES.to_radians());
    joint.set_node_a(&format!("../{}", above.get_name()));
    joint.set_node_b(&format!("../{}", body.get_name()));
    joint
}
