#![no_main]

use fuzz_subjects::SERVER;

libfuzzer_sys::fuzz_target!(init: SERVER.prepare(), |input: &[u8]| { (SERVER.run)(input); });
