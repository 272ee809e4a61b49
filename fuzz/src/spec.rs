//! Feeds arbitrary bytes to the spec reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    toolfold::fuzzing::spec(bytes);
});
