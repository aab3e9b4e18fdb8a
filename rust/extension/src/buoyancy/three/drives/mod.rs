//! Propellers and rudders, and the forces that they give their boats.

mod propeller;
mod rudder;
mod system;
