//! The `ledger` subcommand.

use clap::Parser;

use super::*;

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    args: LedgerArgs,
}

async fn run(world: &World, service: &str, line: &str) -> Result<String, String> {
    let words = ["ledger", "--state", &world.scratch.state].into_iter();
    let line = Line::parse_from(words.chain(line.split_whitespace()));
    (line.args.report(service).await).map_err(|error| error.to_string())
}

async fn ids(world: &World, flags: &str) -> Vec<String> {
    let listing = run(world, "", &format!("list --format json {flags}")).await;
    let listing: Value = serde_json::from_str(&listing.unwrap()).unwrap();
    let entries = listing["entries"].as_array().unwrap();
    entries.iter().map(|entry| entry["id"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn entries_are_listed_as_plain_text() {
    let world = World::new([unclear()]).await;
    world.ask(&charge(1)).await;
    world.ask(&set_status("o1\x1b[2J", "closed")).await;
    let table = run(&world, "shop", "").await.unwrap();
    let lines: Vec<&str> = table.lines().collect();
    assert!(lines[1].contains("done") && lines[1].ends_with("PATCH /orders/o1%1B[2J"), "{table}");
    assert!(lines[2].contains("unknown") && lines[2].ends_with("POST /charges"), "{table}");
    assert_eq!(run(&world, "other", "").await.unwrap(), "No entries.");
    assert!(run(&world, "", "list --limit 1").await.unwrap().contains("There are more"));
}

#[tokio::test]
async fn resolving_decides_what_a_retry_does() {
    let world = World::new([unclear()]).await;
    world.ask(&charge(1)).await;
    world.die_sending(&charge(2)).await;
    let in_flight = format!("resolve {} not-done", ids(&world, "").await[0]);
    assert!(run(&world, "", &in_flight).await.unwrap_err().contains("in_flight"));

    world.scratch.let_pass(MINUTE).await;
    let unknown = ids(&world, "--unknown").await;
    run(&world, "", &format!("resolve {} not-done", unknown[0])).await.unwrap();
    run(&world, "", &format!("resolve {} done", &unknown[1][..12])).await.unwrap();
    world.check(&[(&charge(1), "replayed"), (&charge(2), "done")]).await;
    assert!(ids(&world, "--unknown").await.is_empty());
    assert!(run(&world, "", "resolve xyz done").await.unwrap_err().contains("no entry"));
}
