#![no_main]

use fuzz_subjects::REPLAY;

libfuzzer_sys::fuzz_target!(init: REPLAY.prepare(), |input: &[u8]| { (REPLAY.run)(input); });
