//! Changes arranged for reading: by what they mean, with equal ones told once.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;
use strum::IntoStaticStr;
use toolfold_runtime::surface::{Effect, Endpoint};

use super::words::{self, Mark, Piece};
use crate::diff::{Change, Rule, Severity, Subject};

/// How many changes there are of each severity, and how many of them give power.
#[derive(Clone, Copy, Serialize)]
pub struct Summary {
    pub breaking: usize,
    pub gains_power: usize,
    pub warning: usize,
    pub info: usize,
}

impl Summary {
    pub(super) fn of(changes: &[Change]) -> Self {
        let count = |severity| changes.iter().filter(|it| it.severity == severity).count();
        Self {
            breaking: count(Severity::Breaking),
            gains_power: changes.iter().filter(|it| it.gains_power).count(),
            warning: count(Severity::Warning),
            info: count(Severity::Info),
        }
    }
}

/// Each change is told under the first of these that fits it. As text, it is its title.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Breaking,
    #[strum(to_string = "Gains power")]
    Power,
    #[strum(to_string = "Warnings")]
    Warning,
    #[strum(to_string = "Other changes")]
    Info,
}

#[derive(Serialize)]
pub struct Section {
    pub topic: Topic,
    pub title: &'static str,
    /// The number of changes, which may be more than that of entries.
    pub count: usize,
    pub entries: Vec<Entry>,
}

/// One change, with every place that it is made in.
#[derive(Serialize)]
pub struct Entry {
    pub rule: Rule,
    pub argument: Option<String>,
    pub message: String,
    /// The old value turning into the new one.
    pub pieces: Vec<Piece>,
    /// Whether the pieces are prose, rather than two whole values.
    pub is_prose: bool,
    pub places: Vec<Place>,
}

#[derive(Serialize)]
pub struct Place {
    /// `tool`, or `tool.action`.
    pub name: String,
    pub operation: Option<Endpoint>,
    pub effect: Option<Effect>,
}

pub(super) fn sections(changes: &[Change]) -> Vec<Section> {
    let section = |(topic, changes): (Topic, Vec<&Change>)| {
        let mut entries = IndexMap::new();
        for change @ Change { rule, subject, message, before, after, .. } in &changes {
            let entry = entries.entry((rule.name(), &subject.argument, message, before, after));
            entry.or_insert_with(|| Entry::of(change)).places.extend(Place::of(subject));
        }
        let entries = entries.into_values().collect();
        Section { topic, title: topic.into(), count: changes.len(), entries }
    };
    let by_topic = changes.iter().into_group_map_by(|change| Topic::of(change));
    by_topic.into_iter().map(section).sorted_by_key(|section| section.topic).collect()
}

impl Topic {
    fn of(change: &Change) -> Self {
        match change.severity {
            Severity::Breaking => Self::Breaking,
            _ if change.gains_power => Self::Power,
            Severity::Warning => Self::Warning,
            Severity::Info => Self::Info,
        }
    }
}

impl Entry {
    fn of(change: &Change) -> Self {
        let is_prose = matches!(change.rule, Rule::DescriptionChanged | Rule::ListingChanged);
        let pieces = match change.before.as_ref().zip(change.after.as_ref()) {
            Some((before, after)) if is_prose => words::compare(before, after),
            Some((before, after)) => {
                [(Mark::Removed, &**before), (Mark::Kept, " → "), (Mark::Added, after)]
                    .map(|(mark, text)| Piece { mark, text: text.to_owned() })
                    .into()
            }
            None => Vec::new(),
        };
        Self {
            rule: change.rule,
            argument: change.subject.argument.clone(),
            message: change.message.clone(),
            pieces,
            is_prose,
            places: Vec::new(),
        }
    }

    /// The pieces without most of what did not change.
    pub fn brief(&self) -> Vec<Piece> {
        words::brief(&self.pieces)
    }
}

impl Place {
    fn of(subject: &Subject) -> Option<Self> {
        let name = [subject.tool.as_ref()?].into_iter().chain(&subject.action).join(".");
        Some(Self { name, operation: subject.operation.clone(), effect: subject.effect })
    }
}
