/// The metadata that marks a body as part of a limb or a ragdoll.
pub const PART: &str = "_setpiece_part_1";
