//! The part of an API that `--only` and `--exclude` ask for, as exclusions of a map.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use toolfold_runtime::surface::Effect;

use crate::api::{Api, Operation};
use crate::diagnostic::{Diagnostic, Result};
use crate::map::{Exclude, Map, Pattern};
use crate::text::prose;
use crate::{fold, infer};

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub only: Vec<Filter>,
    pub exclude: Vec<Filter>,
}

#[derive(Clone, Debug)]
pub(crate) enum Filter {
    Pattern(Pattern),
    Effect(Effect),
}

impl Selection {
    pub(crate) fn is_empty(&self) -> bool {
        self.only.is_empty() && self.exclude.is_empty()
    }

    /// The API without what is left out, and the exclusions that say so.
    pub(super) fn apply(&self, api: &Api) -> Result<(Api, Vec<Exclude>)> {
        let mut exclusions: Vec<Exclude> = Vec::new();
        for filter in &self.exclude {
            for pattern in filter.patterns(api)? {
                if exclusions.iter().all(|known| known.pattern != pattern) {
                    let reason = format!("left out with --exclude {filter}");
                    exclusions.push(Exclude::new(pattern, reason));
                }
            }
        }
        if !self.only.is_empty() {
            let kept = self.only.iter().map(|it| it.patterns(api)).collect::<Result<Vec<_>>>()?;
            let wanted = prose::either(self.only.iter().map(Filter::to_string));
            let reason = format!("not selected with --only {wanted}");
            let all = Exclude::new(Pattern::Glob("*".into()), reason);
            exclusions.push(Exclude { except: kept.concat(), ..all });
        }

        let mut kept = api.clone();
        kept.operations.retain(|it| {
            let fits = |pattern| fits(pattern, it);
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
        let mut placements = map.placements();
        let Some(placed) = placements.find(|it| whole.has(&it.endpoint) && !kept.has(&it.endpoint))
        else {
            return Ok(());
        };
        let message =
            format!("the map places `{}`, which --only or --exclude leaves out", placed.endpoint);
        let error = Diagnostic::error("usage", message).at(placed.origin.clone());
        Err(error
            .remedy("those flags shape a new map; in this one, write the pattern under `exclude`")
            .into())
    }
}

fn fits(pattern: &Pattern, operation: &Operation) -> bool {
    fold::matches(pattern, &operation.endpoint, &operation.tags)
}

impl Filter {
    /// What stands for it in a map, which is an error if that is no operation.
    fn patterns(&self, api: &Api) -> Result<Vec<Pattern>> {
        let patterns = match self {
            Self::Pattern(pattern) => vec![pattern.clone()],
            Self::Effect(effect) => spell_out(*effect, api),
        };
        match api.operations.iter().any(|it| patterns.iter().any(|pattern| fits(pattern, it))) {
            true => Ok(patterns),
            false => Err(self.unmatched(api).into()),
        }
    }

    fn unmatched(&self, api: &Api) -> Diagnostic {
        const MOST: usize = 8;
        let tags = api.operations.iter().flat_map(|it| &it.tags).map(|tag| format!("tag:{tag}"));
        let paths = api.operations.iter().map(|it| it.endpoint.path.clone());
        let mut known: BTreeSet<String> = tags.collect();
        if known.is_empty() || matches!(self, Self::Pattern(Pattern::Glob(_))) {
            known.extend(paths);
        }
        let known = prose::by_likeness(&self.to_string(), Vec::from_iter(known));
        let nearest = known.iter().take(MOST).map(|it| format!("`{it}`"));
        let remedy = match self {
            Self::Effect(_) => "drop the pattern".into(),
            Self::Pattern(_) => {
                format!("the nearest are {}", prose::list(&Vec::from_iter(nearest)))
            }
        };
        Diagnostic::error("unused-pattern", format!("no operation matches `{self}`")).remedy(remedy)
    }
}

/// A map has no pattern for an effect, since it may state another than the one inferred. A method
/// whose operations all have the effect is named whole, which also holds for later ones.
fn spell_out(effect: Effect, api: &Api) -> Vec<Pattern> {
    let mut by_method = BTreeMap::<_, Vec<_>>::new();
    api.operations.iter().for_each(|it| by_method.entry(&it.endpoint.method).or_default().push(it));
    let globs = by_method.into_iter().flat_map(|(method, all)| {
        let alike = all.iter().filter(|it| infer::effect(it).effect == effect);
        let endpoints: Vec<_> = alike.map(|it| it.endpoint.to_string()).collect();
        if endpoints.len() == all.len() { vec![format!("{method} /*")] } else { endpoints }
    });
    globs.map(Pattern::Glob).collect()
}

impl FromStr for Filter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().strip_prefix("effect:") {
            Some(name) => (Effect::ALL.into_iter())
                .find(|effect| effect.as_str().eq_ignore_ascii_case(name.trim()))
                .map(Self::Effect)
                .ok_or("the effects are read, create, update and delete"),
            None => (Pattern::parse(text).map(Self::Pattern))
                .ok_or("write tag:NAME, effect:NAME, or an endpoint such as \"* /admin/*\""),
        }
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pattern(pattern) => pattern.fmt(f),
            Self::Effect(effect) => write!(f, "effect:{effect}"),
        }
    }
}
