//! `toolfold eval --live`, with a scripted model and an API that keeps state.

use std::sync::Mutex;

use serde_json::{Value, json};

use super::lines;
use crate::support::{Answer, Api, Scratch};

const SPEC: &str = r"
openapi: 3.0.3
info: {title: Notes, version: '1'}
paths:
  /notes:
    get:
      operationId: listNotes
      parameters: [{name: page, in: query, schema: {type: integer}}]
      responses: {'200': {description: Notes}}
    post:
      operationId: createNote
      requestBody:
        content: {application/json: {schema: {type: object, properties: {text: {type: string}}}}}
      responses: {'201': {description: The note}}
    delete:
      operationId: deleteNotes
      responses: {'204': {description: Gone}}
";
const MAP: &str = "
version: 1
spec: openapi.yaml
tools:
  write_notes: {description: Add a note., actions: {create: POST /notes}}
exclude:
  GET /notes: not for models
  DELETE /notes: too grave
";

/// It starts with two notes, one on each page, and again once the file `reset` appears.
fn notes(scratch: &Scratch) -> Api {
    let seed = || vec![json!({"text": "a"}), json!({"text": "b"})];
    let (notes, reset) = (Mutex::new(seed()), scratch.path("reset"));
    Api::start(move |request| {
        let mut notes = notes.lock().unwrap();
        if std::fs::remove_file(&reset).is_ok() {
            *notes = seed();
        }
        if request.method == "POST" {
            notes.push(request.json());
            return Some(Answer::json(201, &json!({"id": fastrand::u32(..)})));
        }
        let page = request.target.split_once("page=").map_or(1, |(_, it)| it.parse().unwrap());
        let answer = Answer::json(200, &json!([notes[page - 1]]));
        let next = format!("</notes?page={}>; rel=\"next\"", page + 1);
        Some(if page < notes.len() { answer.with("link", &next) } else { answer })
    })
}

/// Writes the query as a note and says so. At `twice` it repeats the call, and at `loop` never ends.
fn complete(body: &Value) -> Value {
    let messages = body["messages"].as_array().unwrap();
    let (query, turn) = (messages[1]["content"].as_str().unwrap(), (messages.len() - 2) / 2);
    let is_folded = body["tools"][0]["function"]["name"] == "write_notes";
    let tool = if is_folded { "write_notes" } else { "create_note" };
    let call = match (query, turn) {
        ("loop", _) => Some(("list_notes", json!({}))),
        (_, 0) | ("twice", 1) => Some((tool, json!({"text": query}))),
        _ => None,
    };
    let message = call.map_or(json!({"role": "assistant", "content": "<b>Noted"}), |(name, it)| {
        let function = json!({"name": name, "arguments": it.to_string()});
        json!({"role": "assistant", "tool_calls": [{"id": "1", "function": function}]})
    });
    json!({"choices": [{"message": message}]})
}

/// It is finished if the API ends with one more note, of this text.
fn job(query: &str, text: &str) -> Value {
    let expect = format!(r#"map(.text) == ["a", "b", "{text}"]"#);
    json!({"query": query, "verify": [{"operation": "GET /notes", "expect": expect}]})
}

struct Setup {
    scratch: Scratch,
    api: Api,
    model: Api,
}

impl Setup {
    fn new(jobs: impl IntoIterator<Item = Value>) -> Self {
        let scratch = Scratch::new();
        scratch.write("openapi.yaml", SPEC).write("toolfold.yaml", MAP);
        scratch.write("jobs.jsonl", lines(jobs));
        let model = Api::start(|request| Some(Answer::json(200, &complete(&request.json()))));
        Self { api: notes(&scratch), model, scratch }
    }

    fn words(&self, flags: &str) -> String {
        let (api, model) = (&self.api.url, &self.model.url);
        format!(
            "eval toolfold.yaml jobs.jsonl --live --base-url {api} --model m --provider-url {model} {flags}"
        )
    }

    /// Answers the exported requests as a batch service would, and says how many there were.
    fn answer_batch(&self) -> usize {
        let requests = self.scratch.read("batch.jsonl");
        let results = requests.lines().map(|line| {
            let line: Value = serde_json::from_str(line).unwrap();
            json!({"custom_id": line["custom_id"], "response": {"body": complete(&line["body"])}})
        });
        self.scratch.write("results.jsonl", lines(results));
        requests.lines().count()
    }

    fn journal(&self) -> String {
        let folder = self.scratch.path(".toolfold/eval-cache.live");
        let paths = std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
        let mut journals = paths.filter(|it| it.extension().is_some_and(|it| it == "jsonl"));
        journals.next().unwrap().display().to_string()
    }
}

const RESET: &str = "--reset echo>reset";

fn column(report: &Value, surface: usize, key: &str) -> Value {
    let trials = report["surfaces"][surface]["trials"].as_array().unwrap();
    trials.iter().map(|it| it[key].clone()).collect()
}

#[test]
fn jobs_are_judged_by_state_and_by_the_answer_in_every_arm() {
    let mut unanswered = job("x", "x");
    unanswered["answer"] = r"\b3\b".into();
    let jobs = [job("x", "x"), job("y", "z"), unanswered, job("twice", "twice"), job("loop", "x")];
    let setup = Setup::new(jobs);
    let words = setup.words(&format!("{RESET} --max-turns 3"));
    let ran = setup.scratch.run(&format!("{words} --format json"), 0);
    let report = ran.json();

    // Only the map's server keeps a repeated write from the API, and has no tool to list notes.
    assert_eq!(column(&report, 0, "finished"), json!([true, false, false, true, false]));
    assert_eq!(column(&report, 1, "finished"), json!([true, false, false, false, false]));
    assert_eq!(column(&report, 0, "errors"), json!([0, 0, 0, 0, 3]));
    assert_eq!(report["surfaces"][1]["tools"], 1, "what the map excludes stays out");
    assert_eq!(column(&report, 0, "faults")[4][0], "no answer in 3 turns");
    let folded = &report["surfaces"][0];
    assert_eq!(folded["tokens"]["listing"], folded["listing_tokens"].as_u64().unwrap() * 12);
    assert_eq!(setup.api.writes(), 9);

    let sent = (setup.api.seen().len(), setup.model.seen().len());
    let again = setup.scratch.run(&format!("{words} --min-accuracy 50%"), 1);
    again.says(&["Kept 10 verdicts", "2 of 5, 40.0% (12-77)", "1 won, 0 lost", "folded, line 2"]);
    setup.scratch.run(&format!("{words} --format markdown"), 0).says(&["| Calls a job |"]);
    assert_eq!((setup.api.seen().len(), setup.model.seen().len()), sent);

    setup.scratch.write("a.json", &ran.stdout).write("b.json", &ran.stdout);
    let page =
        setup.scratch.run("review toolfold.yaml --format html --eval a.json --eval b.json", 0);
    page.says(&["<th>folded (b.json)</th>", "&lt;b&gt;Noted", "create_note"]);
    assert!(!page.stdout.contains("<b>Noted"));
}

#[test]
fn batches_send_each_write_once() {
    for (flags, sizes) in [(RESET, vec![1; 4]), ("", vec![2; 2])] {
        let asked = |query| json!({"query": query, "answer": "Noted"});
        let setup = Setup::new([asked("x"), asked("y")]);
        let words = setup.words(&format!("{flags} --no-unfolded --export batch.jsonl"));
        let mut ran = setup.scratch.run(&words, 0);
        for size in sizes {
            assert_eq!(setup.answer_batch(), size);
            setup.scratch.run(&format!("{words} --import results.jsonl"), 0);
            ran = setup.scratch.run(&format!("{words} --import results.jsonl"), 0);
        }
        ran.says(&["2 of 2"]);
        assert_eq!((setup.api.writes(), setup.model.seen().len()), (2, 0));
    }
}

#[test]
fn an_old_answer_is_not_acted_on_again() {
    let setup = Setup::new([job("x", "x")]);
    let words = setup.words("--export batch.jsonl");
    setup.scratch.run(&words, 0).says(&["one tool per operation is not played"]);
    setup.answer_batch();
    let words = format!("{words} --import results.jsonl");
    setup.scratch.run(&words, 0);
    let changed = setup.scratch.run(&format!("{words} --max-turns 9"), 2);
    changed.says(&["has written to the API before", "jobs.jsonl:1"]);
    std::fs::remove_dir_all(setup.scratch.path(".toolfold/eval-cache.live")).unwrap();
    setup.scratch.run(&words, 0).says(&["Wrote 1 request"]);
    assert_eq!(setup.api.writes(), 1);
}

#[test]
fn a_write_that_was_cut_short_is_sent_again_only_after_a_reset() {
    for (flags, status, writes) in [("", 2, 1), (RESET, 0, 2)] {
        let setup = Setup::new([job("x", "x")]);
        let words = setup.words(&format!("{flags} --no-unfolded --min-accuracy 1"));
        setup.scratch.run(&words, 0);
        let journal = setup.scratch.read(&setup.journal());
        let torn = journal.find("{\"answered\"").unwrap() + 5;
        setup.scratch.write(&setup.journal(), &journal[..torn]);
        let said = if status == 0 { "1 of 1" } else { "stopped during a write" };
        setup.scratch.run(&words, status).says(&[said]);
        assert_eq!(setup.api.writes(), writes);
    }
}

#[test]
fn a_bad_file_is_refused_by_line_before_anything_is_sent() {
    let read = |read: Value| json!({"query": "x", "verify": [read]});
    let setup = Setup::new([
        job("x", "x"),
        read(json!({"operation": "DELETE /notes", "expect": "true"})),
        read(json!({"operation": "GET /note", "expect": "true"})),
        read(json!({"operation": "GET /notes", "expect": ".["})),
        read(json!({"operation": "GET /notes", "with": {"jq": "1"}, "expect": "true"})),
        read(json!({"operation": "GET /notes", "with": {"page": "one"}, "expect": "true"})),
        json!({"query": "x", "answer": "("}),
        json!({"query": "x", "verfy": [], "answer": "x"}),
        json!({"query": "x"}),
    ]);
    let ran = setup.scratch.run(&setup.words(RESET), 2);
    ran.says(&["may write", "did you mean `GET /notes`", "no jq program", "`jq` is no input"]);
    ran.says(&["does not suit", "no pattern", "unknown field `verfy`", "nothing would judge it"]);
    (2..=9).for_each(|line| ran.says(&[&format!("jobs.jsonl:{line}")]));
    assert!(setup.api.seen().is_empty() && setup.model.seen().is_empty());
    assert!(!setup.scratch.path("reset").exists());
}

#[test]
fn nothing_is_asked_without_an_api_to_work_on() {
    let mut setup = Setup::new([job("x", "x")]);
    let unnamed = setup.words("").replace(&format!("--base-url {}", setup.api.url), "");
    let mut command = setup.scratch.command(&unnamed);
    crate::support::Ran::from(command.env("TOOLFOLD_BASE_URL", &setup.api.url), 2)
        .says(&["--base-url"]);
    setup.scratch.run(&setup.words("--against toolfold.yaml"), 2).says(&["add --reset"]);
    setup.scratch.run(&setup.words(&format!("{RESET} --estimate")), 0).says(&["2 requests"]);
    setup.scratch.run(&setup.words("--reset no-such-command"), 2).says(&["--reset failed"]);
    setup.api = Api::always(401, json!({}));
    setup.scratch.run(&setup.words(""), 2).says(&["cannot read `GET /notes`"]);
    assert!(setup.model.seen().is_empty() && !setup.scratch.path("reset").exists());
}
