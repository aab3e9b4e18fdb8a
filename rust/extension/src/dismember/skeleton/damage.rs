//! The methods for health.

use godot::prelude::*;
use setpiece_dismember::piece::{CutRequest, Health};
use setpiece_dismember::save::Change;

use super::DismemberableSkeleton;
use crate::dismember::character::Character;
use crate::dismember::cuts::{self, Cutting};
use crate::dismember::limb::SeveredLimb;
use crate::util::nodes::Handle;
use crate::util::report;

#[godot_api(secondary)]
impl DismemberableSkeleton {
    /// Takes [param amount] off the health of the limb that [param bone] is part of; a negative amount heals it.
    /// At zero the limb is severed and returned: at [param along] if the health is that bone's own. Its stump cannot be hurt.
    #[func(gd_self)]
    fn damage(
        this: Gd<Self>,
        bone: StringName,
        amount: f32,
        #[opt(default = 0.0)] along: f32,
    ) -> Option<Gd<SeveredLimb>> {
        report::require_finite(&this, "amount", !amount.is_nan()).then_some(())?;
        let health = this.bind().health();
        let (spent, change) = Self::try_to(&this, |Character { piece, damage, .. }| {
            let before = damage.clone();
            let spent = health.hurt(piece, damage, &bone.to_string(), amount)?;
            Ok((spent, (*damage != before).then(|| Change::Damage(damage.0.clone()))))
        })?;
        let handle = Handle::new(&this);
        cuts::announce(Some(handle.upcast()), None, change);
        if amount > 0.0 && !along.is_nan() {
            Self::wound_bone(&handle.get()?, &bone, along);
        }
        let spent = StringName::from(&spent?);
        let request = CutRequest::Along(if spent == bone { along } else { 0.0 });
        Self::run_cut(&handle.get()?, Ok(Cutting::limb(&spent, request)))?.front()
    }

    /// What is left to the limb that [param bone] is part of: 0 if it is severed, and [constant @GDScript.INF] if it has no health.
    #[func(gd_self)]
    fn get_health(this: Gd<Self>, bone: StringName) -> f32 {
        let health = this.bind().health();
        Self::ask(&this, |Character { piece, damage, .. }| Ok(health.left(piece, damage, &bone.to_string())?))
    }

    pub(super) fn health(&self) -> Health {
        let entry = |value: Variant| {
            let number = value.try_to::<f32>().ok().or_else(|| value.try_to::<i64>().ok().map(|whole| whole as f32));
            number.filter(|health| *health > 0.0).ok_or_else(|| value.to_string())
        };
        let limbs = self.limb_health.iter_shared().map(|(bone, value)| (bone.to_string(), entry(value)));
        Health { limbs: limbs.collect(), default: self.default_health }
    }
}
