#![no_main]

use fuzz_subjects::CLIENT;

libfuzzer_sys::fuzz_target!(init: CLIENT.prepare(), |input: &[u8]| { (CLIENT.run)(input); });
