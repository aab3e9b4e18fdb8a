//! The crate as the extension uses it, on tubes whose volumes and inertias have closed forms.

mod anatomy;
mod blood;
mod body_plans;
mod cutting;
mod dividing;
mod figure;
mod fuzzing;
mod grafting;
mod impacts;
mod joint_cuts;
mod moving;
mod pieces;
mod saving;
mod solids;
mod staggering;
mod view;
mod worm;
