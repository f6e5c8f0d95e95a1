#![no_main]

use fuzz_subjects::SERVER;

libfuzzer_sys::fuzz_target!(init: fuzz::start(&SERVER), |input: &[u8]| fuzz::run(&SERVER, input));
