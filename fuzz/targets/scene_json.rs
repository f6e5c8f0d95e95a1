#![no_main]

use fuzz_subjects::SCENE_JSON;

libfuzzer_sys::fuzz_target!(init: fuzz::start(&SCENE_JSON), |input: &[u8]| fuzz::run(&SCENE_JSON, input));
