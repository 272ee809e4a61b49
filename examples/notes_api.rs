//! The API of `specs/notes`, kept in memory: something to call with no account and no network.
//!
//! `cargo run --example notes_api [PORT]` serves it on 127.0.0.1, by default on port 7878.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{Path, RawQuery, State};
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::Mutex;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let port: u16 = std::env::args().nth(1).map_or(Ok(7878), |port| port.parse())?;
    let listener = TcpListener::bind(("127.0.0.1", port)).await?;
    println!("http://{}", listener.local_addr()?);

    let routes = Router::new()
        .route("/notes", get(list).post(create))
        .route("/notes/{id}", get(read).patch(update).delete(delete))
        .with_state(Arc::default());
    Ok(axum::serve(listener, routes).await?)
}

#[derive(Default)]
struct Notebook {
    notes: BTreeMap<u64, Note>,
    last_id: u64,
}

#[derive(Clone, Default, Serialize)]
struct Note {
    id: u64,
    title: String,
    text: String,
    archived: bool,
}

#[derive(Deserialize)]
struct Edit {
    title: Option<String>,
    text: Option<String>,
    archived: Option<bool>,
}

impl Edit {
    fn apply(self, note: &mut Note) -> Json<Note> {
        note.title = self.title.unwrap_or_else(|| note.title.clone());
        note.text = self.text.unwrap_or_else(|| note.text.clone());
        note.archived = self.archived.unwrap_or(note.archived);
        Json(note.clone())
    }
}

type Shared = State<Arc<Mutex<Notebook>>>;
type Problem = (StatusCode, Json<Value>);

async fn list(State(book): Shared, RawQuery(query): RawQuery) -> Json<Vec<Note>> {
    let query = query.unwrap_or_default();
    let filters: BTreeMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).collect();
    let archived = filters.get("archived").is_some_and(|value| value == "true");
    let words = filters.get("contains").map(|words| words.to_lowercase()).unwrap_or_default();
    let wanted = |note: &&Note| {
        let content = format!("{} {}", note.title, note.text).to_lowercase();
        note.archived == archived && content.contains(&words)
    };
    Json(book.lock().await.notes.values().filter(wanted).cloned().collect())
}

async fn create(State(book): Shared, Json(edit): Json<Edit>) -> (StatusCode, Json<Note>) {
    let mut book = book.lock().await;
    book.last_id += 1;
    let id = book.last_id;
    let note = book.notes.entry(id).or_insert(Note { id, ..Note::default() });
    (StatusCode::CREATED, edit.apply(note))
}

async fn read(State(book): Shared, Path(id): Path<u64>) -> Result<Json<Note>, Problem> {
    book.lock().await.notes.get(&id).cloned().map(Json).ok_or_else(|| missing(id))
}

async fn update(
    State(book): Shared,
    Path(id): Path<u64>,
    Json(edit): Json<Edit>,
) -> Result<Json<Note>, Problem> {
    book.lock().await.notes.get_mut(&id).map(|note| edit.apply(note)).ok_or_else(|| missing(id))
}

async fn delete(State(book): Shared, Path(id): Path<u64>) -> Result<StatusCode, Problem> {
    let removed = book.lock().await.notes.remove(&id);
    removed.map(|_| StatusCode::NO_CONTENT).ok_or_else(|| missing(id))
}

fn missing(id: u64) -> Problem {
    (StatusCode::NOT_FOUND, Json(json!({"message": format!("there is no note {id}")})))
}
