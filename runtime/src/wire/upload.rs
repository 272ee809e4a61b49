//! Files to upload: given as text or base64, or read from a folder that the operator allowed.

use std::path::{Component, Path, PathBuf, Prefix};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bytes::Bytes;
use ring::digest::{Context, SHA256};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;

use super::{Fault, invalid_argument};
use crate::media::{self, OCTET_STREAM, essence};
use crate::surface::{Argument, Binding, BodyFormat, Operation, Place};
use crate::{Failure, Request};

const MAX_FILE_BYTES: u64 = 100 << 20;
const FORMS: &str = "is a file: give its text as a string, or an object with exactly one of \
    `text`, `base64` and `path`, and optionally `filename` and `media_type`";

/// The schema of an upload in any of its forms.
pub(crate) fn upload_schema() -> Value {
    let string = json!({"type": "string"});
    json!({
        "type": ["string", "object"],
        "properties": {
            "text": string, "base64": string, "path": string,
            "filename": string, "media_type": string,
        },
    })
}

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
    beside: String,
}

impl Uploads {
    pub async fn read(
        operation: &Operation,
        request: &Request,
        folders: &UploadFolders,
    ) -> Result<Self, Failure> {
        let Some(body) = &operation.body else {
            return Ok(Self::default());
        };
        let mut slots = Vec::new();
        for argument in (operation.arguments.iter()).filter(|it| it.binding != Binding::Hidden) {
            let Some(value) = request.arguments.get(&argument.name) else {
                continue;
            };
            let found = find(argument, value, body.format);
            for &(member, given) in &found {
                let mut files = Vec::new();
                for item in given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice) {
                    let file = Upload::read(item, folders).await;
                    files.push(file.map_err(|fault| invalid_argument(argument, &fault))?);
                }
                slots.push(Slot {
                    argument: argument.name.clone(),
                    member: member.map(str::to_owned),
                    files,
                    beside: member.map(|_| beside(value, &found)).unwrap_or_default(),
                });
            }
        }
        slots.sort_by(|a, b| (&a.argument, &a.member).cmp(&(&b.argument, &b.member)));
        Ok(Self(slots))
    }

    /// The request's arguments with each file replaced by its digest, for the ledger's key.
    pub fn identify(&self, request: &Request) -> serde_json::Map<String, Value> {
        let mut arguments = request.arguments.clone();
        let digests = self.digests().into_iter();
        arguments.extend(digests.map(|(name, digest)| (name, json!({"sha256": digest}))));
        arguments
    }

    /// For each argument that holds files, a digest of what they are, whichever form they came in.
    pub fn digests(&self) -> Vec<(String, [u8; 32])> {
        let arguments = self.0.chunk_by(|a, b| a.argument == b.argument);
        arguments.filter_map(digest).collect()
    }

    pub(super) fn of(&self, argument: &Argument, member: Option<&str>) -> Option<&[Upload]> {
        let fits =
            |slot: &&Slot| slot.argument == argument.name && slot.member.as_deref() == member;
        Some(&self.0.iter().find(fits)?.files)
    }
}

fn digest(slots: &[Slot]) -> Option<(String, [u8; 32])> {
    let mut digest = Context::new(&SHA256);
    for slot in slots {
        for file in &slot.files {
            let Upload { filename, stated_type, content } = file;
            let about = json!([slot.member, slot.beside, filename, stated_type, content.len()]);
            digest.update(about.to_string().as_bytes());
            digest.update(content);
        }
    }
    let digest = digest.finish().as_ref().try_into().ok()?;
    Some((slots.first()?.argument.clone(), digest))
}

type Found<'a> = (Option<&'a str>, &'a Value);

fn find<'a>(argument: &Argument, value: &'a Value, format: BodyFormat) -> Vec<Found<'a>> {
    let schema = &argument.schema;
    match (argument.wire.place, value) {
        (_, Value::Null) => Vec::new(),
        (Place::Body, _) if is_file(schema, value) => vec![(None, value)],
        (Place::WholeBody, Value::String(_) | Value::Object(_))
            if format == BodyFormat::Binary
                || (format != BodyFormat::Multipart && is_file(schema, value)) =>
        {
            vec![(None, value)]
        }
        (Place::WholeBody | Place::ExtraFields, Value::Object(members))
            if format == BodyFormat::Multipart =>
        {
            let is_upload = |name: &str, member: &Value| {
                let declared = schema["properties"].get(name);
                is_file(declared.unwrap_or(&schema["additionalProperties"]), member)
                    || (declared.is_none() && Given::is_evident(member))
            };
            (members.iter())
                .filter(|(name, member)| !member.is_null() && is_upload(name, member))
                .map(|(name, member)| (Some(name.as_str()), member))
                .collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn is_file(schema: &Value, value: &Value) -> bool {
    let branches = ["anyOf", "oneOf", "allOf"].into_iter();
    let mut branches = branches.filter_map(|key| schema[key].as_array()).flatten();
    schema["format"] == "binary"
        || (schema.get("items"))
            .zip(value.get(0))
            .is_some_and(|(schema, item)| is_file(schema, item))
        // Where a file is one choice among others, a plain string is one of the others.
        || (!value.is_string() && branches.any(|branch| is_file(branch, value)))
}

fn beside(value: &Value, files: &[Found]) -> String {
    let mut rest = value.clone();
    if let Some(members) = rest.as_object_mut() {
        members.retain(|name, _| files.iter().all(|(file, _)| *file != Some(name)));
    }
    rest.sort_all_objects();
    rest.to_string()
}

/// An upload as a call spells it.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Given {
    text: Option<String>,
    base64: Option<String>,
    path: Option<String>,
    filename: Option<String>,
    media_type: Option<String>,
}

impl Given {
    /// Whether a value can hardly be anything but an upload.
    fn is_evident(value: &Value) -> bool {
        value.is_object()
            && Self::deserialize(value).is_ok_and(|it| it.base64.is_some() || it.filename.is_some())
    }
}

#[derive(Debug)]
pub(super) struct Upload {
    pub content: Bytes,
    pub filename: Option<String>,
    stated_type: Option<String>,
}

impl Upload {
    async fn read(value: &Value, folders: &UploadFolders) -> Result<Self, Fault> {
        let given = match value {
            Value::String(text) => Given { text: Some(text.clone()), ..Given::default() },
            Value::Object(_) => Given::deserialize(value).map_err(|_| FORMS)?,
            _ => return Err(FORMS.into()),
        };
        // Some hosts fill every unused member with "".
        let used = |member: Option<String>| member.filter(|text| !text.is_empty());
        let mut filename = used(given.filename);
        let is_empty_file = given.text.is_some() || given.base64.is_some();
        let content = match (used(given.text), used(given.base64), used(given.path)) {
            (Some(text), None, None) => text.into_bytes(),
            (None, Some(base64), None) => decode(&base64)?,
            (None, None, Some(path)) => {
                let path = Path::new(&path);
                filename = filename.or_else(|| Some(path.file_name()?.to_string_lossy().into()));
                folders.read(path).await?
            }
            (None, None, None) if is_empty_file => Vec::new(),
            _ => return Err(FORMS.into()),
        };
        let stated_type = used(given.media_type);
        if (stated_type.as_ref()).is_some_and(|stated| stated.parse::<mime::Mime>().is_err()) {
            return Err("has a `media_type` that is not of the form `image/png`".into());
        }
        Ok(Self { content: content.into(), filename, stated_type })
    }

    /// The stated type, or else the one that the spec declares, or else the one that the file suggests.
    pub fn media_type(&self, declared: Option<&str>) -> String {
        let declared: Vec<_> = (declared.unwrap_or_default().split(',').map(str::trim))
            .filter(|one| !one.is_empty() && !one.contains('*'))
            .collect();
        let guessed =
            media::sniff(&self.content).or_else(|| media::by_extension(self.filename.as_deref()?));
        let agreed = (declared.iter().copied()).find(|one| Some(&*essence(one)) == guessed);
        let chosen =
            (self.stated_type.as_deref().or(agreed)).or(declared.first().copied()).or(guessed);
        chosen.unwrap_or(OCTET_STREAM).to_owned()
    }
}

/// Reads base64 in either alphabet, padded or not, wrapped in lines or in a `data:` URL.
fn decode(text: &str) -> Result<Vec<u8>, Fault> {
    let in_url = (text.strip_prefix("data:")).and_then(|url| url.split_once(";base64,"));
    let digits: Vec<_> = (in_url.map_or(text, |(_, data)| data))
        .trim_end_matches(|c: char| c == '=' || c.is_ascii_whitespace())
        .bytes()
        .filter(|byte| !byte.is_ascii_whitespace())
        .map(|byte| match byte {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        })
        .collect();
    (BASE64_STANDARD_NO_PAD.decode(digits))
        .map_err(|_| "has a `base64` that is not valid base64; plain text goes in `text`".into())
}

/// The folders from which a call may upload local files.
#[derive(Clone, Debug, Default)]
pub(crate) struct UploadFolders(Vec<PathBuf>);

impl UploadFolders {
    pub fn new(folders: &[PathBuf]) -> Result<Self, String> {
        let resolve = |folder: &PathBuf| match folder.canonicalize() {
            Ok(real) if real.is_dir() => Ok(real),
            Ok(_) => Err(format!("--upload-dir {} is not a folder", folder.display())),
            Err(error) => Err(format!("cannot open --upload-dir {}: {error}", folder.display())),
        };
        folders.iter().map(resolve).collect::<Result<_, _>>().map(Self)
    }

    async fn read(&self, path: &Path) -> Result<Vec<u8>, Fault> {
        let real = self.resolve(path).await?;
        let unreadable = |error| format!("names a file that cannot be read: {error}");
        let too_large = || format!("names a file of over {} MiB", MAX_FILE_BYTES >> 20);
        let about = tokio::fs::metadata(&real).await.map_err(unreadable)?;
        if !about.is_file() {
            return Err("has a `path` that is not a regular file".into());
        }
        if about.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        let file = tokio::fs::File::open(&real).await.map_err(unreadable)?;
        let mut content = Vec::new();
        let read = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut content).await;
        if read.map_err(unreadable)? as u64 > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Ok(content)
    }

    /// A missing file and a forbidden one get the same answer, which says nothing about the disk.
    async fn resolve(&self, path: &Path) -> Result<PathBuf, Fault> {
        if self.0.is_empty() {
            return Err("names a local file, but this server allows none (the operator can set \
                --upload-dir). Give the content as `text` or `base64`"
                .into());
        }
        // On Windows, merely resolving `\\host\share` would contact that host.
        let is_remote = match path.components().next() {
            Some(Component::Prefix(it)) => {
                !matches!(it.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_))
            }
            _ => false,
        };
        for folder in self.0.iter().filter(|_| !is_remote) {
            if let Ok(real) = tokio::fs::canonicalize(folder.join(path)).await
                && self.0.iter().any(|allowed| real.starts_with(allowed))
            {
                return Ok(real);
            }
        }
        let folders: Vec<_> = self.0.iter().map(|it| it.display().to_string()).collect();
        Err(format!("has a `path` that is no file inside {}", folders.join(" or ")))
    }
}
