//! The rules of a policy file, and their verdict on one call.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Map, Value};
use serde_saphyr::Spanned;

use super::condition::{Condition, Patterns, Several, Truth};
use crate::common::json::is_blank;
use crate::common::words::{clip, listed};
use crate::model::surface::{Alias, Operation, Place};
use crate::{Caller, Effect};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Policy {
    #[serde(rename = "version")]
    _version: u32,
    /// Required, so that nobody has to guess what becomes of a call that no rule names.
    default: Fallback,
    /// The scopes that each scope includes.
    #[serde(default)]
    scopes: BTreeMap<String, Several<String>>,
    #[serde(default)]
    pub(super) rules: Vec<Spanned<Rule>>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Fallback {
    Allow,
    Deny,
}

#[derive(Deserialize)]
#[serde(try_from = "WrittenRule")]
pub(super) struct Rule {
    kind: Kind,
    pub when: Matcher,
    pub unless: Option<Matcher>,
    reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Allow,
    Deny,
    Confirm,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRule {
    allow: Option<Matcher>,
    deny: Option<Matcher>,
    confirm: Option<Matcher>,
    unless: Option<Matcher>,
    reason: Option<String>,
}

/// Holds when all that it names does. An empty list stands for a key that was left out.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Matcher {
    subject: Patterns,
    issuer: Patterns,
    scope: Several<String>,
    pub tool: Patterns,
    pub action: Patterns,
    pub operation: Patterns,
    effect: Several<Effect>,
    pub arguments: BTreeMap<String, Condition>,
}

/// What rules can see of a call.
#[derive(Clone, Copy)]
pub(super) struct Facts<'a> {
    pub caller: &'a Caller,
    pub scopes: &'a BTreeSet<String>,
    pub tool: &'a str,
    pub via: Option<&'a str>,
    pub aliases: &'a [Alias],
    /// The action's own name and its full one.
    pub action: [&'a str; 2],
    pub endpoint: &'a str,
    pub effect: Effect,
    pub arguments: Values<'a>,
    /// Whether it needs no `allow` rule, as it has been granted under another name.
    pub is_granted: bool,
}

/// The arguments of a call or, where they are not known, the case to go by.
#[derive(Clone, Copy)]
pub(super) enum Values<'a> {
    Given(&'a Map<String, Value>, &'a Operation),
    Best,
    Worst,
    /// The best for a denial, which can still come later, and the worst for a confirmation.
    Unforeseen,
}

/// What a call that is allowed still needs.
pub(crate) enum Permission {
    Free,
    /// A person's consent, perhaps for a stated reason.
    Confirm(Option<String>),
}

impl Policy {
    /// Doubt counts against a call, but for an action that is only being listed. The error is the
    /// reason for a denial, as a sentence.
    pub(super) fn judge(&self, facts: &Facts) -> Result<Permission, String> {
        let (to_grant, to_restrict) = match facts.arguments {
            Values::Given(..) | Values::Worst => (Truth::Yes, Truth::Doubtful),
            Values::Best | Values::Unforeseen => (Truth::Doubtful, Truth::Yes),
        };
        let first = |kind, least| self.of_kind(kind).find(|rule| rule.test(facts) >= least);
        if let Some(rule) = first(Kind::Deny, to_restrict) {
            return Err(rule.denial());
        }
        let needs_grant = self.default == Fallback::Deny && !facts.is_granted;
        if needs_grant && first(Kind::Allow, to_grant).is_none() {
            return Err(self.lack_of_grant(facts));
        }
        let confirm = match facts.arguments {
            Values::Unforeseen => first(Kind::Confirm, Truth::Doubtful),
            _ => first(Kind::Confirm, to_restrict),
        };
        Ok(confirm.map_or(Permission::Free, |rule| Permission::Confirm(rule.reason.clone())))
    }

    /// These scopes and all that they include.
    pub(super) fn implied_by(&self, scopes: &[String]) -> BTreeSet<String> {
        let mut pending = scopes.to_vec();
        let mut all = BTreeSet::new();
        while let Some(scope) = pending.pop() {
            let included = self.scopes.get(&scope);
            if all.insert(scope) {
                pending.extend(included.into_iter().flat_map(|it| it.0.clone()));
            }
        }
        all
    }

    /// The scopes that can only widen what a caller may do.
    #[cfg(feature = "http")]
    pub fn granting_scopes(&self) -> Vec<String> {
        let allowing = self.of_kind(Kind::Allow).map(|rule| &rule.when);
        let exempting = self.of_kind(Kind::Deny).filter_map(|it| it.unless.as_ref());
        let named = allowing.chain(exempting).flat_map(|it| &it.scope.0);
        let all: BTreeSet<_> = named.chain(self.scopes.keys()).cloned().collect();
        all.into_iter().collect()
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Rule> {
        (self.rules.iter().map(|rule| &rule.value)).filter(move |rule| rule.kind == kind)
    }

    /// Names what the nearest `allow` rule lacks.
    fn lack_of_grant(&self, facts: &Facts) -> String {
        let mut near = (self.of_kind(Kind::Allow).map(|rule| &rule.when))
            .filter(|when| when.test_identity(facts) && when.test_action(facts) == Truth::Yes);
        let lack = near.find_map(|when| {
            if !when.test_scope(facts) {
                return Some(format!("it needs the scope {}.", when.scope.0.join(" or ")));
            }
            let names = when.argument_names()?;
            Some(format!("the policy allows it only with other values of {names}."))
        });
        lack.unwrap_or_else(|| "no rule of the policy allows it to this caller.".into())
    }
}

impl Rule {
    fn test(&self, facts: &Facts) -> Truth {
        let exempt = (self.unless.as_ref()).map_or(Truth::No, |it| it.test(facts));
        // Moving an action, as `usage` does, must not free it from a rule about its former place.
        let aliases = if self.kind == Kind::Allow { &[] } else { facts.aliases };
        let former = aliases.iter().filter(|alias| alias.operation.is_none()).map(|alias| {
            let tool = alias.tool.as_deref().unwrap_or(facts.tool);
            let name = alias.action.as_deref().unwrap_or(facts.action[0]);
            self.when.test(&Facts { tool, action: [name, &format!("{tool}.{name}")], ..*facts })
        });
        former.fold(self.when.test(facts), Truth::max).min(!exempt)
    }

    fn denial(&self) -> String {
        let names = (self.when.argument_names()).or_else(|| self.unless.as_ref()?.argument_names());
        let values = names.map_or_else(String::new, |it| format!(" with these values of {it}"));
        format!("the policy denies it{values}{}.", in_brackets(self.reason.as_deref()))
    }
}

/// A rule's reason, as a message quotes it.
pub(super) fn in_brackets(reason: Option<&str>) -> String {
    reason.map_or_else(String::new, |reason| format!(" ({})", clip(reason, 500)))
}

impl TryFrom<WrittenRule> for Rule {
    type Error = &'static str;

    fn try_from(written: WrittenRule) -> Result<Self, Self::Error> {
        let (kind, when) = match (written.allow, written.deny, written.confirm) {
            (Some(when), None, None) => (Kind::Allow, when),
            (None, Some(when), None) => (Kind::Deny, when),
            (None, None, Some(when)) => (Kind::Confirm, when),
            _ => {
                return Err("a rule has exactly one of `allow`, `deny` and `confirm`, \
                     as in `deny: {effect: delete}`");
            }
        };
        Ok(Self { kind, when, unless: written.unless, reason: written.reason })
    }
}

/// Whether `path` names a field of a body that the call gives whole, where no rule can read it.
fn may_be_in_document(path: &str, given: &Map<String, Value>, operation: &Operation) -> bool {
    let is_named = |name: &str| path == name || path.split('.').next() == Some(name);
    let is_given = |name: &str| given.get(name).is_some_and(|it| !is_blank(it));
    operation.placed(Place::Body).any(|field| is_named(&field.name))
        && operation.placed(Place::WholeBody).any(|whole| is_given(&whole.name))
}

impl Matcher {
    fn test(&self, facts: &Facts) -> Truth {
        let values = (self.arguments.iter()).map(|(path, condition)| match facts.arguments {
            Values::Given(arguments, operation) => {
                let declared = operation.arguments.iter().find(|it| it.name == *path);
                let absent = declared.filter(|_| !arguments.contains_key(path));
                let assumed = absent.and_then(|it| it.schema.get("default"));
                if may_be_in_document(path, arguments, operation) {
                    return Truth::Doubtful;
                }
                condition.test(arguments, path).max(condition.test_assumed(assumed))
            }
            Values::Best | Values::Worst | Values::Unforeseen => Truth::Doubtful,
        });
        let caller = Truth::from(self.test_identity(facts) && self.test_scope(facts));
        values.fold(caller.min(self.test_action(facts)), Truth::min)
    }

    fn test_identity(&self, facts: &Facts) -> bool {
        self.subject.admit(&facts.caller.subject) && self.issuer.admit(&facts.caller.issuer)
    }

    fn test_scope(&self, facts: &Facts) -> bool {
        self.scope.admit(|scope| facts.scopes.contains(scope))
    }

    /// A rule about the tool that was only the way in can restrict a call, but not grant it.
    fn test_action(&self, facts: &Facts) -> Truth {
        let tool = match facts.via {
            _ if self.tool.admit(facts.tool) => Truth::Yes,
            Some(via) if self.tool.admit(via) => Truth::Doubtful,
            _ => Truth::No,
        };
        let rest = facts.action.iter().any(|name| self.action.admit(name))
            && self.operation.admit(facts.endpoint)
            && self.effect.admit(|effect| *effect == facts.effect);
        tool.min(rest.into())
    }

    fn argument_names(&self) -> Option<String> {
        let names = self.arguments.keys().map(|name| format!("`{name}`"));
        (!self.arguments.is_empty()).then(|| listed(names, 200))
    }
}
