//! What a scene may ask for. Each limit is refused with its number, before the memory is spent.

/// Bytes in one file.
pub(crate) const FILE_BYTES: usize = 64 << 20;
/// Bytes in a file and everything that it imports.
pub(crate) const TOTAL_BYTES: usize = 256 << 20;
/// Files that one scene imports, directly or not.
pub(crate) const FILES: usize = 1024;
/// Levels of children, of prefabs, of spawners, and of values inside one component.
pub(crate) const DEPTH: u32 = 64;
/// Entities, once prefabs and spawners have expanded.
pub(crate) const ENTITIES: u64 = 1_000_000;
/// Bytes of the text of prefabs, counted for each copy.
pub(crate) const EXPANDED_BYTES: u64 = 1 << 30;
/// Faults in one report.
pub(crate) const FAULTS: usize = 1000;
