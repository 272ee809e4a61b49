//! Whether one write may have undone another, judged by their paths. In doubt, it may have.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::intent::Intent;
use crate::common::english::words;
use crate::common::template;
use crate::common::template::Piece::{self, Literal, Variable};
use crate::common::words::head;
use crate::model::surface::{Argument, Binding, Operation, Place};

const ESCAPED: &AsciiSet = &CONTROLS.add(b'/').add(b'{').add(b'}').add(b'%');
const LONGEST_ID: usize = 200;
/// Ids that stand for some other id.
const ALIASES: [&str; 6] = ["me", "self", "current", "default", "latest", "primary"];
/// What a path calls a value that grants access, in the singular.
const SECRETS: [&str; 9] =
    ["code", "credential", "invitation", "invite", "key", "password", "secret", "session", "token"];
const SHORTEST_SECRET: usize = 12;
/// Stands for a value that is not stored, and so may be any.
const WITHHELD: &str = "*";

/// The path that a write addresses, with its ids kept in braces: `/orders/{o1}/cancel`.
pub(super) fn resource(intent: &Intent<'_>) -> String {
    let Operation { endpoint, arguments, .. } = intent.operation;
    let id = |name: &str| {
        let argument =
            arguments.iter().find(|it| it.wire.place == Place::Path && it.wire.name == name)?;
        let value = intent.request.arguments.get(&argument.name)?;
        let id = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if is_secret(&endpoint.path, argument, &id) {
            return Some(WITHHELD.into());
        }
        Some(utf8_percent_encode(head(&id, LONGEST_ID), ESCAPED).to_string())
    };
    template::fill(&endpoint.path, |name| format!("{{{}}}", id(name).unwrap_or(name.into())))
}

/// Whether the operator pinned it from the environment, or the path calls it a secret: by the
/// parameter's name, or by the segment before it.
fn is_secret(template: &str, argument: &Argument, value: &str) -> bool {
    let name = &argument.wire.name;
    let before = template.split(&format!("{{{name}}}")).next().unwrap_or_default();
    let segment = before.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let names_a_secret = |word: &String| SECRETS.contains(&word.trim_end_matches('s'));
    matches!(argument.binding, Binding::PinEnv(_))
        || value.len() >= SHORTEST_SECRET
            && words(&format!("{segment} {name}")).iter().any(names_a_secret)
}

/// Whether a change to `later` may have undone the write to `earlier`, whose request and reply
/// hold the texts `mentioned`.
pub(super) fn may_undo(later: &str, earlier: &str, mentioned: &[&str]) -> bool {
    let (later, earlier) = (segments(later), segments(earlier));
    let (mut later, mut earlier) = (later.as_slice(), earlier.as_slice());
    let mut within_one_item = false;
    while let ([left, later_rest @ ..], [right, earlier_rest @ ..]) = (later, earlier) {
        match (left, right) {
            (Variable(left), Variable(right)) if are_distinct(left, right) => return false,
            (Variable(_), Variable(_)) => within_one_item = true,
            (Literal(_), Literal(_)) if left == right => {}
            (Literal(_), Literal(_)) if !within_one_item => {
                return !are_separate_collections(later, earlier, mentioned);
            }
            _ => return true,
        }
        (later, earlier) = (later_rest, earlier_rest);
    }
    // One path leads to the other.
    true
}

fn segments(path: &str) -> Vec<Piece<'_>> {
    let mut found = Vec::new();
    for piece in template::pieces(path) {
        match piece {
            Literal(text) => found.extend(text.split('/').filter(|it| !it.is_empty()).map(Literal)),
            id => found.push(id),
        }
    }
    found
}

/// A number and a name may be one item, as may `me` and anyone, or a list and its member. A folder
/// holds its files.
fn are_distinct(left: &str, right: &str) -> bool {
    let is_number = |id: &str| id.bytes().all(|byte| byte.is_ascii_digit());
    let is_vague = |id: &str| ALIASES.contains(&id) || id.contains([',', '*', '[']);
    let folder = |id: &str| format!("{}%2f", id.trim_end_matches("%2F").to_ascii_lowercase());
    let holds = |outer: &str, inner: &str| folder(inner).starts_with(&folder(outer));
    !holds(left, right)
        && !holds(right, left)
        && is_number(left) == is_number(right)
        && !is_vague(left)
        && !is_vague(right)
}

/// Whether the change is to a named item of one collection, and the write to another collection
/// and silent about that item.
fn are_separate_collections(later: &[Piece], earlier: &[Piece], mentioned: &[&str]) -> bool {
    let is_mentioned =
        |id: &str| id.contains('%') || mentioned.iter().any(|text| text.contains(id));
    let names_an_item = |path: &[Piece]| path.iter().any(|part| matches!(part, Variable(_)));
    let is_collection = matches!(earlier, [Literal(noun)] if noun.ends_with('s'));
    let touches = |segment: &Piece| match segment {
        Variable(id) => is_mentioned(id),
        Literal(word) => earlier.iter().any(|other| share_a_stem(word, *other)),
    };
    names_an_item(later) && (is_collection || names_an_item(earlier)) && !later.iter().any(touches)
}

fn share_a_stem(word: &str, other: Piece) -> bool {
    let stem = |word: &str| word.trim_end_matches('s').to_ascii_lowercase();
    matches!(other, Literal(other)
        if stem(word).contains(&stem(other)) || stem(other).contains(&stem(word)))
}

#[cfg(test)]
mod tests {
    use super::may_undo;

    #[test]
    fn in_doubt_it_is_related() {
        for (earlier, later) in [
            ("/orders", "/orders/{o1}"),
            ("/orders/{o1}", "/orders/{O1}"),
            ("/files/{docs%2Fa.txt}", "/files/{docs}"),
            ("/files/{docs%2Fa.txt}", "/files/{docs%2F}"),
            ("/orders/{o1}/close", "/orders/{o1}/reopen"),
            ("/orders/{o1}:close", "/orders/{o1}:reopen"),
            ("/orders/{o1}/notes", "/orders"),
            ("/issues/{1}/comments", "/issues/comments/{5}"),
            ("/user/repos", "/repos/{ann}/{site}"),
            ("/users/{ann}", "/users/{42}"),
            ("/users/{me}", "/users/{ann}"),
            ("/chat.postMessage", "/chat.delete"),
            ("/charges", "/refunds"),
            ("/signup", "/users/{7}"),
            ("/checkouts", "/orders/{mentioned}"),
        ] {
            assert!(may_undo(later, earlier, &["is mentioned"]), "{earlier} then {later}");
        }
    }

    #[test]
    fn other_items_and_other_collections_are_not() {
        for (earlier, later) in [
            ("/orders/{o1}", "/orders/{o2}"),
            ("/files/{docs2%2Fa.txt}", "/files/{docs}"),
            ("/repos/{ann}/{site}/issues", "/repos/{ann}/{blog}"),
            ("/v1/charges", "/v1/orders/{o1}"),
            ("/users/{7}/keys", "/orders/{o1}/cancel"),
        ] {
            assert!(!may_undo(later, earlier, &["ch_1"]), "{earlier} then {later}");
        }
    }
}
