//! Follows `$ref`, within a file and across files.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Node;
use crate::diagnostic::{Diagnostic, Severity};
use crate::document::{self, limits};
use crate::spec::files::File;
use crate::spec::origin::{DANGLING, FORBIDDEN, dangling};

impl<'a> Node<'a> {
    /// What this node refers to. A property that is merely named `$ref` holds no string.
    pub(in crate::spec) fn reference(&self) -> Option<&'a str> {
        document::member(self.value, "$ref")?.1.as_str()
    }

    /// The end of the references that start here; none, with a warning, if there is no end.
    pub(in crate::spec) fn followed(&self) -> Option<Self> {
        self.follow().ok()
    }

    /// As [`Self::followed`], with the reason for a failure.
    pub(in crate::spec) fn follow(&self) -> Result<Self, String> {
        let mut node = self.clone();
        let mut passed = Vec::new();
        while let Some(reference) = node.reference() {
            if passed.contains(&node.identity()) || !node.may_descend(passed.len()) {
                let message = format!("`{reference}` leads only to references, in a circle");
                return Err(node.broken(dangling(message)));
            }
            passed.push(node.identity());
            node = node.target(reference)?.under(node);
        }
        Ok(node)
    }

    /// One step along a reference that is written in this node's file.
    pub(in crate::spec) fn target(&self, reference: &str) -> Result<Self, String> {
        self.files.spend_on(reference);
        self.find(reference).map_err(|problem| self.broken(problem))
    }

    /// As [`Self::target`], but it reports nothing.
    pub(in crate::spec) fn find(&self, reference: &str) -> Result<Self, Diagnostic> {
        let reference = reference.trim();
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let (file, base) = self.resource(address)?;
        let decoded = percent_decode_str(fragment).decode_utf8_lossy();
        let at = |fragment: &str| self.jump(file, &format!("{base}{fragment}"));
        let found = (at(&decoded).or_else(|| at(fragment)))
            .or_else(|| self.jump(file, anchors(file).get(&format!("#{decoded}"))?))
            .or_else(|| at(&format!("/{decoded}")))
            .or_else(|| self.embedded(&decoded).filter(|_| address.is_empty()));
        found.ok_or_else(|| dangling(format!("`{reference}` points to nothing")))
    }

    /// The file that an address names, and the pointer at which its fragments start.
    fn resource(&self, address: &str) -> Result<(&'a File, &'a str), Diagnostic> {
        if address.is_empty() {
            return Ok((self.file, ""));
        }
        if let Some(pointer) = anchors(self.file).get(address) {
            return Ok((self.file, pointer));
        }
        let nowhere = || dangling(format!("`{address}` is neither a file nor a web address"));
        let origin = self.file.origin.join(address).ok_or_else(nowhere)?;
        let file = (self.files.open(origin))
            .map_err(|error| error.diagnostics().first().cloned().unwrap_or_else(nowhere))?;
        Ok((file, ""))
    }

    /// A schema that was pasted in whole still counts its pointers from its own top.
    fn embedded(&self, fragment: &str) -> Option<Self> {
        if !(fragment.starts_with("/$defs/") || fragment.starts_with("/definitions/")) {
            return None;
        }
        let pointer = self.pointer();
        let mut ancestors =
            std::iter::successors(Some(pointer.as_str()), |at| Some(at.rsplit_once('/')?.0));
        ancestors.find_map(|ancestor| self.jump(self.file, &format!("{ancestor}{fragment}")))
    }

    /// Reports why a reference leads nowhere. Only a limit is more than a warning.
    fn broken(&self, mut problem: Diagnostic) -> String {
        self.files.has_gaps.set(true);
        if problem.rule != limits::RULE {
            problem.severity = Severity::Warning;
        }
        if let (DANGLING | FORBIDDEN, Some(remedy)) = (problem.rule, &mut problem.remedy) {
            *remedy +=
                "; until then a schema there allows any value, and anything else is left out";
        }
        self.at("$ref").note(problem);
        // The problem may name a path on this machine, whereas the reason is stored.
        format!("`{}` cannot be followed", self.reference().unwrap_or("$ref"))
    }
}

fn anchors(file: &File) -> &HashMap<String, String> {
    file.anchors.get_or_init(|| {
        let mut found = HashMap::new();
        let text = &file.document.text;
        if ["$id", "$anchor", "$self"].iter().any(|key| text.contains(key)) {
            find_anchors(&file.document.root, &mut Vec::new(), &mut found);
        }
        found
    })
}

fn find_anchors(value: &Value, keys: &mut Vec<String>, found: &mut HashMap<String, String>) {
    for (keyword, prefix) in [("$id", ""), ("$self", ""), ("$anchor", "#")] {
        if let Some(name) = value.get(keyword).and_then(Value::as_str) {
            let pointer = keys.iter().map(|key| document::child("", key)).collect();
            found.insert(format!("{prefix}{}", name.trim_end_matches('#')), pointer);
        }
    }
    let members = value.as_object().into_iter().flatten();
    let items = value.as_array().into_iter().flatten().enumerate();
    let children = (members.map(|(key, child)| (key.clone(), child)))
        .chain(items.map(|(index, child)| (index.to_string(), child)));
    for (key, child) in children {
        keys.push(key);
        find_anchors(child, keys, found);
        keys.pop();
    }
}
