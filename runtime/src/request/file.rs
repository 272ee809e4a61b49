//! One file to upload, in any of the forms that a call may give it.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::Value;

use super::folders::UploadFolders;
use super::input::Fault;
use crate::common::json::branches;
use crate::common::media::{self, OCTET_STREAM, essence};
use crate::model::surface::{Argument, Place};

const FORMS: &str = "is a file: give its text as a string, or an object with exactly one of \
    `text`, `base64` and `path`, and optionally `filename` and `media_type`";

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
    fn of(value: &Value) -> Option<Self> {
        value.is_object().then(|| Self::deserialize(value).ok())?
    }
}

#[derive(Debug)]
pub(super) struct Upload {
    pub content: Bytes,
    pub filename: Option<String>,
    pub stated_type: Option<String>,
}

impl Upload {
    /// Whether a value is an object in one of the forms of an upload.
    fn is_possible(value: &Value) -> bool {
        Given::of(value).is_some_and(|it| it.text.or(it.base64).or(it.path).is_some())
    }

    /// Whether a value can hardly be anything but an upload.
    pub fn is_evident(value: &Value) -> bool {
        Given::of(value).is_some_and(|it| it.base64.is_some() || it.filename.is_some())
    }

    pub async fn read(value: &Value, folders: &UploadFolders) -> Result<Self, Fault> {
        let given = match value {
            Value::String(text) => Given { text: Some(text.clone()), ..Given::default() },
            _ => Given::of(value).ok_or(FORMS)?,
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

    /// The stated type, or else of those that the spec declares the one that the file suggests.
    pub fn media_type(&self, declared: Option<&str>) -> String {
        let declared = || declared.unwrap_or_default().split(',').map(str::trim);
        let by_name = mime_guess::from_path(self.filename.as_deref().unwrap_or_default());
        let guesses = || media::sniff(&self.content).into_iter().chain(by_name.iter_raw());
        // `text/xml` and `application/xml` are one kind of file, as are `x-yaml` and `yaml`.
        let kind = |it: &str| Some(essence(it).split_once('/')?.1.replace("x-", ""));
        let agreed = guesses().find_map(|guess| {
            let is_in_range =
                |one: &str| one.strip_suffix('*').is_some_and(|it| guess.starts_with(it));
            (declared().find(|one| kind(one) == kind(guess)))
                .or_else(|| declared().any(is_in_range).then_some(guess))
        });
        let first = declared().find(|one| !one.is_empty() && !one.contains('*'));
        let chosen = self.stated_type.as_deref().or(agreed).or(first).or(guesses().next());
        chosen.unwrap_or(OCTET_STREAM).to_owned()
    }
}

/// Reads base64 in either alphabet, padded or not, wrapped in lines or in a `data:` URL.
pub(super) fn decode(text: &str) -> Result<Vec<u8>, Fault> {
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

/// Where a whole body may be a file or an object of any names, only an evident upload is one.
pub(crate) fn is_given_as_file(argument: &Argument, value: &Value) -> bool {
    let Argument { wire, schema, .. } = argument;
    is_file(schema, value)
        && (wire.place != Place::WholeBody
            || schema["format"] == "binary"
            || Upload::is_evident(value))
}

/// Whether a value is an object that this argument takes as a file.
pub(crate) fn is_upload_form(argument: &Argument, value: &Value) -> bool {
    Upload::is_possible(value) && is_given_as_file(argument, value)
}

pub(super) fn is_file(schema: &Value, value: &Value) -> bool {
    let first = value.get(0);
    schema["format"] == "binary"
        || schema.get("items").zip(first).is_some_and(|(schema, item)| is_file(schema, item))
        // Where a file is one choice among others, a plain string is one of the others.
        || (Upload::is_possible(first.unwrap_or(value))
            && branches(schema).any(|branch| is_file(branch, value)))
}
