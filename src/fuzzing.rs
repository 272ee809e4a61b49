//! What the fuzzers in `fuzz/` call. A panic here is a finding.

use crate::document::Document;
use crate::map::{self, Lock};
use crate::spec::{self, Permissions, Source};

/// Reads a spec, which may reach neither files nor the network, and tells whether it was one.
pub fn spec(bytes: &[u8]) -> bool {
    let source = Source::Stdin(bytes.to_vec());
    let Ok((api, _)) = spec::read(source, &[], &Permissions::default()) else {
        return false;
    };
    for input in api.operations.iter().flat_map(|it| &it.inputs) {
        assert!(jsonschema::draft202012::meta::is_valid(&input.schema), "{input:?}");
    }
    true
}

/// Reads a map and a lock, and tells whether it was a map. A map must survive being written.
pub fn map(bytes: &[u8]) -> bool {
    let Ok(document) = Document::parse("map", bytes) else {
        return false;
    };
    drop(Lock::parse(&document));
    let Ok((first, _)) = map::read(document) else {
        return false;
    };
    let written = map::write(&first);
    let again = Document::parse("map", written.as_bytes()).and_then(map::read);
    assert_eq!(again.map(|(second, _)| map::write(&second)), Ok(written));
    true
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_seeds_get_past_the_readers() {
        assert!(super::spec(include_bytes!("spec/tests/sound.yaml")));
        assert!(super::map(include_bytes!("../specs/shop/toolfold.yaml")));
    }
}
