//! Compiles and runs a program, which has no way to the environment or to files.

use jaq_core::compile::Undefined;
use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Filter, Vars};
use jaq_json::Val;
use serde_json::Value;

use super::values;
use crate::common::words::clip;

/// The built-in functions that tell of the machine.
const WITHHELD: [&str; 3] = ["env", "localtime", "strflocaltime"];
/// An error may quote all of the data.
const ERROR_BYTES: usize = 400;
const NO_IMPORTS: &str = "nothing can be imported";
/// What jq has, and `jaq` lacks or does otherwise.
const ADDED: &str = r#"
    def IN(candidates): . as $value | any(candidates; . == $value);
    def IN(values; candidates): any(values; IN(candidates));
    def INDEX(rows; key): [rows | {(key | tostring): .}] | add // {};
    def INDEX(key): INDEX(.[]; key);
    def from_entries: map({
        (.key // .name // .Key // .Name | tostring): (if has("Value") then .Value else .value end)
    }) | add // {};
    def with_entries(change): to_entries | map(change) | from_entries;
    def join($separator):
        [.[] | if . == null then "" else tostring end] | .[1:][] |= $separator + . | add // "";
    def @csv: map(if isstring then "\"" + gsub("\""; "\"\"") + "\"" end) | join(",");
    def @tsv: map(if isstring then
        gsub("\\\\"; "\\\\") | gsub("\t"; "\\t") | gsub("\n"; "\\n") | gsub("\r"; "\\r")
    end) | join("\t");
"#;

/// A compiled program. Nothing bounds it, so it is for the map's own expressions.
pub struct Program {
    filter: Filter<JustLut<Val>>,
    variables: usize,
}

impl Program {
    /// `variables` are named without their `$`.
    pub fn compile(source: &str, variables: &[&str]) -> Result<Self, String> {
        let variables: Vec<_> = variables.iter().map(|name| format!("${name}")).collect();
        let added = load::parse(ADDED, |parser| parser.defs());
        let definitions = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs());
        let loader = Loader::new(definitions.chain(added.into_iter().flatten()));
        let arena = Arena::default();
        let modules = loader
            .load(&arena, File { code: source, path: () })
            .map_err(|errors| first(errors.into_iter().filter_map(|(_, it)| misspelling(it))))?;
        // Data that is imported would take the place of a variable.
        load::import(&modules, |_| Err(String::new())).map_err(|_| NO_IMPORTS)?;
        let functions = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
        let compiled = Compiler::default()
            .with_funs(functions.filter(|(name, ..)| !WITHHELD.contains(name)))
            .with_global_vars(variables.iter().map(String::as_str))
            .compile(modules);
        let filter = compiled.map_err(|errors| {
            let undefined = errors.into_iter().flat_map(|(_, undefined)| undefined);
            first(undefined.map(|(name, kind)| match kind {
                Undefined::Filter(arity) => {
                    format!("there is no function `{name}/{arity}`")
                }
                _ => format!("there is no {} `{name}`", kind.as_str()),
            }))
        })?;
        Ok(Self { filter, variables: variables.len() })
    }

    /// All outputs for one input. `variables` are in the order in which they were named.
    pub fn run(&self, input: Value, variables: Vec<Value>) -> Result<Vec<Value>, String> {
        self.outputs(values::from_json(input), variables).collect()
    }

    pub(super) fn outputs(
        &self,
        input: Val,
        mut variables: Vec<Value>,
    ) -> impl Iterator<Item = Result<Value, String>> {
        variables.resize(self.variables, Value::Null);
        let variables = Vars::new(variables.into_iter().map(values::from_json));
        let context = Ctx::<JustLut<Val>>::new(&self.filter.lut, variables);
        self.filter.id.run((context, input)).map(|output| match output.map_err(|it| it.get_err()) {
            Ok(value) => values::to_json(&value),
            Err(Ok(error)) => Err(without_middle(&values::text(&error.into_val()))),
            Err(Err(_)) => Err("the program halted".into()),
        })
    }
}

/// The one output itself, or a list of any other number.
pub fn one_or_list(outputs: Vec<Value>) -> Value {
    <[Value; 1]>::try_from(outputs).map_or_else(Value::Array, |[only]| only)
}

fn first(mut messages: impl Iterator<Item = String>) -> String {
    clip(&messages.next().unwrap_or_default(), ERROR_BYTES)
}

fn misspelling(error: load::Error<&str>) -> Option<String> {
    let (expected, found) = match error {
        load::Error::Io(_) => return Some(NO_IMPORTS.into()),
        load::Error::Lex(errors) => errors.first().map(|(it, found)| (it.as_str(), *found))?,
        load::Error::Parse(errors) => errors.first().map(|(it, found)| (it.as_str(), *found))?,
    };
    Some(match found {
        "" => format!("expected {expected} at the end"),
        _ => format!("expected {expected} at `{}`", clip(found, 40)),
    })
}

/// What went wrong stands on both sides of the value that an error quotes.
fn without_middle(message: &str) -> String {
    let end = (message.len().saturating_sub(ERROR_BYTES / 4)..).find_map(|at| message.get(at..));
    match end.filter(|_| message.len() > ERROR_BYTES) {
        Some(end) => clip(message, ERROR_BYTES / 2) + end,
        None => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn run(source: &str, input: Value) -> Result<Value, String> {
        Ok(Program::compile(source, &["x"])?.run(input, vec![json!(7)])?.into())
    }

    #[test]
    fn programs_mean_what_they_do_in_jq() {
        let rows = json!([{"id": 1, "tag": "a\"b"}, {"id": 2, "tag": null}]);
        for (source, outputs) in [
            (".[].id + $x", json!([8, 9])),
            ("length / 2, 1 / 2, nan", json!([1, 0.5, null])),
            ("map(select(.id | IN(2, 3)).id)", json!([[2]])),
            ("INDEX(.id) | keys", json!([["1", "2"]])),
            ("map({(.id): true}) | add", json!([{"1": true, "2": true}])),
            (".[] | [.id, .tag] | @csv, @tsv", json!(["1,\"a\"\"b\"", "1\ta\"b", "2,", "2\t"])),
            ("map(.tag) | join(\"-\")", json!(["a\"b-"])),
            ("map({name: \"k\\(.id)\", value: .id}) | from_entries", json!([{"k1": 1, "k2": 2}])),
            (".[0].tag | test(\"^A\"; \"i\")", json!([true])),
            ("\"1970-01-02T00:00:00Z\" | fromdate", json!([86_400])),
        ] {
            assert_eq!(run(source, rows.clone()), Ok(outputs), "{source}");
        }
    }

    #[test]
    fn numbers_keep_their_digits() {
        let numbers = json!([u64::MAX, i64::MIN, 9_007_199_254_740_993_u64, 2.0, 0.1]);
        assert_eq!(run(".[]", numbers.clone()), Ok(numbers));
        assert_eq!(run(". + 1", json!(u64::MAX)), Ok(json!(["18446744073709551616"])));
    }

    #[test]
    fn mistakes_are_named_and_the_machine_is_out_of_reach() {
        for (source, message) in [
            (".[", "expected closing bracket at the end"),
            ("$y", "there is no variable `$y`"),
            ("env", "there is no function `env/0`"),
            ("$ENV", "there is no variable `$ENV`"),
            ("include \"a\"; .", NO_IMPORTS),
            ("import \"a\" as $a; $a", NO_IMPORTS),
            ("halt", "the program halted"),
            ("error(\"no\")", "no"),
        ] {
            assert_eq!(run(source, Value::Null), Err(message.into()), "{source}");
        }
        let message = run(".name", json!(["é".repeat(999)])).unwrap_err();
        assert!(message.ends_with("with \"name\"") && message.len() <= ERROR_BYTES, "{message}");
    }
}
