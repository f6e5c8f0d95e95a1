//! Ordinary mechanics that have gone wrong for other users of rapier.

mod characters;
mod joints;
mod sleep;
mod speed;
mod touches;
