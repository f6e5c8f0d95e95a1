#![no_main]

use fuzz_subjects::SCENE_RON;

libfuzzer_sys::fuzz_target!(init: SCENE_RON.prepare(), |input: &[u8]| { (SCENE_RON.run)(input); });
