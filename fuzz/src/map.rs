//! Feeds arbitrary bytes to the map reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    toolfold::fuzzing::map(bytes);
});
