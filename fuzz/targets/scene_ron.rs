#![no_main]

use fuzz_subjects::SCENE_RON;

libfuzzer_sys::fuzz_target!(init: fuzz::start(&SCENE_RON), |input: &[u8]| fuzz::run(&SCENE_RON, input));
