//! `sync` on the shop's tuned map.

use crate::support::Scratch;

fn shop_with_a_moved_and_a_new_path() -> Scratch {
    let scratch = Scratch::with_example("shop");
    scratch.edit("openapi.yaml", "  /orders/search:", "  /v2/orders/find:");
    scratch.edit(
        "openapi.yaml",
        "\npaths:\n",
        "\npaths:\n  /orders/overdue:\n    get: {tags: [orders]}\n",
    );
    scratch
}

#[test]
fn a_dry_run_shows_the_edit_that_a_real_one_makes() {
    let scratch = shop_with_a_moved_and_a_new_path();
    let files = || [scratch.read("toolfold.yaml"), scratch.read("toolfold.lock")];
    let before = files();
    let edit = [
        "-      search: GET /orders/search",
        "+      search: GET /v2/orders/find",
        "+      # review: new",
    ];
    scratch.run("sync toolfold.yaml --dry-run", 0).says(&edit);
    assert_eq!(files(), before);

    scratch
        .run("sync toolfold.yaml", 0)
        .says(&["moved  GET /v2/orders/find", "added  GET /orders/overdue"]);
    let after = files();
    let lost: Vec<&str> = before[0].lines().filter(|line| !after[0].contains(line)).collect();
    assert_eq!(lost, ["      search: GET /orders/search"]);
    assert!(after[1].contains("/orders/overdue") && !after[1].contains("/orders/search"));

    scratch.run("sync toolfold.yaml", 0).says(&["up to date"]);
    assert_eq!(files(), after);
}

#[test]
fn nothing_is_written_when_a_person_must_decide() {
    let scratch = shop_with_a_moved_and_a_new_path();
    scratch.edit(
        "toolfold.yaml",
        "\ntools:",
        "\ndefaults: {arguments: {limit: {pin: many}}}\ntools:",
    );
    let before = scratch.read("toolfold.yaml");
    scratch.run("sync toolfold.yaml", 2).says(&["invalid-value", "toolfold.yaml:"]);
    assert_eq!(scratch.read("toolfold.yaml"), before);
}

#[test]
fn a_spec_is_not_taken_for_a_map() {
    Scratch::with_example("shop").run("sync openapi.yaml", 2).says(&["not a map", "toolfold init"]);
}
