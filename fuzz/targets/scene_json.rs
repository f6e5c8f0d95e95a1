#![no_main]

use fuzz_subjects::SCENE_JSON;

libfuzzer_sys::fuzz_target!(init: SCENE_JSON.prepare(), |input: &[u8]| { (SCENE_JSON.run)(input); });
