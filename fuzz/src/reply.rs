//! Feeds arbitrary bytes to the shaping of replies.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    toolfold_runtime::fuzzing::reply(bytes);
});
