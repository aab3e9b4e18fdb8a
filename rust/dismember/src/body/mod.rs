//! Works out a rig's body plan: which way it faces, its limbs, and what each joint is.

mod diagram;
mod facing;
mod hints;
mod joint;
mod limbs;
mod plan;
mod ranges;
mod spine;

pub use hints::{Hints, JointHint};
pub use joint::{AngleRange, Joint, JointKind, angles_of, rotation_from};
pub use plan::{BodyPlan, Limb, Side};

use crate::Anatomy;

/// `anatomy` needs all but its plan.
pub(crate) fn plan_of(anatomy: &Anatomy) -> BodyPlan {
    let named = limbs::humanoid_pairs(anatomy);
    let is_from_names = named.is_some();
    let pairs = named.unwrap_or_else(|| limbs::mirrored_pairs(anatomy));
    let axes = facing::axes(anatomy, &pairs, is_from_names);
    let mut plan =
        BodyPlan { axes, is_from_names, sides: vec![Side::Middle; anatomy.bones.len()], ..BodyPlan::default() };
    limbs::assign(&mut plan, anatomy, &pairs);
    spine::assign(&mut plan, anatomy);
    plan.joints = ranges::joints(&plan, anatomy);
    plan
}
