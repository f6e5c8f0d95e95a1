#![no_main]

use fuzz_subjects::GLTF;

libfuzzer_sys::fuzz_target!(init: fuzz::start(&GLTF), |input: &[u8]| fuzz::run(&GLTF, input));
