//! The files of a request: which values they are, and what the ledger knows them by.

use ring::digest::{Context, SHA256};
use serde_json::{Value, json};

use super::choice::body_for;
use super::file::{Upload, is_file, is_given_as_file};
use super::folders::UploadFolders;
use super::input::{Request, invalid, invalid_argument};
use crate::Failure;
use crate::common::json::one_or_many;
use crate::model::surface::{Argument, Binding, BodyFormat, Operation, Place};

/// The files of one request, read once so that what the ledger saw is what is sent.
#[derive(Debug, Default)]
pub(crate) struct Uploads(Vec<Slot>);

/// The files in one argument, or in one member of a free-form argument.
#[derive(Debug)]
struct Slot {
    argument: String,
    member: Option<String>,
    files: Vec<Upload>,
    /// The rest of a free-form argument, which its digest must cover too.
    other_members: String,
}

impl Uploads {
    pub async fn read(
        operation: &Operation,
        request: &Request,
        folders: &UploadFolders,
    ) -> Result<Self, Failure> {
        let Some(body) = body_for(operation, &request.arguments).map_err(|it| invalid(&it))? else {
            return Ok(Self::default());
        };
        let mut slots = Vec::new();
        let is_sent = |it: &&Argument| it.binding != Binding::Hidden && body.carries(it);
        for argument in operation.arguments.iter().filter(is_sent) {
            let Some(value) = request.arguments.get(&argument.name) else { continue };
            let found = find(argument, value, body.format);
            for &(member, given) in &found {
                let mut files = Vec::new();
                for item in one_or_many(given) {
                    let file = Upload::read(item, folders).await;
                    files.push(file.map_err(|fault| invalid_argument(argument, &fault))?);
                }
                slots.push(Slot {
                    argument: argument.name.clone(),
                    member: member.map(str::to_owned),
                    files,
                    other_members: member.map(|_| other_members(value, &found)).unwrap_or_default(),
                });
            }
        }
        slots.sort_by(|a, b| (&a.argument, &a.member).cmp(&(&b.argument, &b.member)));
        Ok(Self(slots))
    }

    /// The request's arguments as the call gave them, with a digest for each file, for the ledger's key.
    pub fn identify(&self, request: &Request) -> serde_json::Map<String, Value> {
        let mut arguments = request.arguments.clone();
        request.kept.unmerge(&mut arguments);
        arguments.extend(self.digests());
        arguments
    }

    /// For each argument that holds files, a digest of what they are, whichever form they came in.
    pub(super) fn digests(&self) -> Vec<(String, Value)> {
        self.0.chunk_by(|a, b| a.argument == b.argument).filter_map(digest).collect()
    }

    pub(super) fn of(&self, argument: &Argument, member: Option<&str>) -> Option<&[Upload]> {
        let fits =
            |slot: &&Slot| slot.argument == argument.name && slot.member.as_deref() == member;
        Some(&self.0.iter().find(fits)?.files)
    }
}

fn digest(slots: &[Slot]) -> Option<(String, Value)> {
    let mut digest = Context::new(&SHA256);
    for slot in slots {
        for Upload { filename, stated_type, content } in &slot.files {
            let about =
                json!([slot.member, slot.other_members, filename, stated_type, content.len()]);
            digest.update(about.to_string().as_bytes());
            digest.update(content);
        }
    }
    Some((slots.first()?.argument.clone(), json!({"sha256": digest.finish().as_ref()})))
}

type Found<'a> = (Option<&'a str>, &'a Value);

fn find<'a>(argument: &Argument, value: &'a Value, format: BodyFormat) -> Vec<Found<'a>> {
    let schema = &argument.schema;
    match (argument.wire.place, value) {
        (_, Value::Null) => Vec::new(),
        (Place::Body, _) if is_file(schema, value) => vec![(None, value)],
        (Place::WholeBody, Value::String(_) | Value::Object(_))
            if format == BodyFormat::Binary
                || (format != BodyFormat::Multipart && is_given_as_file(argument, value)) =>
        {
            vec![(None, value)]
        }
        (Place::WholeBody | Place::ExtraFields, Value::Object(members))
            if format == BodyFormat::Multipart =>
        {
            let is_upload = |name: &str, member: &Value| {
                let declared = schema["properties"].get(name);
                is_file(declared.unwrap_or(&schema["additionalProperties"]), member)
                    || (declared.is_none() && Upload::is_evident(member))
            };
            (members.iter())
                .filter(|(name, member)| !member.is_null() && is_upload(name, member))
                .map(|(name, member)| (Some(name.as_str()), member))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn other_members(value: &Value, files: &[Found]) -> String {
    let mut rest = value.clone();
    if let Some(members) = rest.as_object_mut() {
        members.retain(|name, _| files.iter().all(|(file, _)| *file != Some(name)));
    }
    rest.sort_all_objects();
    rest.to_string()
}
