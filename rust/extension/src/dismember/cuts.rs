//! What characters and loose limbs share when they are cut or wounded.

use glam::{Vec3, Vec3A};
use godot::prelude::*;
use setpiece_dismember::piece::{CutOrder, CutRequest, PieceError, Severed};
use setpiece_dismember::save::{Change, PieceId, Record, SaveError, SavedBlast, Severing};
use setpiece_dismember::{Blade, SpatialVelocity, Swing, bounded_impulse};

use super::piece::{Piece, PieceNodes};
use crate::util::convert::ToGlam;
use crate::util::nodes::Handle;

/// A cut that the game asks for, or that a peer has made.
pub enum Cutting {
    Order(CutOrder, Option<Blast>),
    Swing(Swing),
    Repeat(PieceId, Severing, Option<SavedBlast>),
}

/// The impulse of a burst, in N·s: away from its middle, and in one direction.
#[derive(Clone, Copy)]
pub struct Blast(f32, Vec3);

/// What has come off a piece.
pub struct Harvest {
    pub limbs: Vec<Severed<PieceNodes>>,
    /// What the limbs' ids follow from.
    pub id: PieceId,
    pub is_burst: bool,
    /// `None` if nothing has changed, or a peer has made the change.
    pub change: Option<Change>,
}

pub fn plane_request(plane: Plane) -> CutRequest {
    CutRequest::Plane(plane.normal.to_glam().extend(-plane.d))
}

pub fn blade_of(plane: Plane) -> Result<Blade, String> {
    Ok(Blade::from_plane(plane.normal.to_glam().extend(-plane.d)).ok_or(PieceError::BadPlane)?)
}

pub fn swing_of(corners: [Vector3; 4]) -> Result<Swing, String> {
    let [hilt_before, tip_before, hilt, tip] = corners.map(ToGlam::to_glam);
    match corners.iter().all(|corner| corner.is_finite()) {
        true => Ok(Swing([hilt_before, tip_before], [hilt, tip])),
        false => Err("An end of the blade is NaN or infinite, so nothing was cut. Give four global positions.".into()),
    }
}

pub fn refused(cause: SaveError) -> String {
    format!(
        "The change was not applied: {cause}. Give each record from `change_made` once and in order, or load a saved state."
    )
}

/// Emits `change_made` on a character's node.
pub fn announce(source: Option<Handle<Node>>, piece: Option<PieceId>, change: Option<Change>) {
    if let Some((mut source, change)) = source.and_then(Handle::get).zip(change) {
        source.emit_signal("change_made", &[Record { piece, change }.write().to_variant()]);
    }
}

impl Cutting {
    pub fn limb(bone: &StringName, request: CutRequest) -> Self {
        Self::Order(CutOrder::Limb(bone.to_string(), request), None)
    }

    pub fn blade(blade: Blade) -> Self {
        Self::Order(CutOrder::Blade(blade), None)
    }

    /// From the arguments of `gib`.
    pub fn burst(position: Vector3, impulse: &Variant, radius: f32) -> Result<Self, String> {
        let along =
            impulse.try_to::<Vector3>().ok().filter(|it| it.is_finite()).map(|it| bounded_impulse(it.to_glam()));
        let outward = impulse.try_to::<f64>().ok().or_else(|| impulse.try_to::<i64>().ok().map(|whole| whole as f64));
        let outward =
            outward.filter(|it| it.is_finite()).map(|it| bounded_impulse(Vec3::X * it.clamp(-1e30, 1e30) as f32).x);
        let blast = along.map(|push| Blast(push.length(), push)).or(outward.map(|outward| Blast(outward, Vec3::ZERO)));
        match blast.filter(|_| position.length() < 1e12 && radius > 0.0) {
            Some(blast) => Ok(Self::Order(CutOrder::Burst { center: position.to_glam(), radius }, Some(blast))),
            None => Err("`gib` was ignored. Give a finite `position`, a finite number or Vector3 as `impulse`, and a `radius` above 0.".into()),
        }
    }

    /// Whether it has a blade, which may miss.
    pub fn has_blade(&self) -> bool {
        matches!(self, Self::Swing(_) | Self::Order(CutOrder::Blade(_), _))
    }

    /// False if it has a blade, and that stays farther than `margin` from the box between two corners.
    pub fn may_touch(&self, bounds: [Vec3A; 2], margin: f32) -> bool {
        match self {
            Self::Swing(swing) => swing.may_touch(bounds, margin),
            Self::Order(CutOrder::Blade(blade), _) => blade.may_touch(bounds, margin),
            _ => true,
        }
    }

    /// Cuts a piece, whose bones have these `velocities` and whose flesh has this `density`.
    pub fn run(
        self,
        piece: &mut Piece,
        kept_bone: Option<usize>,
        velocities: &[SpatialVelocity],
        density: f32,
    ) -> Result<Harvest, String> {
        let origin = Vec3::from(piece.pose[piece.root_bone()].translation);
        let (id, mut limbs, blast, cuts) = match self {
            Self::Repeat(id, cuts, blast) => (id, piece.repeat(&cuts, velocities).map_err(refused)?, blast, None),
            Self::Swing(swing) => match piece.follow(swing) {
                Some(blade) => return Self::blade(blade).run(piece, kept_bone, velocities, density),
                None => (PieceId::random(), Vec::new(), None, None),
            },
            Self::Order(order, blast) => {
                let outcome = piece.cut(&order, kept_bone, velocities)?;
                let center = if let CutOrder::Burst { center, .. } = order { center } else { origin };
                let blast = blast.map(|Blast(outward, push)| SavedBlast {
                    offset: (center - origin).into(),
                    outward,
                    push: push.into(),
                });
                (PieceId::random(), outcome.limbs, blast, Some(outcome.record))
            }
        };
        blast.inspect(|blast| blast.throw(&mut limbs, origin + Vec3::from(blast.offset), density));
        let change = cuts.filter(|_| !limbs.is_empty()).map(|cuts| Change::Cut { id: id.clone(), cuts, blast });
        Ok(Harvest { limbs, id, is_burst: blast.is_some(), change })
    }
}

/// The arguments of `wound`.
#[derive(Clone, Copy)]
pub struct Stab {
    pub position: Vec3,
    pub direction: Vec3,
    pub radius: f32,
    pub slash: Vec3,
}

impl Stab {
    pub fn new(position: Vector3, direction: Vector3, radius: f32, slash: Vector3) -> Result<Self, String> {
        let is_sound = position.is_finite() && slash.length().is_finite() && radius > 0.0 && radius.is_finite();
        match direction.to_glam().try_normalize().filter(|_| is_sound) {
            Some(direction) => Ok(Self { position: position.to_glam(), direction, radius, slash: slash.to_glam() }),
            None => {
                Err("`wound` was ignored. Give finite numbers, a `direction` that is not zero, and a `radius` above 0."
                    .into())
            }
        }
    }

    /// `None` if no skin is there.
    pub fn make(self, piece: &mut Piece) -> Option<Change> {
        piece.check_pose().ok()?;
        let (graft, wound) = piece.wound(&piece.skin_near(self.position, self.direction)?, self.radius, self.slash)?;
        Some(Change::Wound { graft, wound })
    }
}
