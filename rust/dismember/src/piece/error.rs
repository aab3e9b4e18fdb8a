use std::fmt;

/// Why a piece refuses a request. The text gives the cause and the fix, in the words of the addon's methods.
#[derive(Clone, Debug, PartialEq)]
pub enum PieceError {
    /// No bone has this name.
    UnknownBone {
        /// The name that was given.
        name: String,
        /// The most similar names, best first.
        nearest: Vec<String>,
    },
    /// The whole character hangs from this bone.
    RootBone(String),
    /// The pose has no size, or is not finite.
    BadPose,
    /// The distance along a bone is not between 0 and 1.
    BadAlong {
        /// The bone.
        name: String,
        /// The distance that was given.
        along: f32,
    },
    /// The plane has no normal, or is not finite.
    BadPlane,
    /// The plane crosses neither this bone nor one below it.
    PlaneMisses(String),
    /// That part of this bone is gone.
    AlreadySevered(String),
    /// A cut of this bone would leave nothing of a loose limb.
    TakesWholeLimb(String),
    /// A cut of this bone would free no vertices.
    TakesNothing(String),
    /// The bone is whole, or its stump has a graft.
    NoOpenStump {
        /// The bone.
        name: String,
        /// The stumps that are open.
        open: Vec<String>,
    },
    /// This stump faces the hips that the character has lost, and the limb is not what came off there.
    NeedsOwnBody(String),
    /// The limb has the hips, so it has no end to be grafted by.
    HasHips,
    /// No graft is on the bone.
    NoGraft {
        /// The bone.
        name: String,
        /// The stumps that have one.
        grafted: Vec<String>,
    },
    /// This bone is gone, so it takes no damage.
    CannotBeHurt(String),
    /// This bone has health, but cannot be severed.
    HealthOnRoot(String),
    /// A bone's health is no positive number.
    BadHealth {
        /// The bone.
        name: String,
        /// What it has in place of one.
        value: String,
    },
}

impl fmt::Display for PieceError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownBone { name, nearest } => write!(
                f,
                "There is no bone '{name}'. Use a name from `pick` or from the skeleton. The nearest are {}.",
                nearest.join(", ")
            ),
            Self::RootBone(name) => {
                write!(f, "'{name}' is the root bone or the hips, so nothing would stay. Sever a bone below it.")
            }
            Self::BadPose => write!(f, "The character is scaled to nothing or has NaN in its pose. Mend that first."),
            Self::BadAlong { name, along } => {
                write!(f, "`along` cannot be {along}. Give a value from 0, the joint of '{name}', to 1, its far end.")
            }
            Self::BadPlane => {
                write!(f, "`plane` is NaN, infinite or has no normal. Give one such as `Plane(normal, point)`.")
            }
            Self::PlaneMisses(name) => {
                write!(f, "The plane misses '{name}' and the bones below it. Give a global plane through the limb.")
            }
            Self::AlreadySevered(name) => {
                write!(f, "'{name}' is already severed there. Check `can_sever` first, or attach a limb.")
            }
            Self::TakesWholeLimb(name) => {
                write!(f, "A cut there would take the whole limb. Cut farther down than '{name}'.")
            }
            Self::TakesNothing(name) => write!(
                f,
                "No vertices lie beyond that cut of '{name}'. Cut a bone that moves the mesh, or nearer its joint."
            ),
            Self::NoOpenStump { name, open } => {
                write!(f, "'{name}' is no open stump. Sever it first, or use one of {open:?}.")
            }
            Self::NeedsOwnBody(name) => write!(
                f,
                "The stump '{name}' faces the lost hips, so it takes no graft. Attach the part that came off there, or call `restore_all`."
            ),
            Self::HasHips => write!(
                f,
                "`limb` has its character's hips, so it cannot be grafted. Sever a limb from it and attach that."
            ),
            Self::NoGraft { name, grafted } => {
                write!(f, "No graft is on '{name}'. Attach another rig's limb first, or use one of {grafted:?}.")
            }
            Self::CannotBeHurt(name) => {
                write!(f, "'{name}' is severed, so it cannot be hurt. Check `is_severed` first.")
            }
            Self::HealthOnRoot(name) => write!(
                f,
                "`limb_health` has '{name}', which cannot be severed. Remove it, and keep the whole character's health in your script."
            ),
            Self::BadHealth { name, value } => {
                write!(f, "`limb_health` has {value} for '{name}'. Give a number above 0.")
            }
        }
    }
}

impl std::error::Error for PieceError {}

impl From<PieceError> for String {
    fn from(error: PieceError) -> Self {
        error.to_string()
    }
}
