//! The part of an API that `--only` and `--exclude` ask for, as exclusions of a map.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::api::Api;
use crate::diagnostic::{Diagnostic, Result};
use crate::fold;
use crate::map::{Exclude, Map, Pattern, Placement};
use crate::text::prose;

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub only: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
}

impl Selection {
    pub(crate) fn is_empty(&self) -> bool {
        self.only.is_empty() && self.exclude.is_empty()
    }

    /// The API without what is left out, and the exclusions that say so.
    pub(super) fn apply(&self, api: &Api) -> Result<(Api, Vec<Exclude>)> {
        let is_idle =
            |pattern: &&Pattern| !api.operations.iter().any(|it| fold::matches(pattern, it));
        if let Some(pattern) = self.exclude.iter().chain(&self.only).find(is_idle) {
            return Err(unmatched(pattern, api).into());
        }
        let left_out =
            |it: &Pattern| Exclude::new(it.clone(), format!("left out with --exclude {it}"));
        let mut exclusions: Vec<Exclude> = self.exclude.iter().unique().map(left_out).collect();
        if !self.only.is_empty() {
            let wanted = prose::either(self.only.iter().map(Pattern::to_string));
            let reason = format!("not selected with --only {wanted}");
            let all = Exclude::new(Pattern::Glob("*".into()), reason);
            exclusions.push(Exclude { except: self.only.clone(), ..all });
        }

        let mut kept = api.clone();
        kept.operations.retain(|it| {
            let fits = |pattern| fold::matches(pattern, it);
            !exclusions.iter().any(|it| fits(&it.pattern) && !it.except.iter().any(fits))
        });
        if kept.operations.is_empty() {
            let error = Diagnostic::error("usage", "--only and --exclude leave no operation");
            return Err(error.remedy("drop or narrow one of the patterns").into());
        }
        Ok((kept, exclusions))
    }

    /// Refuses a map that places what the flags leave out, as only a proposal heeds them.
    pub(super) fn check_heeded_by(&self, map: &Map, whole: &Api) -> Result<()> {
        let (kept, _) = self.apply(whole)?;
        let is_left_out = |it: &&Placement| whole.has(&it.endpoint) && !kept.has(&it.endpoint);
        let Some(placed) = map.placements().find(is_left_out) else { return Ok(()) };
        let message =
            format!("the map places `{}`, which --only or --exclude leaves out", placed.endpoint);
        let remedy = "those flags shape a new map; in this one, write the pattern under `exclude`";
        Err(Diagnostic::error("usage", message).at(&placed.origin).remedy(remedy).into())
    }
}

fn unmatched(pattern: &Pattern, api: &Api) -> Diagnostic {
    const MOST: usize = 8;
    let tags = api.operations.iter().flat_map(|it| &it.tags).map(|tag| format!("tag:{tag}"));
    let paths = api.operations.iter().map(|it| it.endpoint.path.clone());
    let mut known: BTreeSet<String> = tags.collect();
    if known.is_empty() || matches!(pattern, Pattern::Glob(_)) {
        known.extend(paths);
    }
    let known = prose::by_likeness(&pattern.to_string(), Vec::from_iter(known));
    let nearest = known.iter().take(MOST).map(|it| format!("`{it}`"));
    let remedy = match pattern {
        Pattern::Effect(_) => "drop the pattern".into(),
        _ => format!("the nearest are {}", prose::list(&Vec::from_iter(nearest))),
    };
    Diagnostic::error("unused-pattern", format!("no operation matches `{pattern}`")).remedy(remedy)
}
