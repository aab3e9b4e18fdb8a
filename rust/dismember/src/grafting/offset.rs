use glam::{Affine3A, Mat3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// The factors by which an offset may size a graft.
const SCALES: std::ops::RangeInclusive<f32> = 0.01..=100.0;
const MAX_DISTANCE: f32 = 1e4;

/// How the game has moved, turned and sized a graft: in the host's model space, about the centre of the stump.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraftOffset {
    position: [f32; 3],
    rotation: [f32; 4],
    scale: f32,
}

/// Why a transform is no [`GraftOffset`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OffsetError {
    /// It has NaN or infinity in it.
    NotFinite,
    /// It mirrors, shears or scales unevenly.
    Distorts,
    /// Its scale or its distance is absurd.
    OutOfRange,
}

impl Default for GraftOffset {
    fn default() -> Self {
        Self { position: [0.0; 3], rotation: Quat::IDENTITY.to_array(), scale: 1.0 }
    }
}

impl GraftOffset {
    /// The offset that does what a transform does.
    pub fn new(transform: Affine3A) -> Result<Self, OffsetError> {
        if !transform.is_finite() {
            return Err(OffsetError::NotFinite);
        }
        let (scale, rotation) = (transform.matrix3.x_axis.length(), crate::rotation_of(transform));
        let offset = Self { position: transform.translation.into(), rotation: rotation.to_array(), scale };
        if !offset.is_in_range() {
            return Err(OffsetError::OutOfRange);
        }
        let is_similarity = transform.matrix3.abs_diff_eq(Mat3A::from_quat(rotation) * scale, 0.005 * scale);
        if is_similarity { Ok(offset) } else { Err(OffsetError::Distorts) }
    }

    /// What it does.
    pub fn transform(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(Vec3::splat(self.scale), self.rotation(), self.position.into())
    }

    /// Whether it changes nothing.
    pub fn is_identity(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn rotation(self) -> Quat {
        Quat::from_array(self.rotation).normalize()
    }

    /// One that was read from a text may not be.
    pub(crate) fn is_in_range(self) -> bool {
        SCALES.contains(&self.scale)
            && Vec3::from(self.position).length() <= MAX_DISTANCE
            && (Quat::from_array(self.rotation).length() - 1.0).abs() < 0.01
    }
}

impl std::fmt::Display for OffsetError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::NotFinite => write!(f, "`transform` has NaN or infinity in it. Give a finite one."),
            Self::Distorts => write!(
                f,
                "`transform` mirrors, shears or scales unevenly. Give a rotation with the same scale on all axes."
            ),
            Self::OutOfRange => write!(
                f,
                "`transform` is out of range. Give a scale from {} to {}, and an origin within {MAX_DISTANCE} m.",
                SCALES.start(),
                SCALES.end()
            ),
        }
    }
}

impl std::error::Error for OffsetError {}
