#![no_main]

use fuzz_subjects::GLTF;

libfuzzer_sys::fuzz_target!(init: GLTF.prepare(), |input: &[u8]| { (GLTF.run)(input); });
