use std::fmt;

/// Why a saved state or a record is refused. The text is a clause that gives the cause.
#[derive(Clone, Debug, PartialEq)]
pub enum SaveError {
    /// The text has more than this many bytes.
    TooLong(usize),
    /// The text is blank.
    Empty,
    /// The text ends early.
    Truncated,
    /// The text is not the JSON of a save, as the parser explains.
    Unreadable(String),
    /// The text names another format.
    OtherFormat,
    /// The text is from a later release.
    NewerVersion {
        /// Its version.
        found: f64,
        /// The latest that can be read.
        known: u32,
    },
    /// It has too many grafts, cuts, wounds or loose pieces.
    TooComplex,
    /// A cut along a plane has parts that are missing or nowhere.
    BadPlaneCut,
    /// A wound is absurdly large or far away.
    BadWound,
    /// A corpse or a loose piece is torn apart, absurdly large or far away.
    BadPose,
    /// A cut would take nothing off, or leave nothing.
    NothingToCut,
    /// No graft is on this stump.
    NoGraft(String),
    /// It asks of a loose piece what only a character can do.
    NotForPiece,
    /// A limb's damage is negative or not finite.
    BadDamage,
    /// The graft on this stump has an absurd scale or offset, or was never cut off.
    BadGraft(String),
    /// A donor has this path, which leads to no scene inside the project.
    ForeignScene(String),
    /// It was saved from a rig with these bones.
    OtherRig(Vec<String>),
    /// The rig lacks this bone.
    UnknownBone(String),
    /// The cut of this bone is impossible.
    BadCut(String),
    /// This bone is cut where it is already gone.
    CutTwice(String),
    /// A graft is on this bone, which has no open stump.
    NoStump(String),
    /// A graft's own cuts or grafts are refused.
    InGraft {
        /// The stump that it is on.
        stump: String,
        /// Why.
        cause: Box<SaveError>,
    },
    /// A donor has no scene file, and no character like it is at hand.
    DonorWithoutScene,
    /// This scene of a donor is missing, or has no character.
    DonorMissing(String),
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooLong(max) => write!(f, "it is over {max} bytes long"),
            Self::Empty => write!(f, "it is empty"),
            Self::Truncated => write!(f, "it is cut short"),
            Self::Unreadable(cause) => write!(f, "it is no saved state or record ({cause:.200})"),
            Self::OtherFormat => write!(f, "it is no saved state or record of the right kind"),
            Self::NewerVersion { found, known } => {
                write!(f, "it is of version {found}, from a newer Setpiece than this, which reads {known}")
            }
            Self::TooComplex => {
                write!(f, "it has over 32 grafts, 512 cuts, 64 loose pieces, or 32 wounds on one piece")
            }
            Self::BadPlaneCut => write!(f, "a cut in it is damaged"),
            Self::BadWound => write!(f, "a wound in it is damaged"),
            Self::BadPose => write!(f, "a pose in it is damaged"),
            Self::NothingToCut => write!(f, "it cuts what is already gone"),
            Self::NoGraft(stump) => write!(f, "it changes a graft on '{stump:.100}', which has none"),
            Self::NotForPiece => write!(f, "a loose piece can only be cut or wounded"),
            Self::BadDamage => write!(f, "a damage in it is negative or infinite"),
            Self::BadGraft(stump) => write!(f, "the graft on '{stump}' is damaged"),
            Self::ForeignScene(path) => write!(f, "it names '{path:.200}', which is no scene inside the project"),
            Self::OtherRig(bones) => write!(f, "it is of another rig, with the bones {:.200}", bones.join(", ")),
            Self::UnknownBone(name) => write!(f, "the rig has no bone '{name:.100}'"),
            Self::BadCut(name) => write!(f, "the cut of '{name}' in it cannot be made"),
            Self::CutTwice(name) => write!(f, "it cuts '{name}' where that is already gone"),
            Self::NoStump(name) => write!(f, "its graft on '{name:.100}' has no stump"),
            Self::InGraft { stump, cause } => write!(f, "as to the graft on '{stump}', {cause}"),
            Self::DonorWithoutScene => {
                write!(f, "a graft in it is from a character with no scene file, and none like that is in the tree")
            }
            Self::DonorMissing(scene) => {
                write!(f, "a graft in it is from '{scene:.200}', which the project lacks or which has changed")
            }
        }
    }
}

impl std::error::Error for SaveError {}
