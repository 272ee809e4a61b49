//! The built-in `list_capabilities`: searches actions, browses areas and shows whole schemas.

mod detail;
mod hit;
mod inquiry;
mod matches;
mod outline;

use std::collections::{BTreeMap, HashSet};
use std::sync::OnceLock;

use serde_json::{Map, Value, json};

use crate::Failure;
use crate::call::policy::Grants;
use crate::call::search;
use crate::common::suggest::{by_likeness, evidently_meant};
use crate::common::words::{clip, listed};
use crate::model::catalog::{Catalog, Entry, Target};
use inquiry::Inquiry;

/// What is learnt in one pass over all actions, on first use.
#[derive(Default)]
pub(crate) struct Capabilities(OnceLock<Directory>);

struct Directory {
    index: search::Index,
    /// The area of each entry of the catalog.
    areas: Vec<String>,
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
        let mut areas = Vec::new();
        let actions = catalog.entries.iter().map(|entry| {
            let action = entry.action_uncached();
            let tool = catalog.tool_of(entry).map(|it| it.listing.name.as_str());
            let area = Some(action.area.as_str()).filter(|area| !area.is_empty());
            areas.push(area.or(tool).unwrap_or("other").to_owned());
            (tool, action)
        });
        let index = search::Index::new(actions, &catalog.schemas);
        Self { index, areas }
    }

    fn search(&self, grants: &Grants, query: &str, area: Option<&str>, inquiry: &Inquiry) -> Value {
        let catalog = grants.catalog;
        let mut seen = HashSet::new();
        let ranked = (matches::named(catalog, query).into_iter().chain(self.index.rank(query)))
            .filter(|hit| seen.insert((hit.action, hit.operation)))
            .filter(|hit| area.is_none() || self.areas.get(hit.action).map(String::as_str) == area)
            .filter(|hit| {
                let entry = catalog.entries.get(hit.action);
                entry.is_some_and(|entry| grants.shows_part(entry, hit.operation))
            });
        matches::answer(grants, ranked.collect(), inquiry)
    }

    fn browse(&self, grants: &Grants, area: &str, inquiry: &Inquiry) -> Value {
        let targets: Vec<_> = (self.shown(grants).filter(|(_, it)| *it == area))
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
        let found = exact.or_else(|| areas.iter().find(|area| area.eq_ignore_ascii_case(name)));
        if let Some(area) = found {
            return Ok(area);
        }
        let area = evidently_meant(name, areas.iter().copied()).map(str::to_owned);
        let corrected = Inquiry { area, ..inquiry.clone() };
        let known = listed(by_likeness(name, areas), 1000);
        let message = format!("There is no area `{}`. The areas: {known}.", clip(name, 80));
        Err(Failure::invalid(message).with_next(corrected.call()))
    }

    fn area_sizes(&self, grants: &Grants) -> BTreeMap<&str, usize> {
        let mut sizes = BTreeMap::new();
        for (_, area) in self.shown(grants) {
            *sizes.entry(area).or_default() += 1;
        }
        sizes
    }

    /// The entries that the caller may see, each with its area.
    fn shown<'s, 'c>(&'s self, grants: &Grants<'c>) -> impl Iterator<Item = (&'c Entry, &'s str)> {
        (grants.catalog.entries.iter().zip(&self.areas))
            .filter(|(entry, _)| grants.shows(entry))
            .map(|(entry, area)| (entry, area.as_str()))
    }
}
