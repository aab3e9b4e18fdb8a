//! The methods that cut and graft.

use godot::global::Error;
use godot::prelude::*;
use setpiece_dismember::GraftOffset;
use setpiece_dismember::piece::{CutRequest, PieceError};

use super::DismemberableSkeleton;
use crate::dismember::character::Character;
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
        Self::cut(this, &bone, CutRequest::Along(along))
    }

    /// Cuts along a global plane, through [param bone] or else the first bone below it that the plane crosses.
    /// Nothing else that the plane crosses is cut. Returns the loose limb; null on error.
    #[func(gd_self)]
    fn slice(this: Gd<Self>, bone: StringName, plane: Plane) -> Option<Gd<SeveredLimb>> {
        Self::cut(this, &bone, piece::plane_request(plane))
    }

    /// Whether [method sever] would work. It logs nothing.
    #[func(gd_self)]
    fn can_sever(this: Gd<Self>, bone: StringName, #[opt(default = 0.0)] along: f32) -> bool {
        Self::can_cut(&this, &bone, CutRequest::Along(along))
    }

    /// Whether [method slice] would work. It logs nothing.
    #[func(gd_self)]
    fn can_slice(this: Gd<Self>, bone: StringName, plane: Plane) -> bool {
        Self::can_cut(&this, &bone, piece::plane_request(plane))
    }

    /// Puts [param limb], a [SeveredLimb], on the open stump [param bone], where it moves with this character,
    /// and frees the limb's node.
    #[func(gd_self)]
    fn attach(mut this: Gd<Self>, limb: Variant, bone: StringName) -> Error {
        let mut code = Error::ERR_UNCONFIGURED;
        let attach = |character: &mut Character| {
            let stump = character.piece.find_open_stump(&bone.to_string()).inspect_err(|error| {
                let is_unknown = matches!(error, PieceError::UnknownBone { .. });
                code = if is_unknown { Error::ERR_DOES_NOT_EXIST } else { Error::ERR_ALREADY_IN_USE };
            })?;
            code = Error::ERR_INVALID_PARAMETER;
            let no_limb = "`limb` is null, freed or already attached. Use a SeveredLimb that `sever` returned.";
            let limb = limb.try_to().map_err(|_| no_limb)?;
            SeveredLimb::with_piece(&limb, |piece| character.piece.check_attach(piece, &stump)).ok_or(no_limb)??;
            let piece = SeveredLimb::take_piece(&limb).ok_or(no_limb)?;
            character.piece.attach(piece, &stump);
            Ok(StringName::from(&stump.name))
        };
        let Some(stump) = Self::try_in_tree(&this, |character| character.change(attach)) else { return code };
        this.emit_signal("attached", &[stump.to_variant()]);
        Error::OK
    }

    /// Moves, turns and sizes the graft on [param stump], in place of any earlier offset. [param transform] is in the
    /// axes of the character's model at rest, about the stump's centre, and has one scale for all axes. The seam stays closed.
    #[func(gd_self)]
    fn set_graft_offset(this: Gd<Self>, stump: StringName, transform: Transform3D) {
        Self::try_to(&this, |character| {
            let offset = GraftOffset::new(transform.to_glam()).map_err(|error| error.to_string())?;
            character.change(|character| Ok(character.piece.set_graft_offset(&stump.to_string(), offset)?))
        });
    }

    /// What [method set_graft_offset] has given the graft on [param stump]; at first the identity.
    #[func(gd_self)]
    fn get_graft_offset(this: Gd<Self>, stump: StringName) -> Transform3D {
        Self::ask(&this, |Character { piece, .. }| Ok(piece.graft_offset(&stump.to_string())?.transform().to_engine()))
    }

    /// Makes the character whole again, with no grafts, damage or ragdoll. Loose limbs stay where they are.
    /// It works outside the tree too.
    #[func(gd_self)]
    fn restore_all(this: Gd<Self>) {
        Self::try_to(&this, |character| {
            character.restore();
            Ok(())
        });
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
            Ok(character.is_in_tree() && character.piece.plan(&bone.to_string(), request).is_ok())
        });
        plan.unwrap_or(false)
    }

    pub(super) fn cut(this: Gd<Self>, bone: &StringName, request: CutRequest) -> Option<Gd<SeveredLimb>> {
        let sever = |character: &mut Character| {
            let settings = this.bind().limb_settings();
            character.sever(&bone.to_string(), request, settings)
        };
        let (stump, spawn) = Self::try_to(&this, sever)?;
        let (owner, limb) = (Handle::new(&this), SeveredLimb::spawn(spawn)?);
        let handle = Handle::new(&limb);
        owner.get()?.emit_signal("severed", &[StringName::from(&stump).to_variant(), limb.to_variant()]);
        handle.get()
    }

    fn limb_settings(&self) -> LimbSettings {
        let scene = self.effect().scene().map(|stock| self.cut_scene.clone().unwrap_or(stock));
        let effect = scene.map(|scene| EffectSettings { scene, seconds: self.cut_effect_seconds });
        LimbSettings { budget: self.limb_budget as usize, lifetime: self.limb_lifetime, effect }
    }
}
