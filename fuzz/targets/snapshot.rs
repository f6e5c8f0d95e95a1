#![no_main]

use fuzz_subjects::SNAPSHOT;

libfuzzer_sys::fuzz_target!(init: fuzz::start(&SNAPSHOT), |input: &[u8]| fuzz::run(&SNAPSHOT, input));
