//! The methods that cut and wound a loose limb.

use godot::prelude::*;
use setpiece_dismember::piece::CutRequest;
use setpiece_dismember::save::{Change, SaveError};

use super::SeveredLimb;
use crate::dismember::cuts::{self, Cutting, Stab};
use crate::dismember::detached::DetachedLimb;
use crate::util::report;

#[godot_api(secondary)]
impl SeveredLimb {
    /// Whether [method sever] would work. It logs nothing.
    #[func]
    fn can_sever(&self, bone: StringName, #[opt(default = 0.0)] along: f32) -> bool {
        self.can_cut(&bone, CutRequest::Along(along))
    }

    /// Whether [method slice] would work. It logs nothing.
    #[func]
    fn can_slice(&self, bone: StringName, plane: Plane) -> bool {
        self.can_cut(&bone, cuts::plane_request(plane))
    }

    /// Cuts this limb again and returns the part that comes off; null on error.
    #[func(gd_self)]
    fn sever(this: Gd<Self>, bone: StringName, #[opt(default = 0.0)] along: f32) -> Option<Gd<Self>> {
        Self::run_cut(&this, Ok(Cutting::limb(&bone, CutRequest::Along(along))))?.front()
    }

    /// As [method DismemberableSkeleton.slice], on this limb.
    #[func(gd_self)]
    fn slice(this: Gd<Self>, bone: StringName, plane: Plane) -> Option<Gd<Self>> {
        Self::run_cut(&this, Ok(Cutting::limb(&bone, cuts::plane_request(plane))))?.front()
    }

    /// As [method DismemberableSkeleton.cut]. The part at its cut end stays this limb.
    #[func(gd_self)]
    fn cut(this: Gd<Self>, plane: Plane) -> Array<Gd<SeveredLimb>> {
        Self::run_cut(&this, cuts::blade_of(plane).map(Cutting::blade)).unwrap_or_default()
    }

    /// As [method DismemberableSkeleton.cut_swept], on this limb.
    #[func(gd_self)]
    fn cut_swept(
        this: Gd<Self>,
        hilt_before: Vector3,
        tip_before: Vector3,
        hilt: Vector3,
        tip: Vector3,
    ) -> Array<Gd<SeveredLimb>> {
        Self::run_cut(&this, cuts::swing_of([hilt_before, tip_before, hilt, tip]).map(Cutting::Swing))
            .unwrap_or_default()
    }

    /// As [method DismemberableSkeleton.gib]. If the blast reaches its cut end, new pieces take its place and it is freed.
    #[func(gd_self)]
    fn gib(
        this: Gd<Self>,
        position: Vector3,
        impulse: Variant,
        #[opt(default = f32::INFINITY)] radius: f32,
    ) -> Array<Gd<SeveredLimb>> {
        Self::run_cut(&this, Cutting::burst(position, &impulse, radius)).unwrap_or_default()
    }

    /// As [method DismemberableSkeleton.wound], on this limb.
    #[func(gd_self)]
    fn wound(
        this: Gd<Self>,
        position: Vector3,
        direction: Vector3,
        #[opt(default = 0.02)] radius: f32,
        #[opt(default = Vector3::ZERO)] slash: Vector3,
    ) -> bool {
        let Ok(stab) = Stab::new(position, direction, radius, slash).map_err(|it| report::error(&this, it)) else {
            return false;
        };
        let change = Self::with_limb(&this, |detached| detached.wound(|piece| stab.make(piece))).flatten();
        let is_made = change.is_some();
        cuts::announce(Self::source(&this), Self::id(&this), change);
        is_made
    }

    fn can_cut(&self, bone: &StringName, request: CutRequest) -> bool {
        let plan = |detached: &DetachedLimb| detached.piece.can_cut(&bone.to_string(), request);
        self.detached.try_borrow().is_ok_and(|detached| detached.as_ref().is_some_and(plan))
    }

    /// `None` on error.
    fn run_cut(this: &Gd<Self>, cutting: Result<Cutting, String>) -> Option<Array<Gd<Self>>> {
        let (source, id) = (Self::source(this), Self::id(this));
        let result = Self::with_limb(this, |detached| detached.cut(cutting?, &mut this.clone().upcast()))?;
        let (spawns, change) = result.map_err(|message| report::error(this, message)).ok()?;
        if Self::with_piece(this, |piece| piece.region.is_empty()) == Some(true) {
            Self::take_piece(this);
        }
        let limbs = Self::spawn_all(spawns);
        cuts::announce(source, id, change);
        Some(limbs.into_iter().filter_map(|limb| limb?.get()).collect())
    }

    /// Makes a peer's change. Returns whether it could.
    pub(in crate::dismember) fn apply(this: &Gd<Self>, change: Change) -> bool {
        let result = match change {
            Change::Cut { id, cuts, blast } => {
                return Self::run_cut(this, Ok(Cutting::Repeat(id, cuts, blast))).is_some();
            }
            Change::Wound { graft, wound } => {
                Self::with_limb(this, |it| it.wound(|piece| piece.repeat_wound(&graft, &wound)))
            }
            _ => Some(Err(SaveError::NotForPiece)),
        };
        result.is_some_and(|result| result.map_err(|cause| report::error(this, cuts::refused(cause))).is_ok())
    }
}
