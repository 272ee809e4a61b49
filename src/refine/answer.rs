//! Reads a model's answers, and amends the outline with each field of them that is valid.

use std::collections::{HashMap, HashSet};

use serde_json::{Map as Object, Value};
use toolfold_runtime::surface::Effect;

use super::entry::{Entry, MAX_NAME};
use super::question::Question;
use super::rating;
use crate::fold::Property;
use crate::infer::Verb;
use crate::map::Budget;
use crate::text::prose;

const MAX_NOUN: usize = 32;
const MAX_DESCRIPTION: usize = 120;
const MAX_KEYWORDS: usize = 6;
/// The chance that a call gives the first input that an answer names, and how it falls from there.
const FIRST_NEED: f64 = 0.7;
const NEXT_NEED: f64 = 0.9;
/// What is left of the offline chance of an input that an answer passes over.
const PASSED_OVER: f64 = 0.25;

pub(super) type Answer = Object<String, Value>;

/// How much of the answers was of use.
#[derive(Default)]
pub(crate) struct Tally {
    pub asked: usize,
    /// The actions that got a valid rating.
    pub answered: usize,
    /// Each reply and field that was passed over, in words.
    pub faults: Vec<String>,
}

pub(super) fn amend(entries: &mut [Entry<'_>], questions: &[Question], budget: Budget) -> Tally {
    let mut weights: Vec<f64> = entries.iter().map(Entry::weight).collect();
    weights.sort_by(|a, b| b.total_cmp(a));
    let mut names: HashSet<String> = entries.iter().map(|entry| entry.id.clone()).collect();
    let mut tally = Tally::default();
    for question in questions {
        if let Some(Err(reason)) = &question.reply {
            tally.faults.push(reason.clone());
        }
        let objects = objects(question.answer());
        let by = |key: &str, has: &str| -> HashMap<&str, &Answer> {
            let objects = objects.iter().filter(|it| it.contains_key(has));
            objects.filter_map(|it| Some((it.get(key)?.as_str()?, it))).collect()
        };
        let (answers, merges) = (by("id", "id"), by("area", "into"));
        for entry in entries.get_mut(question.entries.clone()).unwrap_or_default() {
            let id = entry.id.clone();
            let merge = entry.lead().and_then(|lead| merges.get(&*lead.area)).copied();
            let mut fields = Fields { id: &id, answer: merge, tally: &mut tally };
            let area = fields.get("into", area);
            fields.answer = answers.get(&*id).copied();

            let rating = fields.get("rate", rate);
            let rank = weights.partition_point(|weight| *weight > entry.weight());
            let scale = rating::weight(rating, rank, weights.len(), budget)
                / entry.weight().max(f64::MIN_POSITIVE);
            entry.rows.iter_mut().for_each(|row| row.weight *= scale);
            amend_effect(entry, fields.get("effect", |it| serde_json::from_value(it.clone()).ok()));
            amend_needs(entry, &mut fields);
            amend_words(entry, &mut fields, area, &mut names);
            tally.asked += 1;
            tally.answered += usize::from(rating.is_some());
        }
    }
    tally
}

/// The answers in `text`, whatever prose, fences or brackets stand around them.
pub(super) fn objects(mut text: &str) -> Vec<Answer> {
    let mut found = Vec::new();
    while let Some(rest) = text.find('{').and_then(|start| text.get(start..)) {
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<Answer>();
        let object = stream.next().and_then(Result::ok);
        let object = object.filter(|it| it.contains_key("id") || it.contains_key("into"));
        let end = if object.is_some() { stream.byte_offset() } else { 1 };
        text = rest.get(end..).unwrap_or_default();
        found.extend(object);
    }
    found
}

struct Fields<'a> {
    id: &'a str,
    answer: Option<&'a Answer>,
    tally: &'a mut Tally,
}

impl Fields<'_> {
    fn get<T>(&mut self, field: &str, valid: impl FnOnce(&Value) -> Option<T>) -> Option<T> {
        let value = self.answer?.get(field).filter(|it| !it.is_null() && *it != "")?;
        valid(value).or_else(|| self.reject(field, value))
    }

    /// The valid items of a list.
    fn list<T>(&mut self, field: &str, valid: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
        let items = self.get(field, |value| value.as_array().cloned())?;
        let checked = items.iter().filter_map(|it| valid(it).or_else(|| self.reject(field, it)));
        Some(checked.collect::<Vec<_>>()).filter(|kept| !kept.is_empty() || items.is_empty())
    }

    fn reject<T>(&mut self, field: &str, value: &Value) -> Option<T> {
        let value = prose::line(prose::head(&value.to_string(), MAX_NAME));
        self.tally.faults.push(format!("`{field}` of {} cannot be {value}", self.id));
        None
    }
}

/// An effect is only ever raised, and not against the map's word. All else is put to the user.
fn amend_effect(entry: &mut Entry<'_>, answer: Option<Effect>) {
    let now = entry.effect;
    if let Some(effect) = answer.filter(|it| *it != now && Some(*it) != entry.suggested) {
        entry.suggested = Some(effect);
        entry.review = Some(if effect > now && !entry.states_effect && !entry.is_held {
            (entry.effect, entry.action.settings.effect) = (effect, Some(effect));
            format!("a model raised the effect from `{now}` to `{effect}`")
        } else {
            format!("a model suggests `effect: {effect}`; it stays `{now}` unless you say so")
        });
    }
    for row in &mut entry.rows {
        // With a doubt, the packer goes by this effect and not by the lock's.
        (row.effect, row.doubt) = (entry.effect, Some(String::new()));
    }
}

fn amend_needs(entry: &mut Entry<'_>, fields: &mut Fields<'_>) {
    let input = |name: &Value| {
        let is_named = |it: &&Property| [&it.key, &it.name, &it.input].iter().any(|it| name == *it);
        entry.optional.iter().find(is_named).map(|property| property.input.clone())
    };
    let Some(needs) = fields.list("needs", input) else { return };
    let chances = entry.rows.iter_mut().flat_map(|row| row.needs.values_mut());
    chances.for_each(|chance| *chance *= PASSED_OVER);
    let chances = std::iter::successors(Some(FIRST_NEED), |chance| Some(chance * NEXT_NEED));
    let whole = entry.weight();
    for (input, chance) in needs.iter().zip(chances) {
        // The chance is the action's, so the rows that have the input make up for the others.
        let takers = entry.rows.iter_mut().filter(|row| row.needs.contains_key(input));
        let takers: Vec<_> = takers.collect();
        let share = takers.iter().map(|row| row.weight).sum::<f64>() / whole;
        takers.into_iter().for_each(|row| _ = row.needs.insert(input.clone(), chance / share));
    }
}

fn amend_words(
    entry: &mut Entry<'_>,
    fields: &mut Fields<'_>,
    merged_area: Option<String>,
    names: &mut HashSet<String>,
) {
    let is_taken_for_a_read =
        entry.effect < Effect::Delete && entry.suggested == Some(Effect::Read);
    let may_read = entry.effect == Effect::Read || is_taken_for_a_read;
    let name = fields.get("name", |value| {
        let name = identifier(value, MAX_NAME).filter(|name| may_read || !reads(name))?;
        (name == entry.id || names.insert(name.clone())).then_some(name)
    });
    let area = fields.get("area", area).or(merged_area);
    let subject = fields.get("subject", |value| phrase(value).map(|it| it.replace('_', " ")));
    let description = fields.get("description", description);
    let mut keywords = fields.list("keywords", phrase).unwrap_or_default();
    keywords.truncate(MAX_KEYWORDS);

    let Some(lead) = entry.lead().cloned() else { return };
    let (own, edits) = (&entry.action, entry.edits);
    let own_area = own.area.as_deref().map(crate::infer::snake).filter(|_| edits.area);
    let area = own_area.filter(|it| !it.is_empty()).or(area).unwrap_or(lead.area);
    for row in &mut entry.rows {
        row.action.clone_from(name.as_ref().unwrap_or(&lead.action));
        row.area.clone_from(&area);
        row.subject.clone_from(subject.as_ref().unwrap_or(&lead.subject));
        row.description.clone_from(if edits.description { &own.description } else { &description });
        row.keywords.clone_from(if edits.keywords { &own.keywords } else { &keywords });
    }
}

fn rate(value: &Value) -> Option<u8> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    (0..=rating::HIGHEST).find(|rating| f64::from(*rating) == number)
}

fn reads(name: &str) -> bool {
    name.split('_').next().and_then(Verb::named).is_some_and(|verb| verb.effect == Effect::Read)
}

fn area(value: &Value) -> Option<String> {
    identifier(&value.as_str()?.to_lowercase().replace([' ', '-'], "_").into(), MAX_NOUN)
}

/// A name in snake case.
pub(super) fn identifier(value: &Value, max_bytes: usize) -> Option<String> {
    let name = value.as_str().filter(|name| name.len() <= max_bytes)?;
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    (name.starts_with(char::is_alphabetic) && name.split('_').all(is_word)).then(|| name.to_owned())
}

/// A few words, with no punctuation that could make a sentence of them.
fn phrase(value: &Value) -> Option<String> {
    let phrase = prose::line(value.as_str()?);
    let is_plain = phrase.chars().all(|c| c.is_alphanumeric() || " -_'/".contains(c));
    (is_plain && (1..=MAX_NOUN).contains(&phrase.chars().count())).then_some(phrase)
}

/// One plain line, which points to no address.
fn description(value: &Value) -> Option<String> {
    let line = prose::plain(value.as_str().filter(|it| it.chars().count() <= MAX_DESCRIPTION)?);
    (!line.is_empty() && !line.contains("://")).then_some(line)
}
