//! The form of a request on the wire, as a pure function of an operation and its values.
//!
//! Whatever a value holds, it stays in its place: it cannot add a path segment, a parameter, a
//! header or a part.

mod body;
mod choice;
mod encoded;
mod file;
mod folders;
mod input;
mod multipart;
mod names;
mod path;
mod style;
#[cfg(test)]
mod tests;
mod uploads;
mod xml;

use std::borrow::Cow;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, COOKIE};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use serde_json::Value;

use self::body::Payload;
pub(crate) use self::choice::body_for;
pub(crate) use self::encoded::{decode_fields, decode_value, is_otherwise_encoded, read_uploads};
pub(crate) use self::file::{is_given_as_file, is_upload_form};
pub(crate) use self::folders::UploadFolders;
pub use self::input::Request;
use self::input::{Fault, inputs, invalid};
pub(crate) use self::input::{restore_spellings, spellings};
pub(crate) use self::names::names_within;
pub(crate) use self::style::escape;
use self::style::header_value;
pub(crate) use self::uploads::Uploads;
use crate::common::json::text;
use crate::common::paths;
use crate::model::surface::{Operation, Place, Style, Wire};
use crate::{Code, Failure};

/// Headers that frame or route a message, which only the HTTP client may set.
const FRAMING_HEADERS: [&str; 5] =
    ["connection", "content-length", "host", "transfer-encoding", "upgrade"];

/// Gives a request its form on the wire.
pub(crate) fn encode(
    operation: &Operation,
    request: &Request,
    uploads: &Uploads,
) -> Result<Encoded, Failure> {
    if operation.encoded.is_empty() && operation.merge.is_none() {
        return place_all(operation, request, uploads);
    }
    let (mut operation, mut request) = (operation.clone(), request.clone());
    for path in &operation.encoded {
        paths::values(&mut request.arguments, path).into_iter().for_each(encoded::encode);
    }
    std::mem::take(&mut request.kept).add_to(&mut operation, &mut request.arguments);
    place_all(&operation, &request, uploads)
}

fn place_all(
    operation: &Operation,
    request: &Request,
    uploads: &Uploads,
) -> Result<Encoded, Failure> {
    let body = body_for(operation, &request.arguments).map_err(|problem| invalid(&problem))?;
    let inputs = inputs(operation, body, request);
    let (path, query) = path::expand(operation, &inputs)?;
    let method = &operation.endpoint.method;
    let mut encoded = Encoded {
        method: Method::from_bytes(method.as_bytes())
            .map_err(|_| Failure::new(Code::Rejected, format!("`{method}` is no HTTP method.")))?,
        headers: HeaderMap::new(),
        path,
        query,
        payload: Payload::new(body, &inputs, uploads)?,
    };
    // A list of media types that is no header value is not worth failing the call for.
    let accept = operation.accept.as_deref().and_then(|it| HeaderValue::from_str(it).ok());
    encoded.headers.extend(accept.map(|value| (ACCEPT, value)));
    for input in inputs.iter().filter(|input| !input.value.is_null()) {
        (encoded.place(input.wire(), &input.value)).map_err(|fault| input.invalid(&fault))?;
    }
    for (name, value) in &request.headers {
        (encoded.set_header(name, value))
            .map_err(|fault| invalid(&format!("The header `{name}` {fault}.")))?;
    }
    Ok(encoded)
}

/// The escaped path of a request, unless its values do not make one.
pub(crate) fn path_of(operation: &Operation, request: &Request) -> Option<String> {
    let inputs = inputs(operation, None, request);
    path::expand(operation, &inputs).ok().map(|(path, _)| path)
}

/// A request that lacks only its server and credentials.
#[derive(Clone, Debug)]
pub(crate) struct Encoded {
    pub method: Method,
    pub headers: HeaderMap,
    path: String,
    /// Escaped `name=value` pairs.
    query: Vec<String>,
    payload: Payload,
}

impl Encoded {
    /// The path and query, to follow the server's URL.
    pub fn target(&self) -> Cow<'_, str> {
        match self.query.is_empty() {
            true => self.path.as_str().into(),
            false => format!("{}?{}", self.path, self.query.join("&")).into(),
        }
    }

    /// The body and its content type.
    pub fn payload(&self) -> Option<(String, Bytes)> {
        self.payload.render(self.headers.get(CONTENT_TYPE).and_then(|label| label.to_str().ok()))
    }

    /// Adds a value that the server supplies: a credential or an idempotency key.
    pub fn supply(&mut self, place: Place, name: &str, value: &str) -> Result<(), Fault> {
        match place {
            Place::Header => self.set_header(name, value),
            // A session cookie must come back exactly as it was issued.
            Place::Cookie => self.add_cookie(&style::verbatim_cookie(name, value)?),
            Place::Body | Place::ExtraFields | Place::WholeBody => self.payload.supply(name, value),
            Place::Query | Place::QueryString => {
                style::set_pair(&mut self.query, name, value);
                Ok(())
            }
            Place::Path => Err("cannot be sent in the path".into()),
        }
    }

    fn place(&mut self, wire: &Wire, value: &Value) -> Result<(), Fault> {
        match wire.place {
            Place::Query => self.query.extend(style::query(wire, value)),
            Place::QueryString => self.query.extend(style::query_string(wire, value)),
            Place::Header if wire.style == Some(Style::DeepObject) => {
                for (key, member) in value.as_object().into_iter().flatten() {
                    self.set_header(&format!("{}-{key}", wire.name), &text(member))?;
                }
            }
            Place::Header => self.set_header(&wire.name, &style::header(wire, value))?,
            Place::Cookie => {
                for cookie in style::cookies(wire, value)? {
                    self.add_cookie(&cookie)?;
                }
            }
            Place::Path | Place::Body | Place::ExtraFields | Place::WholeBody => {}
        }
        Ok(())
    }

    fn set_header(&mut self, name: &str, value: &str) -> Result<(), Fault> {
        let name = HeaderName::try_from(name).map_err(|_| "has a name that no header may have")?;
        if name == COOKIE {
            return self.add_cookie(value);
        }
        let value = header_value(value)?;
        if !FRAMING_HEADERS.contains(&name.as_str()) {
            self.headers.insert(name, value);
        }
        Ok(())
    }

    fn add_cookie(&mut self, cookie: &str) -> Result<(), Fault> {
        let all = match self.headers.get(COOKIE) {
            Some(earlier) => format!("{}; {cookie}", String::from_utf8_lossy(earlier.as_bytes())),
            None => cookie.to_owned(),
        };
        self.headers.insert(COOKIE, header_value(&all)?);
        Ok(())
    }
}
