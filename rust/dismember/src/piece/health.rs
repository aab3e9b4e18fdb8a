//! Which limb a blow counts toward, and how much that can take.

use std::collections::BTreeMap;

use super::{Piece, PieceError, PieceView};

/// A bone's full health as the game gave it: a number, or the text of something that is none.
pub type HealthEntry = Result<f32, String>;

/// How much damage each limb of a character can take.
#[derive(Clone, Debug, Default)]
pub struct Health {
    /// Full health by bone name. An entry also counts the blows on the bones below it, and on a graft there.
    pub limbs: BTreeMap<String, HealthEntry>,
    /// The full health of each bone that no entry covers. At 0 those cannot be hurt.
    pub default: f32,
}

/// The damage that each limb has taken, by the name of its first bone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Damage(pub BTreeMap<String, f32>);

/// The limb that a bone is part of.
struct Limb {
    name: String,
    full_health: f32,
    is_severed: bool,
}

impl Health {
    /// Takes `amount` off the health of the limb that `bone` is part of; a negative amount heals it. Returns the
    /// limb's name if that would leave it none. It is then for the caller to sever it.
    pub fn hurt<V: PieceView>(
        &self,
        character: &Piece<V>,
        damage: &mut Damage,
        bone: &str,
        amount: f32,
    ) -> Result<Option<String>, PieceError> {
        if character.is_gone(&character.find(bone)?) {
            return Err(PieceError::CannotBeHurt(bone.into()));
        }
        let Some(limb) = self.limb_of(character, bone)?.filter(|limb| !limb.is_severed) else { return Ok(None) };
        let taken = damage.of(&limb.name) + amount;
        if taken < limb.full_health {
            damage.0.insert(limb.name.clone(), taken.max(0.0));
        }
        Ok((taken >= limb.full_health).then_some(limb.name))
    }

    /// The health that the limb of `bone` has left: 0 if it is severed, and infinite if it cannot be hurt.
    pub fn left<V: PieceView>(&self, character: &Piece<V>, damage: &Damage, bone: &str) -> Result<f32, PieceError> {
        Ok(match self.limb_of(character, bone)? {
            _ if character.is_gone(&character.find(bone)?) => 0.0,
            Some(limb) if limb.is_severed => 0.0,
            Some(limb) => (limb.full_health - damage.of(&limb.name)).max(0.0),
            None => f32::INFINITY,
        })
    }

    /// The full health in a bone's own entry. `None` if it has no entry.
    pub fn entry(&self, name: &str) -> Option<Result<f32, PieceError>> {
        let entry = self.limbs.get(name)?.clone();
        Some(entry.map_err(|value| PieceError::BadHealth { name: name.into(), value }))
    }

    /// `None` if the bone cannot be hurt.
    fn limb_of<V: PieceView>(&self, character: &Piece<V>, bone: &str) -> Result<Option<Limb>, PieceError> {
        let address = character.find(bone)?;
        let anatomy = character.anatomy();
        let trunk = anatomy.trunk();
        let lineage = anatomy.lineage(character.driver(&address.path, address.bone));
        let is_severable = |&above: &usize| !anatomy.bones[above].is_root && above != trunk;
        let name = |bone: usize| anatomy.rig.names[bone].as_str();
        let mut roots = lineage.clone().filter(|above| !is_severable(above)).map(name);
        if let Some(root) = roots.find(|root| self.limbs.contains_key(*root)) {
            return Err(PieceError::HealthOnRoot(root.into()));
        }
        // What is left of a character that has lost its hips hangs from its first bone.
        let first = character.region.root().map(|root| root.cut.location.bone);
        let is_below_first = |&above: &usize| first.is_none_or(|first| !anatomy.is_in_limb(first, above));
        let mut names = lineage.filter(is_severable).filter(is_below_first).map(name);
        let has_default = self.default > 0.0 && names.clone().next().is_some();
        let (name, full_health) = match names.find_map(|name| Some((name, self.entry(name)?))) {
            Some((name, full_health)) => (name, full_health?),
            None if has_default => (bone, self.default),
            None => return Ok(None),
        };
        Ok(Some(Limb { name: name.into(), full_health, is_severed: character.is_severed(&character.find(name)?) }))
    }
}

impl Damage {
    /// Forgets the damage of what has come off, so that a new limb there starts whole.
    pub fn forget_severed<V: PieceView>(&mut self, character: &Piece<V>) {
        let first = character.region.root().map(|root| character.name_of(&[], root.cut.location.bone));
        let is_whole = |name: &str| character.find(name).is_ok_and(|address| !character.is_severed(&address));
        self.0.retain(|name, _| is_whole(name) && first.as_ref() != Some(name));
    }

    fn of(&self, limb: &str) -> f32 {
        self.0.get(limb).copied().unwrap_or(0.0)
    }
}
