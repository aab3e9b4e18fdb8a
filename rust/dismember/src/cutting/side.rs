/// One of the two sides of a cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CutSide {
    /// The side toward the character's root.
    Body,
    /// The side that comes off.
    Limb,
}
