#![no_main]

use fuzz_subjects::SNAPSHOT;

libfuzzer_sys::fuzz_target!(init: SNAPSHOT.prepare(), |input: &[u8]| { (SNAPSHOT.run)(input); });
