//! One file to upload, in any of the forms that a call may give it.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};

use super::UploadFolders;
use crate::media::{self, OCTET_STREAM, essence};
use crate::wire::Fault;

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

#[derive(Debug)]
pub(in crate::wire) struct Upload {
    pub content: Bytes,
    pub filename: Option<String>,
    pub(super) stated_type: Option<String>,
}

impl Upload {
    /// Whether a value can hardly be anything but an upload.
    pub(super) fn is_evident(value: &Value) -> bool {
        value.is_object()
            && Given::deserialize(value)
                .is_ok_and(|it| it.base64.is_some() || it.filename.is_some())
    }

    pub(super) async fn read(value: &Value, folders: &UploadFolders) -> Result<Self, Fault> {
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
