//! How bones and bodies move: ragdolls and their muscles, hits, getting up, and the sweep against tunnelling.

mod articulation;
mod balance;
mod get_up;
mod history;
mod impact;
mod link;
mod lying;
mod muscles;
mod pose;
mod postures;
mod ragdoll;
mod reach;
mod site;
mod springs;
mod stagger;
mod support;
mod sweep;
mod tone;
mod velocity;

pub use balance::Balance;
pub use get_up::GetUp;
pub use history::VelocityEstimator;
pub use impact::{ContactMaterial, ImpulseResponse, MassProperties, SurfaceHit, bounded_impulse};
pub use link::Link;
pub use lying::Lying;
pub use muscles::{MuscleStep, Muscles, STANDING_STRENGTH};
pub use pose::RagdollPose;
pub use ragdoll::{RagdollBone, RagdollPart, RagdollPlan};
pub use site::Site;
pub use springs::{BoneImpulse, JointSprings};
pub use stagger::{Stagger, Stance};
pub use support::SupportShape;
pub use sweep::{Sweep, SweepScene, SweepStart, SweptBody};
pub use velocity::SpatialVelocity;
