#![no_main]

use fuzz_subjects::SAVE;

libfuzzer_sys::fuzz_target!(init: fuzz::start(&SAVE), |input: &[u8]| fuzz::run(&SAVE, input));
