#![no_main]

use fuzz_subjects::HANDSHAKE;

libfuzzer_sys::fuzz_target!(init: fuzz::start(&HANDSHAKE), |input: &[u8]| fuzz::run(&HANDSHAKE, input));
