//! Jobs: actions of several steps.

mod maps;
mod runs;

use crate::support::Scratch;

fn desk() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("openapi.yaml", include_str!("openapi.yaml"));
    scratch.write("toolfold.yaml", include_str!("toolfold.yaml"));
    scratch
}
