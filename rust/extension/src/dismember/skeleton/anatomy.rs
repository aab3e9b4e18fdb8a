//! What the node knows and is told of its rig's anatomy.

use godot::classes::Skeleton3D;
use godot::prelude::*;
use setpiece_dismember::{Anatomy, Hints, Limb, Side};

use super::DismemberableSkeleton;
use crate::util::convert::{ToEngine, ToGlam};

#[godot_api(secondary)]
impl DismemberableSkeleton {
    /// What has been worked out for the rig: [code]forward[/code], [code]up[/code] and [code]left[/code] in the model's
    /// axes at rest, the bones of [code]head[/code], [code]legs[/code] and [code]arms[/code], and [code]joints[/code] by bone.
    #[func(gd_self)]
    fn get_anatomy(this: Gd<Self>) -> VarDictionary {
        Self::ask(&this, |character| Ok(describe(character.piece.anatomy())))
    }

    /// What its properties say of a skeleton. An override with a wrong name is left out.
    pub fn hints(&self, skeleton: &Gd<Skeleton3D>) -> Hints {
        let joints = self.joint_overrides.iter_shared().flatten().filter_map(|joint| joint.bind().hint(skeleton).ok());
        Hints { forward: self.rest_forward.to_glam(), up: self.rest_up.to_glam(), joints: joints.collect() }
    }

    pub(super) fn override_faults(&self, skeleton: &Gd<Skeleton3D>) -> Vec<String> {
        let mut faults: Vec<String> = self
            .joint_overrides
            .iter_shared()
            .flatten()
            .filter_map(|joint| joint.bind().hint(skeleton).err())
            .collect();
        let [forward, up] = [self.rest_forward, self.rest_up].map(|direction| direction.to_glam().normalize_or_zero());
        if forward.dot(up).abs() > 0.99 {
            faults.push("`rest_forward` lies along `rest_up`, so it is ignored. Set them square to each other.".into());
        }
        faults
    }
}

fn describe(anatomy: &Anatomy) -> VarDictionary {
    let plan = &anatomy.plan;
    let name = |bone: usize| StringName::from(&anatomy.rig.names[bone]);
    let limbs = |limbs: &[Limb]| -> VarArray {
        let bones = |limb: &Limb| [Some(limb.root), limb.hinge, limb.end].into_iter().flatten().map(name).collect();
        limbs.iter().map(bones).map(|bones: Array<StringName>| bones.to_variant()).collect()
    };
    let mut joints = VarDictionary::new();
    for (bone, _) in anatomy.shown_joints() {
        let joint = &plan.joints[bone];
        let [bend, bend_back, outward, inward, twist] = joint.range.with_side(joint.outward).to_degrees();
        let side = match plan.sides[bone] {
            Side::Left => "left",
            Side::Right => "right",
            Side::Middle => "middle",
        };
        let entry: VarDictionary = vdict! {
            "kind" => joint.kind as i64 + 1,
            "side" => side,
            "bend_direction" => (joint.frame * glam::Vec3::Y).to_engine(),
            "bend" => bend,
            "bend_back" => bend_back,
            "outward" => outward,
            "inward" => inward,
            "twist" => twist,
        };
        joints.set(&name(bone), &entry);
    }
    vdict! {
        "forward" => plan.forward().to_engine(),
        "up" => plan.up().to_engine(),
        "left" => plan.left().to_engine(),
        "head" => &plan.head.map(name).unwrap_or_default(),
        "legs" => &limbs(&plan.legs),
        "arms" => &limbs(&plan.arms),
        "joints" => &joints,
    }
}
