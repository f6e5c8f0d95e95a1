#![no_main]

use fuzz_subjects::SAVE;

libfuzzer_sys::fuzz_target!(init: SAVE.prepare(), |input: &[u8]| { (SAVE.run)(input); });
