//! Turns meshes, the HUD and egui's shapes into draw calls.
//!
//! The `renderer` holds each entity's `drawing`. In each frame, `gather` fills a `draw_list` with what the camera and
//! the sun can see, and `passes` hands that to the `device`.

mod device;
mod draw_list;
mod drawing;
pub mod driver;
pub mod flat;
mod floor;
mod gather;
mod lamps;
pub mod lens;
pub mod overlay;
pub mod painter;
mod passes;
mod programs;
pub mod renderer;
mod shadows;
mod shapes;
mod uploads;
