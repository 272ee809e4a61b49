//! XML bodies, written from a value and the layout that the spec gives it.

use std::collections::BTreeMap;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesStart, BytesText, Event};
use serde_json::Value;

use super::input::Fault;
use crate::common::json::{is_nested, one_or_many, text};
use crate::common::words::clip;
use crate::model::surface::{XmlKind, XmlNode};

/// The layout of what the spec does not describe, which is spelled as in a decoded reply.
static ELEMENT: XmlNode = plain(XmlKind::Element);
static ATTRIBUTE: XmlNode = plain(XmlKind::Attribute);
static CONTENT: XmlNode = plain(XmlKind::Content);

const fn plain(kind: XmlKind) -> XmlNode {
    XmlNode { kind, name: None, prefix: None, namespace: None, members: Vec::new(), items: None }
}

pub(super) fn document(layout: &[XmlNode], value: &Value) -> Result<Vec<u8>, Fault> {
    let mut root = Element { layout, ..Element::default() };
    match layout.first().unwrap_or(&ELEMENT) {
        // With no name of its own, an object around one object stands for the document.
        top @ XmlNode { name: None, members, .. }
            if matches!(&members[..], [(only, _)] if value[only].is_object())
                && value.as_object().is_some_and(|given| given.len() == 1) =>
        {
            root.fill(top, "root", value)?;
        }
        top => root.element(top, "root", value)?,
    }
    let mut writer = Writer::new(Vec::new());
    let declaration = Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None));
    for event in std::iter::once(declaration).chain(root.content) {
        writer.write_event(event).map_err(|error| error.to_string())?;
    }
    Ok(writer.into_inner())
}

/// What has been gathered for one element.
#[derive(Default)]
struct Element<'a> {
    layout: &'a [XmlNode],
    attributes: BTreeMap<String, String>,
    content: Vec<Event<'static>>,
}

impl Element<'_> {
    /// Adds a value in the way that its node asks for. `key` names it if the node does not.
    fn add(&mut self, node: &XmlNode, key: &str, value: &Value) -> Result<(), Fault> {
        match node.kind {
            _ if value.is_null() => Ok(()),
            XmlKind::Attribute => {
                let words: Vec<_> = one_or_many(value).iter().map(text).collect();
                self.attributes.insert(qualified(node, key)?, checked(&words.join(" "))?.into());
                self.attributes.extend(binding(node).filter(|_| node.prefix.is_some()));
                Ok(())
            }
            XmlKind::Content => self.fill(node, key, value),
            XmlKind::Element if value.is_array() => self.fill(node, key, value),
            XmlKind::Element | XmlKind::Wrapper => self.element(node, key, value),
        }
    }

    fn element(&mut self, node: &XmlNode, key: &str, value: &Value) -> Result<(), Fault> {
        let mut inner = Self { layout: self.layout, ..Self::default() };
        inner.fill(node, node.name.as_deref().unwrap_or(key), value)?;
        inner.attributes.extend(binding(node));
        let attributes = inner.attributes.iter().map(|(name, value)| (&**name, &**value));
        let start = BytesStart::new(qualified(node, key)?).with_attributes(attributes);
        let end = start.to_end().into_owned();
        self.content.push(Event::Start(start));
        self.content.append(&mut inner.content);
        self.content.push(Event::End(end));
        Ok(())
    }

    /// Adds the items, members or text of a value.
    fn fill(&mut self, node: &XmlNode, key: &str, value: &Value) -> Result<(), Fault> {
        let layout = self.layout;
        let at = |index: &usize| layout.get(*index).unwrap_or(&ELEMENT);
        if !is_nested(value) {
            self.content.push(Event::Text(BytesText::new(checked(&text(value))?).into_owned()));
        }
        for item in value.as_array().into_iter().flatten() {
            self.add(node.items.as_ref().map_or(&ELEMENT, at), key, item)?;
        }
        for (key, index) in &node.members {
            self.add(at(index), key, &value[key])?;
        }
        let declared = || node.members.iter();
        for (key, member) in value.as_object().into_iter().flatten() {
            if declared().any(|(known, _)| known == key) {
                continue;
            }
            let (free, name) = match key.strip_prefix('@') {
                Some(name) => (&ATTRIBUTE, name),
                None => (if key == "#text" { &CONTENT } else { &ELEMENT }, key.as_str()),
            };
            // Otherwise a free field could overrule a pinned or validated one.
            let local = name.rsplit(':').next();
            let is_same = |(known, index): &&(String, usize)| {
                at(index).name.as_deref().or(Some(known)) == local
                    || (free.kind == XmlKind::Content && at(index).kind == XmlKind::Content)
            };
            if let Some((known, _)) = declared().find(is_same) {
                return Err(format!("cannot hold `{key}`, which is given as `{known}`"));
            }
            self.add(free, name, member)?;
        }
        Ok(())
    }
}

/// The attribute that declares a node's namespace.
fn binding(node: &XmlNode) -> Option<(String, String)> {
    let name = node.prefix.as_ref().map_or("xmlns".into(), |prefix| format!("xmlns:{prefix}"));
    Some((name, node.namespace.clone()?))
}

fn qualified(node: &XmlNode, key: &str) -> Result<String, Fault> {
    let name = node.name.as_deref().unwrap_or(key);
    let name = node.prefix.as_ref().map_or(name.into(), |prefix| format!("{prefix}:{name}"));
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_-.:".contains(c));
    if !is_name {
        return Err(format!("cannot hold `{}`, which is no name in XML", clip(&name, 64)));
    }
    Ok(name)
}

fn checked(text: &str) -> Result<&str, Fault> {
    let is_barred = |c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    if text.contains(is_barred) {
        return Err("is XML, so it cannot hold control characters".into());
    }
    Ok(text)
}
