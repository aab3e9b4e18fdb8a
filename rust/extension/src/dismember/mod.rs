//! Severing and grafting limbs.

mod body_phase;
mod budget;
mod character;
mod claims;
mod cuts;
mod detached;
mod effect;
mod gore;
mod history;
mod joint_override;
mod level;
mod limb;
mod limits;
mod meshes;
mod modifier;
mod motion;
mod origin;
mod overrides;
mod physics;
mod piece;
mod pose_watcher;
mod preview;
mod prop;
mod rig;
mod saving;
mod search;
mod shapes;
mod shear;
mod skeleton;
mod sleeping_pose;
mod targets;
mod ticks;

pub use gore::register_setting;
pub use preview::Preview;
pub use skeleton::DismemberableSkeleton;
