//! Seeded maps that use every field and are full of text that YAML treats specially.

use serde_json::{Value, json};
use toolfold_runtime::surface::{
    Effect, FailureRule, HeaderSource, KeySlot, Paging, PagingStyle, Place,
};

use crate::map::*;

const PIECES: [&str; 46] = [
    "order",
    " ",
    "  ",
    "no",
    "null",
    "~",
    "1.10",
    "0x1f",
    ".inf",
    "2024-01-01",
    ": ",
    ":",
    " #",
    "#",
    "- ",
    "? ",
    ",",
    "{",
    "}",
    "[",
    "]",
    "&a",
    "*a",
    "!t",
    "|",
    ">",
    "'",
    "\"",
    "\\",
    "%",
    "@",
    "`",
    "\n",
    "\r",
    "\t",
    "\0",
    "\u{85}",
    "\u{a0}",
    "\u{2028}",
    "\u{feff}",
    "é🦀",
    "---",
    "<<",
    "\n\n",
    "A sentence that is long enough to be wrapped once it has been said twice or so over.",
    " and another",
];

pub fn arbitrary(seed: u64) -> Map {
    Dice { rng: fastrand::Rng::with_seed(seed), serial: 0 }.map()
}

struct Dice {
    rng: fastrand::Rng,
    serial: usize,
}

impl Dice {
    fn map(&mut self) -> Map {
        Map {
            version: (),
            spec: self.text(),
            overlays: self.some(0, Self::text),
            name: self.maybe(Self::text),
            env_prefix: self.maybe(Self::name),
            base_url: self.maybe(Self::text),
            instructions: self.maybe(Self::text),
            headers: self.some(0, |dice| (dice.name(), dice.header())),
            budget: Budget {
                max_tools: self.rng.usize(1..99),
                max_tokens: self.rng.usize(1..9999),
            },
            operation_aliases: self.rng.bool(),
            defaults: self.settings(),
            tools: self.some(0, Self::tool),
            on_demand: self.some(0, |dice| Action { named: dice.rng.bool(), ..dice.action() }),
            exclude: self.some(0, Self::exclusion),
            origin: Origin::default(),
        }
    }

    fn header(&mut self) -> HeaderSource {
        let name = self.name();
        self.pick([HeaderSource::Value("1.10".into()), HeaderSource::Env(name)])
    }

    fn exclusion(&mut self) -> Exclude {
        let name = self.name();
        let pattern = self.pick([Pattern::Glob(format!("* /{name}/{{id}}/*")), Pattern::Tag(name)]);
        let except = self.pick([Vec::new(), vec![Pattern::Glob("GET /a/{id}".into())]]);
        Exclude { pattern, reason: self.text(), except, origin: Origin::default() }
    }

    fn tool(&mut self) -> Tool {
        Tool {
            name: self.name(),
            title: self.maybe(Self::text),
            description: self.maybe(Self::text),
            not_for: self.some(0, |dice| (dice.name(), dice.text())),
            returns: self.maybe(Self::text),
            aliases: self.some(0, Self::name),
            settings: self.settings(),
            actions: self.some(1, Self::action),
            origin: Origin::default(),
        }
    }

    fn action(&mut self) -> Action {
        let by = self.maybe(Self::name);
        let mut placements: Vec<Placement> = self.some(1, |dice| dice.placement(by.is_some()));
        if let [only] = placements.as_mut_slice() {
            // A lone operation's settings are written as its action's, which means the same.
            only.settings = Settings::default();
        }
        Action {
            result: None,
            name: self.name(),
            description: self.maybe(Self::text),
            area: self.maybe(Self::text),
            named: false,
            keywords: self.some(0, Self::text),
            aliases: self
                .maybe(|dice| vec![dice.name(), "a.b".into(), "a.".into()])
                .unwrap_or_default(),
            by,
            settings: self.settings(),
            inputs: Default::default(),
            placements,
            origin: Origin::default(),
        }
    }

    fn placement(&mut self, has_case: bool) -> Placement {
        let (name, tail) = (self.name(), self.pick(["", "/{id}", "#x", "?a=b,c", ":run", " #é"]));
        Placement {
            endpoint: format!("POST /{name}{tail}").parse().unwrap(),
            step: None,
            case: has_case.then(|| self.key()),
            aliases: self.maybe(|dice| vec![dice.name()]).unwrap_or_default(),
            settings: self.settings(),
            review: None,
            origin: Origin::default(),
        }
    }

    fn settings(&mut self) -> Settings {
        let settings = self.maybe(|dice| Settings {
            effect: dice.maybe(|dice| dice.pick(Effect::ALL)),
            convergent: dice.flag(),
            idempotency_key: dice.maybe(|dice| KeySlot {
                place: dice.pick([Place::Header, Place::Query, Place::Body]),
                name: dice.name(),
            }),
            done_window: dice.maybe(|dice| dice.pick([0, 59, 600, 7200, u64::MAX])),
            key_window: dice.maybe(|dice| dice.rng.u64(..9) * 60),
            unknown_window: dice.maybe(|dice| dice.rng.u64(..9) * 43_200),
            fields: dice.maybe(|dice| dice.some(0, Self::text)),
            listed: dice.maybe(|dice| vec!["query:a".to_owned(); dice.rng.usize(..2)]),
            merge: dice.maybe(Self::prior_read),
            decode: dice.maybe(|dice| dice.some(0, Self::text)),
            max_bytes: dice.maybe(|dice| dice.rng.usize(1..)),
            paging: dice.maybe(Self::paging),
            failure: dice.maybe(Self::failure),
            arguments: dice.some(0, |dice| (dice.key(), dice.argument())),
            origin: Origin::default(),
        });
        settings.unwrap_or_default()
    }

    fn prior_read(&mut self) -> PriorRead {
        let operation = format!("GET /{}/{{id}}", self.name()).parse().unwrap();
        PriorRead { operation, with: self.some(0, |dice| (dice.key(), dice.text().into())) }
    }

    fn paging(&mut self) -> Paging {
        use PagingStyle::*;
        Paging {
            style: self.pick([Auto, None, Cursor, Page, Offset]),
            parameter: self.maybe(Self::text),
            next: self.maybe(Self::text),
            items: self.maybe(Self::text),
            total: self.maybe(Self::text),
        }
    }

    fn failure(&mut self) -> FailureRule {
        let when = FailureRule::When {
            field: self.text(),
            equals: self.maybe(Self::value),
            message: self.maybe(Self::text),
        };
        self.pick([FailureRule::Never, when])
    }

    fn argument(&mut self) -> ArgumentSettings {
        let pins = [(Some(self.value()), None), (None, Some(self.name()))];
        let (pin, hide) = (self.maybe(|dice| dice.pick(pins)), self.flag());
        let binds = pin.is_some() || hide.is_some();
        let (pin, pin_env) = pin.unwrap_or_default();
        let lookup = self.maybe(|dice| Lookup {
            read: dice.prior_read(),
            by: dice.text(),
            value: dice.text(),
        });
        ArgumentSettings {
            encode: self.maybe(|_| Encoding::Base64).filter(|_| lookup.is_none()),
            lookup,
            name: self.maybe(Self::name),
            description: self.maybe(Self::text),
            default: self.maybe(Self::value).filter(|_| !binds),
            values: self.maybe(|dice| dice.some(1, Self::value)),
            hide,
            pin,
            pin_env,
            listed: self.flag(),
            slashes: self.flag(),
            origin: Origin::default(),
        }
    }

    fn value(&mut self) -> Value {
        let (key, text) = (self.text(), self.text());
        let nested = json!({key: [text, {"a": [text, []]}, [text, {}]]});
        self.pick([json!(null), json!(false), json!(-1.5), json!(u64::MAX), json!(text), nested])
    }

    fn text(&mut self) -> String {
        (0..self.rng.usize(..6)).map(|_| self.pick(PIECES)).collect()
    }

    /// Text that no other key has.
    fn key(&mut self) -> String {
        self.text() + &self.name()
    }

    fn name(&mut self) -> String {
        self.serial += 1;
        format!("name_{}", self.serial)
    }

    fn flag(&mut self) -> Option<bool> {
        self.maybe(|dice| dice.rng.bool())
    }

    fn pick<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        self.rng.choice(choices).unwrap()
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.rng.u8(..3) == 0).then(|| make(self))
    }

    fn some<T, C: FromIterator<T>>(
        &mut self,
        least: usize,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> C {
        (0..self.rng.usize(least..4)).map(|_| make(self)).collect()
    }
}
