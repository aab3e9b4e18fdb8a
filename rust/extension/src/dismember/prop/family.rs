//! A prop's first body, and all that has been cut from it.

use glam::{Affine3A, Vec3};
use godot::classes::{Material, MeshInstance3D, PhysicsBody3D, RigidBody3D};
use godot::prelude::*;
use setpiece_dismember::save::{MAX_CUTS, PieceId};
use setpiece_dismember::solid::{SolidChange, SolidPiece};
use setpiece_dismember::{SpatialVelocity, SwingHistory, rigid};

use super::bodies;
use super::meshes::PropMeshes;
use super::motion::{self, Needs};
use crate::dismember::gore;
use crate::dismember::ticks::Subscription;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::{self, Handle};
use crate::util::probe_light::ProbeLit;

/// A lighter body, in kg/m³, has kept Godot's default mass, and its pieces float by the prop's `density`.
const MIN_DENSITY: f32 = 20.0;

/// What a prop's properties say.
#[derive(Clone)]
pub struct PropSettings {
    pub cap_material: Option<Gd<Material>>,
    pub density: f32,
    pub floats: bool,
    pub support: Vec3,
    pub budget: usize,
}

#[derive(Default)]
pub struct Family {
    /// The node on the first body, which tells peers of every cut.
    pub head: Option<Handle<Node>>,
    /// The nodes on the other bodies, oldest first.
    pub pieces: Vec<(PieceId, Handle<Node>)>,
    /// It stops growing once no save can hold it.
    pub cuts: Vec<SolidChange>,
    /// A state that was loaded outside the tree, where no pieces can be placed.
    pub waiting_state: Option<GString>,
}

/// One body of a family.
#[derive(Default)]
pub struct Member {
    /// `None` for the first.
    pub id: Option<PieceId>,
    pub meshes: PropMeshes,
    pub swings: SwingHistory,
    motion: Option<Subscription>,
    _probe_lit: Option<ProbeLit>,
}

impl Family {
    pub fn record(&mut self, change: SolidChange) {
        if self.cuts.len() <= MAX_CUTS {
            self.cuts.push(change);
        }
    }

    /// Frees all pieces.
    pub fn forget_cuts(&mut self) {
        self.keep_newest(0);
        self.cuts.clear();
        self.waiting_state = None;
    }

    /// Each with its node.
    pub fn bodies(&self) -> impl Iterator<Item = (&PieceId, Gd<Node>, Gd<RigidBody3D>)> {
        self.pieces.iter().filter_map(|(id, node)| {
            let node = node.get()?;
            let body = nodes::parent::<RigidBody3D>(&node).filter(|body| !body.is_queued_for_deletion())?;
            Some((id, node, body))
        })
    }

    /// Frees the oldest pieces until `count` are left.
    pub fn keep_newest(&mut self, count: usize) {
        let living: Vec<_> = self.bodies().map(|(id, node, body)| ((id.clone(), Handle::new(&node)), body)).collect();
        let (old, new) = living.split_at(living.len().saturating_sub(count));
        for mut body in old.iter().map(|(_, body)| body.clone()) {
            body.set_collision_layer(0);
            body.set_collision_mask(0);
            nodes::discard(body);
        }
        self.pieces = new.iter().map(|(piece, _)| piece.clone()).collect();
    }
}

/// How the pieces of one body start.
#[derive(Clone, Copy)]
pub struct Start {
    /// In kg/m³.
    pub density: f32,
    /// The body's transform without its scale.
    pub place: Affine3A,
    pub velocity: SpatialVelocity,
}

impl Start {
    /// For `pieces` that make up all of `body`.
    pub fn new(body: &Gd<PhysicsBody3D>, pieces: &[SolidPiece], settings: &PropSettings) -> Self {
        let mass = body.clone().try_cast::<RigidBody3D>().ok().map(|body| body.get_mass());
        Self {
            density: mass.map_or(settings.density, |mass| mass / pieces.iter().map(|piece| piece.volume).sum::<f32>()),
            place: rigid(body.get_global_transform().to_glam()),
            velocity: bodies::velocity_of(body, pieces),
        }
    }
}

impl Member {
    /// A new body for a piece of `original`, which is this member's. It is not yet in the tree.
    pub fn split_off(
        &self,
        original: &Gd<PhysicsBody3D>,
        (id, piece): (PieceId, &SolidPiece),
        start: Start,
        settings: &PropSettings,
    ) -> (Gd<RigidBody3D>, Self) {
        let mut body = bodies::new_like(original);
        let meshes = self.meshes.copy_onto(&mut body.clone().upcast(), &piece.solid, settings.cap_material.as_ref());
        let core = bodies::set_shapes(&mut body.clone().upcast(), piece, Affine3A::IDENTITY);
        bodies::set_motion(&mut body, piece, start.density, (start.place, start.velocity));
        let density = floating_density(&mut body, original, start, settings);
        let motion = motion::follow(&body, Needs { density, core: Some(core), reach: piece.reach() });
        let above = parent_for(original).and_then(|it| it.try_cast::<Node3D>().ok());
        let to_parent = above.map(|above| above.get_global_transform().to_glam().inverse()).unwrap_or_default();
        body.set_transform((to_parent * start.place).to_engine());
        let _probe_lit = Some(ProbeLit::new(&body.clone().upcast()));
        let member = Self { id: Some(id), meshes, swings: SwingHistory::default(), motion, _probe_lit };
        (body, member)
    }

    /// Makes its own body a piece of what it was.
    pub fn shrink_to(
        &mut self,
        body: &mut Gd<PhysicsBody3D>,
        piece: &SolidPiece,
        start: Start,
        settings: &PropSettings,
    ) {
        self.meshes.show(&piece.solid, settings.cap_material.as_ref());
        let place = body.get_global_transform().to_glam();
        gore::clear_blood_on(body.instance_id());
        if self.id.is_none() {
            bodies::mark_as_cut(body);
        }
        let core =
            bodies::set_shapes(body, piece, Affine3A::from_mat3((place.inverse() * rigid(place)).matrix3.into()));
        if let Ok(mut own) = body.clone().try_cast::<RigidBody3D>() {
            bodies::set_motion(&mut own, piece, start.density, (start.place, start.velocity));
            let (density, core) = (floating_density(&mut own, body, start, settings), self.id.as_ref().and(Some(core)));
            self.motion = motion::follow(&own, Needs { density, core, reach: piece.reach() });
            crate::world::bodies::sleep::set(&own, false);
        }
    }

    pub fn restore(&mut self, body: &mut Gd<PhysicsBody3D>) {
        self.meshes.restore();
        self.motion = None;
        bodies::restore(body);
    }
}

/// The density that a piece's body is to float by. `None` if it has a floater, or is not to float.
fn floating_density(
    body: &mut Gd<RigidBody3D>,
    original: &Gd<PhysicsBody3D>,
    start: Start,
    settings: &PropSettings,
) -> Option<f32> {
    let density = if start.density < MIN_DENSITY { settings.density } else { start.density };
    (!bodies::copy_floater(body, original) && settings.floats).then_some(density.max(1.0))
}

/// The node that a body's pieces are added to. An imported collider lies under its mesh.
pub fn parent_for(body: &Gd<PhysicsBody3D>) -> Option<Gd<Node>> {
    nodes::ancestors(body).find(|above| above.clone().try_cast::<MeshInstance3D>().is_err())
}
