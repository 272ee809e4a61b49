//! The `ledger` subcommand.

use clap::Parser;

use super::*;

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    args: LedgerArgs,
}

async fn run(fixture: &Fixture, service: &str, line: &str) -> Result<String, String> {
    let words = ["ledger", "--state", &fixture.scratch.state].into_iter();
    let line = Line::parse_from(words.chain(line.split_whitespace()));
    (line.args.report(service).await).map_err(|error| error.to_string())
}

async fn ids(fixture: &Fixture, flags: &str) -> Vec<String> {
    let listing = run(fixture, "", &format!("list --format json {flags}")).await;
    let listing: Value = serde_json::from_str(&listing.unwrap()).unwrap();
    let entries = listing["entries"].as_array().unwrap();
    entries.iter().map(|entry| entry["id"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn entries_are_listed_as_plain_text() {
    let fixture = Fixture::new([unclear()]).await;
    fixture.ask(&charge(1)).await;
    fixture.ask(&set_status("o1\x1b[2J", "closed")).await;
    let table = run(&fixture, "shop", "").await.unwrap();
    let lines: Vec<&str> = table.lines().collect();
    assert!(lines[1].contains("done") && lines[1].ends_with("PATCH /orders/o1%1B[2J"), "{table}");
    assert!(lines[2].contains("unknown") && lines[2].ends_with("POST /charges"), "{table}");
    assert_eq!(run(&fixture, "other", "").await.unwrap(), "No entries.");
    assert!(run(&fixture, "", "list --limit 1").await.unwrap().contains("There are more"));
}

#[tokio::test]
async fn resolving_decides_what_a_retry_does() {
    let fixture = Fixture::new([unclear()]).await;
    fixture.ask(&charge(1)).await;
    fixture.die_sending(&charge(2)).await;
    let in_flight = format!("resolve {} not-done", ids(&fixture, "").await[0]);
    assert!(run(&fixture, "", &in_flight).await.unwrap_err().contains("in_flight"));

    fixture.scratch.let_pass(MINUTE).await;
    let unknown = ids(&fixture, "--unknown").await;
    run(&fixture, "", &format!("resolve {} not-done", unknown[0])).await.unwrap();
    run(&fixture, "", &format!("resolve {} done", &unknown[1][..12])).await.unwrap();
    fixture.check(&[(&charge(1), "replayed"), (&charge(2), "done")]).await;
    assert!(ids(&fixture, "--unknown").await.is_empty());
    assert!(run(&fixture, "", "resolve xyz done").await.unwrap_err().contains("no entry"));
}
