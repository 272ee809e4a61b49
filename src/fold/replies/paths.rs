//! The fields that a jq expression reads, as far as its text tells.

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Term};
use jaq_core::path::Part;

use super::shape::EACH;

/// The keys that lead to a value, after `.` or the variable that they start from.
pub(super) type Path<'s> = Vec<&'s str>;

pub(super) const INPUT: &str = ".";
pub(super) const STEPS: &str = "$steps";

pub(super) fn read_by(expression: &str) -> Vec<Path<'_>> {
    let mut reader = Reader(Vec::new());
    if let Some(term) = jaq_core::load::parse(expression, |parser| parser.term()) {
        reader.follow(&term, Some(&vec![INPUT]));
    }
    reader.0
}

struct Reader<'s>(Vec<Path<'s>>);

impl<'s> Reader<'s> {
    /// Notes what `term` reads of its input, which is at `at`. Returns where its output is from.
    fn follow(&mut self, term: &Term<&'s str>, at: Option<&Path<'s>>) -> Option<Path<'s>> {
        match term {
            Term::Id => at.cloned(),
            Term::Var(name) => Some(vec![*name]),
            Term::Path(start, parts) => {
                let start = self.follow(start, at)?;
                let steps = parts.0.iter().map(|(part, _)| match part {
                    Part::Index(index) => key_of(index),
                    Part::Range(..) => EACH,
                });
                self.0.push(start.into_iter().chain(steps).collect());
                self.0.last().cloned()
            }
            Term::BinOp(left, BinaryOp::Pipe(None), right) => {
                let between = self.follow(left, at);
                self.follow(right, between.as_ref())
            }
            // A field may be set that is not there, and the right side may have another input.
            Term::BinOp(_, BinaryOp::Assign | BinaryOp::Update | BinaryOp::UpdateAlt, _) => None,
            Term::BinOp(left, _, right) => self.follow_all(vec![left, right], at),
            Term::Arr(Some(inner)) | Term::TryCatch(inner, _) => self.follow(inner, at),
            Term::Neg(inner) | Term::Fold(_, inner, ..) | Term::Def(_, inner) => {
                self.follow_all(vec![inner], at)
            }
            Term::IfThenElse(branches, otherwise) => {
                let terms = branches.iter().flat_map(|(condition, then)| [condition, then]);
                self.follow_all(terms.chain(otherwise.as_deref()).collect(), at)
            }
            Term::Str(_, parts) => {
                let terms = parts.iter().filter_map(|part| match part {
                    StrPart::Term(term) => Some(term),
                    _ => None,
                });
                self.follow_all(terms.collect(), at)
            }
            Term::Obj(members) => {
                for (key, value) in members {
                    match value {
                        Some(value) => _ = self.follow_all(vec![key, value], at),
                        None => self.0.extend(at.map(|at| [at, &[key_of(key)][..]].concat())),
                    }
                }
                None
            }
            Term::Call(name, arguments) => self.call(name, arguments, at),
            _ => None,
        }
    }

    /// Follows the terms of which a new value is made.
    fn follow_all(&mut self, all: Vec<&Term<&'s str>>, at: Option<&Path<'s>>) -> Option<Path<'s>> {
        all.into_iter().for_each(|term| drop(self.follow(term, at)));
        None
    }

    fn call(
        &mut self,
        name: &str,
        arguments: &[Term<&'s str>],
        at: Option<&Path<'s>>,
    ) -> Option<Path<'s>> {
        let item = at.map(|list| [list, &[EACH][..]].concat());
        // What the arguments run on, and whether the output is the input or some of its items.
        let (input, selects) = match (name, arguments) {
            ("map", [each]) => return self.follow(each, item.as_ref()),
            ("first" | "last", [source]) => return self.follow(source, at),
            ("all" | "any", [_]) => (item.as_ref(), false),
            ("first" | "last" | "reverse" | "select", _) => (at, true),
            ("group_by" | "max_by" | "min_by" | "sort_by" | "unique_by", _) => {
                (item.as_ref(), true)
            }
            _ => (None, false),
        };
        self.follow_all(arguments.iter().collect(), input);
        at.filter(|_| selects).cloned()
    }
}

/// The key that an index spells out. Any other index may lead to any item.
fn key_of<'s>(index: &Term<&'s str>) -> &'s str {
    let Term::Str(None, pieces) = index else { return EACH };
    if let [StrPart::Str(key)] = pieces.as_slice() { key } else { EACH }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_followed_until_the_value_is_a_new_one() {
        for (expression, paths) in [
            ("{id, by: .user.login} | .by", "..id ..user.login"),
            (".rows | map(select(.open).id)", "..rows ..rows.*.open ..rows.*.id"),
            ("sort_by(.age) | first | \"\\(.name)\"", "..*.age ..name"),
            ("to_entries[].key, $steps.a.b", "$steps.a.b"),
            (".new = 1 | .new", ""),
        ] {
            let read: Vec<_> = read_by(expression).iter().map(|path| path.join(".")).collect();
            assert_eq!(read.join(" "), paths, "{expression}");
        }
    }
}
