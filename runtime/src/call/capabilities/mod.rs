//! The built-in `list_capabilities`: searches actions, browses areas and shows whole schemas.

mod detail;
mod found;
mod hit;
mod outline;

use std::collections::{BTreeMap, HashSet};
use std::sync::OnceLock;

use serde_json::{Map, Value, json};

use crate::call::policy::Grants;
use crate::call::search;
use crate::common::json::is_filler;
use crate::common::suggest::{by_likeness, evidently_meant};
use crate::common::words::{clip, listed};
use crate::model::catalog::{Catalog, Entry, Target};
use crate::model::surface::Builtin;
use crate::{Call, Failure};

/// About 1,500 tokens of JSON.
const ANSWER_BYTES: usize = 5600;
/// The room that `more` takes.
const FRAME_BYTES: usize = 300;
/// How many hits an answer has at least, where there are so many.
const FEWEST_HITS: usize = 5;

/// What is learnt in one pass over all actions, on first use.
#[derive(Default)]
pub(crate) struct Capabilities(OnceLock<Directory>);

struct Directory {
    index: search::Index,
    /// The area of each entry of the catalog.
    areas: Vec<String>,
}

#[derive(Clone, Default)]
struct Inquiry {
    query: Option<String>,
    area: Option<String>,
    action: Option<String>,
    offset: usize,
}

impl Capabilities {
    /// The envelope that answers a call with these arguments.
    pub fn answer(&self, grants: &Grants, arguments: Map<String, Value>) -> Result<Value, Failure> {
        let inquiry = Inquiry::read(arguments)?;
        if let Some(action) = &inquiry.action {
            return detail::show(grants, action, &inquiry);
        }
        let directory = self.0.get_or_init(|| Directory::of(grants.catalog));
        let area =
            (inquiry.area.as_deref()).map(|area| directory.area_named(grants, area, &inquiry));
        match (&inquiry.query, area.transpose()?) {
            (Some(query), area) => Ok(directory.search(grants, query, area, &inquiry)),
            (None, Some(area)) => Ok(directory.browse(grants, area, &inquiry)),
            (None, None) => Ok(directory.overview(grants, &inquiry)),
        }
    }
}

impl Directory {
    fn of(catalog: &Catalog) -> Self {
        let mut index = search::Index::builder();
        let mut areas = Vec::new();
        for entry in &catalog.entries {
            let action = entry.glimpse();
            let tool = catalog.tool_of(entry).map(|it| it.listing.name.as_str());
            index.add(tool, &action, &catalog.schemas);
            let area = Some(action.area.as_str()).filter(|area| !area.is_empty());
            areas.push(area.or(tool).unwrap_or("other").to_owned());
        }
        let index = index.finish();
        Self { index, areas }
    }

    fn search(&self, grants: &Grants, query: &str, area: Option<&str>, inquiry: &Inquiry) -> Value {
        let catalog = grants.catalog;
        let mut seen = HashSet::new();
        let ranked = (found::named(catalog, query).into_iter().chain(self.index.rank(query)))
            .filter(|hit| seen.insert((hit.action, hit.operation)))
            .filter(|hit| area.is_none() || self.areas.get(hit.action).map(String::as_str) == area)
            .filter(|hit| {
                let entry = catalog.entries.get(hit.action);
                entry.is_some_and(|entry| grants.shows_part(entry, hit.operation))
            });
        found::answer(grants, ranked.collect(), inquiry)
    }

    fn browse(&self, grants: &Grants, area: &str, inquiry: &Inquiry) -> Value {
        let targets: Vec<_> = (self.filed(grants).filter(|(_, it)| *it == area))
            .flat_map(|(entry, _)| Target::all(grants.catalog, entry))
            .filter(|target| grants.shows_operation(target))
            .collect();
        inquiry.page(targets.iter().skip(inquiry.offset).map(hit::brief), targets.len())
    }

    fn overview(&self, grants: &Grants, inquiry: &Inquiry) -> Value {
        let sizes = self.area_sizes(grants);
        let rows = (sizes.iter().skip(inquiry.offset))
            .map(|(area, size)| json!({"area": area, "actions": size}));
        inquiry.page(rows, sizes.len())
    }

    fn area_named(&self, grants: &Grants, name: &str, inquiry: &Inquiry) -> Result<&str, Failure> {
        let areas: Vec<&str> = self.area_sizes(grants).into_keys().collect();
        let exact = areas.iter().find(|area| **area == name);
        if let Some(area) = exact.or_else(|| areas.iter().find(|it| it.eq_ignore_ascii_case(name)))
        {
            return Ok(area);
        }
        let corrected = Inquiry {
            area: evidently_meant(name, areas.iter().copied()).map(str::to_owned),
            ..inquiry.clone()
        };
        let known = listed(by_likeness(name, areas), 1000);
        let message = format!("There is no area `{}`. The areas: {known}.", clip(name, 80));
        Err(Failure::invalid(message).with_next(corrected.call()))
    }

    fn area_sizes(&self, grants: &Grants) -> BTreeMap<&str, usize> {
        let mut sizes = BTreeMap::new();
        for (_, area) in self.filed(grants) {
            *sizes.entry(area).or_default() += 1;
        }
        sizes
    }

    /// The entries that the caller may see, each with its area.
    fn filed<'s, 'c>(&'s self, grants: &Grants<'c>) -> impl Iterator<Item = (&'c Entry, &'s str)> {
        (grants.catalog.entries.iter().zip(&self.areas))
            .filter(|(entry, _)| grants.shows(entry))
            .map(|(entry, area)| (entry, area.as_str()))
    }
}

impl Inquiry {
    fn read(arguments: Map<String, Value>) -> Result<Self, Failure> {
        let mut inquiry = Self::default();
        let mut problems = Vec::new();
        for (name, value) in arguments.into_iter().filter(|(_, value)| !is_filler(value)) {
            let text = value.as_str().map_or_else(|| value.to_string(), |it| clip(it.trim(), 1000));
            let words = Some(text.clone()).filter(|text| !text.is_empty());
            match (name.as_str(), text.trim_end_matches(".0").parse()) {
                ("query", _) => inquiry.query = words,
                ("area", _) => inquiry.area = words,
                ("action", _) => inquiry.action = words,
                ("offset", Ok(offset)) => inquiry.offset = offset,
                ("offset", Err(_)) => {
                    problems.push("`offset` must be a whole number from 0".into())
                }
                _ => problems.push(format!("there is no argument `{}`", clip(&name, 64))),
            }
        }
        if problems.is_empty() {
            return Ok(inquiry);
        }
        let problems = listed(problems, 1000);
        Err(Failure::invalid(format!(
            "This tool takes query, area, action and offset: {problems}."
        )))
    }

    fn call(&self) -> Call {
        let texts = [("query", &self.query), ("area", &self.area), ("action", &self.action)];
        let given =
            (texts.into_iter()).filter_map(|(name, text)| Some((name, text.clone()?.into())));
        let offset = (self.offset > 0).then(|| ("offset", self.offset.into()));
        Call::of(Builtin::Search.name(), given.chain(offset))
    }

    /// An envelope with as many of the rows, which start at the offset, as an answer has room for.
    fn page(&self, rows: impl Iterator<Item = Value>, total: usize) -> Value {
        let mut spent = FRAME_BYTES;
        let fitting = rows.enumerate().take_while(|(place, row)| {
            spent += size(row);
            *place < FEWEST_HITS || spent <= ANSWER_BYTES
        });
        let data: Vec<_> = fitting.map(|(_, row)| row).collect();
        self.envelope(data.len(), data, total)
    }

    fn envelope(&self, shown: usize, data: Vec<Value>, total: usize) -> Value {
        let offset = self.offset.saturating_add(shown);
        if offset >= total {
            return json!({"data": data});
        }
        let next = Self { offset, ..self.clone() }.call();
        json!({"data": data, "more": {"shown": shown, "total": total, "next": next}})
    }
}

/// The bytes that a value takes in a list or an object, with its comma.
fn size(value: &Value) -> usize {
    crate::common::json::size(value) + 1
}
