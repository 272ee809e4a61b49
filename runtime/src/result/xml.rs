//! XML replies, as JSON that can be narrowed and paged.
//!
//! An element is its text, or an object of its `@attributes`, its children and its `#text`. A child
//! that repeats is a list, as is one that its parent is named for or that the spec says may repeat.
//! A document that would lose something in this form stays text.

use std::collections::HashSet;

use encoding_rs::Encoding;
use quick_xml::escape::{resolve_xml_entity, unescape_with};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::common::english::plural;
use crate::common::media::essence;

/// With a list at each level, this is still within what a JSON parser reads back.
const MAX_DEPTH: usize = 60;
/// Bounds the memory that the names within one element take.
const MAX_NAMES: usize = 1000;

/// Whether a label is that of data in XML. Pictures and pages are of use only as they are written.
pub(super) fn is_data(label: &str) -> bool {
    let essence = essence(label);
    (essence.ends_with("/xml") || essence.ends_with("+xml"))
        && !essence.starts_with("image/")
        && !essence.contains("html")
}

/// The encoding that a document declares for itself.
pub(super) fn encoding(body: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(body).read_event() else { return None };
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    Some(Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?.output_encoding())
}

/// The text of XML or HTML with its entities resolved, or as it is if some are not understood.
pub(super) fn unescaped(text: &str) -> String {
    let resolve = |entity: &str| resolve_xml_entity(entity).or((entity == "nbsp").then_some(" "));
    unescape_with(text, resolve).map_or_else(|_| text.to_owned(), String::from)
}

/// The document as the text of JSON. No tree is built, as one takes many times the reply's size.
pub(super) fn to_json(text: &str, lists: &[String]) -> Option<String> {
    let mut reader = Reader::from_str(text.trim_start_matches('\u{feff}'));
    reader.config_mut().expand_empty_elements = true;
    let mut converter = Converter { reader, lists, json: Vec::with_capacity(text.len()) };
    converter.content("", Object::default(), 0)?;
    String::from_utf8(converter.json).ok().filter(|json| json.starts_with('{'))
}

struct Converter<'a> {
    reader: Reader<&'a [u8]>,
    /// The names of the elements that may repeat.
    lists: &'a [String],
    json: Vec<u8>,
}

/// The members that have been written for one element.
#[derive(Default)]
struct Object {
    names: HashSet<String>,
    /// The name of the last, and where its value starts.
    last: (String, usize),
    is_in_list: bool,
}

/// What an element may be, by its content.
#[derive(PartialEq)]
enum Role {
    Item,
    /// It holds one list or nothing, and so may only wrap a list's items.
    Wrapper,
}

impl Converter<'_> {
    fn element(&mut self, start: &BytesStart, depth: usize) -> Option<Role> {
        let mut object = Object::default();
        for attribute in start.attributes() {
            let attribute = attribute.ok()?;
            self.member(&mut object, &format!("@{}", attribute.key.into_inner()))?;
            self.string(&attribute.normalized_value(XmlVersion::Implicit1_0).ok()?)?;
        }
        self.content(start.local_name().into_inner(), object, depth)
    }

    /// Reads up to the end of an element, or at depth 0 of the document.
    fn content(&mut self, name: &str, mut object: Object, depth: usize) -> Option<Role> {
        let (mut text, mut has_children) = (String::new(), false);
        loop {
            match self.reader.read_event().ok()? {
                Event::Start(start) if depth < MAX_DEPTH && (depth > 0 || !has_children) => {
                    has_children = true;
                    self.member(&mut object, start.name().into_inner())?;
                    let (role, child) =
                        (self.element(&start, depth + 1)?, start.local_name().into_inner());
                    // Many specs forget to say that a list is wrapped.
                    let is_declared = || {
                        depth > 0 && role == Role::Item && self.lists.iter().any(|it| it == child)
                    };
                    if is_list_of(name, child) || is_declared() {
                        self.start_list(&mut object);
                    }
                }
                Event::Text(piece) => text += &piece.xml10_content(),
                Event::CData(piece) => text += &piece.xml10_content(),
                Event::GeneralRef(name) => match name.resolve_char_ref().ok()? {
                    Some(character) => text.push(character),
                    None => text += resolve_xml_entity(&name)?,
                },
                Event::Decl(_) => {}
                Event::End(_) => break,
                Event::Eof if depth == 0 => break,
                _ => return None,
            }
        }
        if object.names.is_empty() {
            self.string(&text)?;
            return Some(if text.trim_ascii().is_empty() { Role::Wrapper } else { Role::Item });
        }
        if has_children && !text.trim_ascii().is_empty() {
            // Text between children is prose, whose order matters.
            return None;
        }
        if !has_children && !text.is_empty() {
            self.member(&mut object, "#text")?;
            self.string(&text)?;
        }
        self.json.extend(if object.is_in_list { &b"]}"[..] } else { b"}" });
        let children = object.names.iter().filter(|name| !name.starts_with('@'));
        Some(if object.is_in_list && children.count() == 1 { Role::Wrapper } else { Role::Item })
    }

    /// Makes the last member a list, unless it is one.
    fn start_list(&mut self, object: &mut Object) {
        if !std::mem::replace(&mut object.is_in_list, true) {
            self.json.insert(object.last.1, b'[');
        }
    }

    /// Writes all that comes before a value. Only neighbours join a list: a name that comes back
    /// later would lose its place in the order.
    fn member(&mut self, object: &mut Object, name: &str) -> Option<()> {
        if !object.names.is_empty() && object.last.0 == name {
            self.start_list(object);
            self.json.push(b',');
            return Some(());
        }
        self.json.extend(std::mem::take(&mut object.is_in_list).then_some(b']'));
        self.json.push(if object.names.is_empty() { b'{' } else { b',' });
        self.string(name)?;
        self.json.push(b':');
        object.last = (name.into(), self.json.len());
        (object.names.len() < MAX_NAMES && object.names.insert(name.into())).then_some(())
    }

    fn string(&mut self, text: &str) -> Option<()> {
        serde_json::to_writer(&mut self.json, text).ok()
    }
}

/// Whether an element's name says that it lists such children, however few: `Tags` or `TagSet`.
fn is_list_of(parent: &str, child: &str) -> bool {
    let stem = ["List", "Set"].iter().find_map(|end| parent.strip_suffix(end));
    let is_plural = |name: &str| {
        name.len() > child.len() && name.eq_ignore_ascii_case(&plural(&child.to_ascii_lowercase()))
    };
    match stem {
        Some(stem) => stem.eq_ignore_ascii_case(child) || is_plural(stem) || child == "item",
        None => parent.ends_with('s') && (is_plural(parent) || child == "member"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn parse(text: &str) -> Option<Value> {
        Some(serde_json::from_str(&to_json(text, &["Contents".into(), "Grants".into()])?).unwrap())
    }

    #[test]
    fn data_becomes_json() {
        let text = r#"<?xml version="1.0"?>
            <t:teas xmlns:t="urn:tea">
              <tea id="007"><name>A &amp; B&#233;</name><note><![CDATA[<hot>]]> </note><empty/></tea>
              <tea id="8">Plain</tea>
            </t:teas>"#;
        let teas = json!([
            {"@id": "007", "name": "A & Bé", "note": "<hot> ", "empty": ""},
            {"@id": "8", "#text": "Plain"},
        ]);
        assert_eq!(parse(text), Some(json!({"t:teas": {"@xmlns:t": "urn:tea", "tea": teas}})));
    }

    #[test]
    fn a_list_of_one_is_a_list() {
        let text = "<Shelf><Boxes><Box>a</Box><Next/></Boxes><TagSet><Tag>b</Tag></TagSet></Shelf>";
        let shelf = json!({"Boxes": {"Box": ["a"], "Next": ""}, "TagSet": {"Tag": ["b"]}});
        assert_eq!(parse(text), Some(json!({"Shelf": shelf})));
    }

    #[test]
    fn what_the_spec_says_may_repeat_is_a_list_unless_it_wraps_one() {
        let text =
            "<Box><Contents><Key>a</Key></Contents><Grants n='1'><Grant>b</Grant></Grants></Box>";
        let expected = json!({"Contents": [{"Key": "a"}], "Grants": {"@n": "1", "Grant": ["b"]}});
        assert_eq!(parse(text), Some(json!({"Box": expected})));
    }

    #[test]
    fn what_json_would_damage_stays_text() {
        for text in [
            "<p>Very <b>hot</b> tea</p>",
            "<steps><boil/><wait/><boil/></steps>",
            "<a><!-- keep --></a>",
            "<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>",
            "<a b='1' b='2'/>",
            "<a><b></a>",
            "<a>",
            "<a/><a/>",
            "no markup",
            &format!("{}{}", "<a>".repeat(999), "</a>".repeat(999)),
            &format!("<all>{}</all>", (0..2000).map(|it| format!("<a{it}/>")).collect::<String>()),
        ] {
            assert_eq!(parse(text), None, "{text:.40}");
        }
    }

    #[test]
    fn a_declaration_names_the_encoding() {
        let named = |name: &str| {
            let head = format!("<?xml version='1.0' encoding='{name}'?><a>");
            encoding(&[head.as_bytes(), b"\xc1\xfa</a>"].concat()).map(Encoding::name)
        };
        assert_eq!(["gbk", "utf-16", "x"].map(named), [Some("GBK"), Some("UTF-8"), None]);
    }
}
