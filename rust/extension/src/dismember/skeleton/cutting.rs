//! The methods that cut and graft.

use godot::global::Error;
use godot::prelude::*;
use setpiece_dismember::GraftOffset;
use setpiece_dismember::piece::{CutRequest, PieceError};
use setpiece_dismember::save::Change;

use super::DismemberableSkeleton;
use crate::dismember::character::Character;
use crate::dismember::cuts::{self, Cutting};
use crate::dismember::detached::LimbSettings;
use crate::dismember::effect::EffectSettings;
use crate::dismember::limb::SeveredLimb;
use crate::dismember::piece;
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::Handle;

#[godot_api(secondary)]
impl DismemberableSkeleton {
    /// Cuts through [param bone] and returns the loose limb; null on error. [param along] is how far down
    /// the bone, from 0 at its joint to 1.
    #[func(gd_self)]
    fn sever(this: Gd<Self>, bone: StringName, #[opt(default = 0.0)] along: f32) -> Option<Gd<SeveredLimb>> {
        Self::run_cut(&this, Ok(Cutting::limb(&bone, CutRequest::Along(along))))?.front()
    }

    /// Cuts along a global plane, through [param bone] or else the first bone below it that the plane crosses.
    /// Nothing else that the plane crosses is cut. Returns the loose limb; null on error.
    #[func(gd_self)]
    fn slice(this: Gd<Self>, bone: StringName, plane: Plane) -> Option<Gd<SeveredLimb>> {
        Self::run_cut(&this, Ok(Cutting::limb(&bone, cuts::plane_request(plane))))?.front()
    }

    /// Cuts the posed character and its props wherever a global plane crosses them, and returns each separate piece
    /// that comes off. A plane that misses or only grazes gives none.
    #[func(gd_self)]
    fn cut(this: Gd<Self>, plane: Plane) -> Array<Gd<SeveredLimb>> {
        Self::run_cut(&this, cuts::blade_of(plane).map(Cutting::blade)).unwrap_or_default()
    }

    /// As [method cut], for a blade whose global ends have moved since the last frame. A limb or the trunk is cut
    /// through in the frame in which the blade passes its middle, and nothing else is.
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

    /// Bursts what lies within [param radius] of a global position, and returns the pieces. They share
    /// [param impulse], in N·s: a number throws them outward, and a [Vector3] also carries them along.
    #[func(gd_self)]
    fn gib(
        this: Gd<Self>,
        position: Vector3,
        impulse: Variant,
        #[opt(default = f32::INFINITY)] radius: f32,
    ) -> Array<Gd<SeveredLimb>> {
        Self::run_cut(&this, Cutting::burst(position, &impulse, radius)).unwrap_or_default()
    }

    /// Whether [method sever] would work. It logs nothing.
    #[func(gd_self)]
    fn can_sever(this: Gd<Self>, bone: StringName, #[opt(default = 0.0)] along: f32) -> bool {
        Self::can_cut(&this, &bone, CutRequest::Along(along))
    }

    /// Whether [method slice] would work. It logs nothing.
    #[func(gd_self)]
    fn can_slice(this: Gd<Self>, bone: StringName, plane: Plane) -> bool {
        Self::can_cut(&this, &bone, cuts::plane_request(plane))
    }

    /// Puts [param limb], a [SeveredLimb], on the open stump [param bone], where it moves with this character,
    /// and frees the limb's node.
    #[func(gd_self)]
    fn attach(this: Gd<Self>, limb: Variant, bone: StringName) -> Error {
        Self::attach_limb(&this, limb.try_to().ok(), &bone.to_string(), true)
    }

    /// With `is_own`, peers are told.
    pub(super) fn attach_limb(this: &Gd<Self>, limb: Option<Gd<SeveredLimb>>, bone: &str, is_own: bool) -> Error {
        let mut code = Error::ERR_UNCONFIGURED;
        let attach = |character: &mut Character| {
            let stump = character.piece.find_open_stump(bone).inspect_err(|error| {
                let is_unknown = matches!(error, PieceError::UnknownBone { .. });
                code = if is_unknown { Error::ERR_DOES_NOT_EXIST } else { Error::ERR_ALREADY_IN_USE };
            })?;
            code = Error::ERR_INVALID_PARAMETER;
            let no_limb = "`limb` is null, freed or already attached. Use a SeveredLimb that `sever` returned.";
            let limb = limb.ok_or(no_limb)?;
            SeveredLimb::with_piece(&limb, |piece| character.piece.check_attach(piece, &stump)).ok_or(no_limb)??;
            let (id, piece) = SeveredLimb::id(&limb).zip(SeveredLimb::take_piece(&limb)).ok_or(no_limb)?;
            let change = Change::Attach {
                id,
                stump: stump.name.clone(),
                limb: piece.save_limb(&piece::donor_of(&character.piece)),
            };
            character.piece.attach(piece, &stump);
            Ok((StringName::from(&stump.name), change))
        };
        let handle = Handle::new(this);
        let Some((stump, change)) = Self::try_in_tree(this, |character| character.change(attach)) else { return code };
        cuts::announce(Some(handle.upcast()), None, is_own.then_some(change));
        handle.get().into_iter().for_each(|mut this| _ = this.emit_signal("attached", &[stump.to_variant()]));
        Error::OK
    }

    /// Moves, turns and sizes the graft on [param stump], in place of any earlier offset. [param transform] is in the
    /// axes of the character's model at rest, about the stump's centre, and has one scale for all axes. The seam stays closed.
    #[func(gd_self)]
    fn set_graft_offset(this: Gd<Self>, stump: StringName, transform: Transform3D) {
        let change = Self::try_to(&this, |character| {
            let offset = GraftOffset::new(transform.to_glam()).map_err(|error| error.to_string())?;
            character
                .change(|character| Ok(character.piece.set_graft_offset(&stump.to_string(), offset)?))
                .map(|()| Change::Offset { stump: stump.to_string(), offset })
        });
        cuts::announce(Some(Handle::new(&this).upcast()), None, change);
    }

    /// What [method set_graft_offset] has given the graft on [param stump]; at first the identity.
    #[func(gd_self)]
    fn get_graft_offset(this: Gd<Self>, stump: StringName) -> Transform3D {
        Self::ask(&this, |Character { piece, .. }| Ok(piece.graft_offset(&stump.to_string())?.transform().to_engine()))
    }

    /// Makes the character whole again, with no grafts, wounds, damage or ragdoll. Loose limbs stay where they are.
    /// It works outside the tree too.
    #[func(gd_self)]
    fn restore_all(this: Gd<Self>) {
        let owner = Handle::new(&this).upcast();
        this.bind().waiting_save.take();
        let change = Self::try_to(&this, |character| {
            character.restore();
            Ok(Change::Restore)
        });
        cuts::announce(Some(owner), None, change);
    }

    /// Whether the bone, or its far end, is gone, with no graft in its place.
    #[func(gd_self)]
    fn is_severed(this: Gd<Self>, bone: StringName) -> bool {
        Self::ask(&this, |Character { piece, .. }| Ok(piece.is_severed(&piece.find(&bone.to_string())?)))
    }

    /// The stumps that [method attach] takes.
    #[func(gd_self)]
    fn get_stumps(this: Gd<Self>) -> Array<StringName> {
        Self::ask(&this, |Character { piece, .. }| {
            Ok(piece.open_stumps().iter().map(|stump| StringName::from(&stump.name)).collect())
        })
    }

    /// The global centre of an open stump.
    #[func(gd_self)]
    fn get_stump_position(this: Gd<Self>, bone: StringName) -> Vector3 {
        Self::ask_in_tree(&this, |character| {
            character.update_pose(false);
            let stump = character.piece.find_open_stump(&bone.to_string())?;
            Ok(character.piece.at(&stump.path).face_position(&stump.face).to_engine())
        })
    }

    /// The global transform of a bone as it is drawn. A bone that a graft has replaced keeps its own axes and scale,
    /// and lies at the graft's joint.
    #[func(gd_self)]
    fn get_bone_transform(this: Gd<Self>, bone: StringName) -> Transform3D {
        Self::ask_in_tree(&this, |character| {
            character.update_pose(false);
            let piece = &character.piece;
            let gone = || format!("'{bone}' is severed, so it is nowhere. Check `is_severed` first.");
            Ok(piece.bone_transform(&piece.find(&bone.to_string())?).ok_or_else(gone)?.to_engine())
        })
    }

    fn can_cut(this: &Gd<Self>, bone: &StringName, request: CutRequest) -> bool {
        let plan = Self::with_character(this, |character| {
            character.rescan();
            character.update_pose(matches!(request, CutRequest::Plane(_)));
            Ok(character.is_in_tree() && character.piece.can_cut(&bone.to_string(), request))
        });
        plan.unwrap_or(false)
    }

    /// `None` on error.
    pub(super) fn run_cut(this: &Gd<Self>, cutting: Result<Cutting, String>) -> Option<Array<Gd<SeveredLimb>>> {
        let (owner, settings) = (Handle::new(this), this.bind().limb_settings());
        let (spawns, change) = Self::try_to(this, |character| character.cut(cutting?, &settings))?;
        let (stumps, spawns): (Vec<_>, Vec<_>) = spawns.into_iter().unzip();
        let limbs = SeveredLimb::spawn_all(spawns);
        cuts::announce(Some(owner.upcast()), None, change);
        for (stump, limb) in stumps.iter().zip(&limbs) {
            if let Some((mut owner, limb)) = owner.get().zip(limb.and_then(Handle::get)) {
                owner.emit_signal("severed", &[StringName::from(stump).to_variant(), limb.to_variant()]);
            }
        }
        Some(limbs.into_iter().filter_map(|limb| limb?.get()).collect())
    }

    pub(super) fn limb_settings(&self) -> LimbSettings {
        let scene = self.effect().scene().map(|stock| self.cut_scene.clone().unwrap_or(stock));
        let effect = scene.map(|scene| EffectSettings {
            scene,
            seconds: self.cut_effect_seconds,
            is_gore: self.effect().is_flesh(),
        });
        LimbSettings { budget: self.limb_budget as usize, lifetime: self.limb_lifetime, effect }
    }
}
