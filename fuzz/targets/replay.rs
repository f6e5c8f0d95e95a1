#![no_main]

use fuzz_subjects::REPLAY;

libfuzzer_sys::fuzz_target!(init: fuzz::start(&REPLAY), |input: &[u8]| fuzz::run(&REPLAY, input));
