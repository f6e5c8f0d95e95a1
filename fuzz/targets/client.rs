#![no_main]

use fuzz_subjects::CLIENT;

libfuzzer_sys::fuzz_target!(init: fuzz::start(&CLIENT), |input: &[u8]| fuzz::run(&CLIENT, input));
