//! A link to the next page, in a header or the body, whose query holds the arguments.

use serde_json::{Map, Value};

use crate::common::json::text;
use crate::common::words::plain_name;
use crate::model::surface::Place;
use crate::result::paging::inputs::kind;
use crate::result::paging::links;
use crate::result::paging::names::{PAGES, POSITIONS, SIZES, has};
use crate::result::paging::page::{Next, Page};

pub(super) fn next(page: &Page) -> Option<Next> {
    let url = page.next_link()?;
    from_url(page, url).or_else(|| as_offset(page, url))
}

/// A `$skiptoken` that only counts the items so far says what an offset would.
fn as_offset(page: &Page, url: &str) -> Option<Next> {
    let argument = page.inputs.named("skip offset")?;
    let offset = page.given_number(argument).unwrap_or(0).checked_add(page.shown)?;
    let (_, token) = links::query(url).find(|(key, _)| plain_name(key) == "skiptoken")?;
    let counts =
        token.parse().is_ok_and(|count| count > 0 && [page.shown, offset].contains(&count));
    page.inputs.change(argument, &offset.into()).filter(|_| counts).map(Next::Arguments)
}

/// The arguments whose values differ in a link, if they carry its position.
pub(super) fn from_url(page: &Page, url: &str) -> Option<Next> {
    let is_position = |name: &str| POSITIONS.iter().any(|names| has(names, name));
    let (mut changes, mut linked) = (Map::new(), Vec::new());
    let (mut moves, mut may_move, mut loses_position) = (false, false, false);
    for (key, value) in links::query(url) {
        let name = plain_name(&key);
        let is_size = has(SIZES, &name);
        let argument =
            (page.inputs.find(|it| it.wire.place == Place::Query && it.wire.name == key))
                .or_else(|| page.inputs.named(&name))
                .filter(|it| !matches!(kind(it), "array" | "object"));
        let Some(argument) = argument else {
            let hints = ["cursor", "offset", "page", "skip"].iter().any(|it| name.contains(it));
            loses_position |= !is_size && (hints || is_position(&name));
            continue;
        };
        linked.push(&argument.name);
        // The API's own size may be more than its spec lets a call ask for.
        let most = argument.schema["maximum"].as_u64().unwrap_or(u64::MAX);
        if is_size && value.parse().is_ok_and(|size: u64| size > most) {
            continue;
        }
        if let Some(change) = page.inputs.change(argument, &value.as_ref().into()) {
            let is_new = !is_size && text(&argument.schema["default"]) != value;
            // `skip=0` beside a token is where the list starts.
            moves |= is_new && is_position(&name) && value != "0";
            may_move |= is_new;
            changes.extend(change);
        }
    }
    // An offset of the call would count again from the link's cursor.
    let stale = ["offset skip", PAGES].map(|names| page.inputs.named(names));
    for argument in stale.into_iter().flatten().filter(|it| !linked.contains(&&it.name)) {
        if moves && !argument.required && page.inputs.given(argument).is_some() {
            changes.insert(argument.name.clone(), Value::Null);
        }
    }
    (moves || (may_move && !loses_position)).then_some(Next::Arguments(changes))
}
