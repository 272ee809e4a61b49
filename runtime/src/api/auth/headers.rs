//! The headers that go with every request.

use std::collections::BTreeMap;

use http::{HeaderName, HeaderValue};

use super::sent::AuthValue;
use crate::api::environment::Environment;
use crate::api::redact::{names_a_credential, names_a_setting};
use crate::model::surface::{HeaderSource, Place, Service};

/// The map's headers, then the operator's: a JSON object, or `Name: value` on each line.
pub(super) fn fixed_headers(
    service: &Service,
    environment: &Environment,
    variable: &str,
) -> Result<Vec<AuthValue>, String> {
    let malformed =
        || format!("{variable} must be a JSON object of strings, or lines of `Name: value`");
    let mut headers: Vec<(String, String)> = (service.headers.iter())
        .filter_map(|(name, source)| match source {
            HeaderSource::Value(value) => Some((name.clone(), value.clone())),
            HeaderSource::Env(variable) => Some((name.clone(), environment.get(variable)?.into())),
        })
        .collect();
    let given = environment.get(variable).unwrap_or_default();
    if given.starts_with('{') {
        headers.extend(serde_json::from_str::<BTreeMap<_, _>>(given).map_err(|_| malformed())?);
    } else {
        for line in given.lines().filter(|line| !line.trim().is_empty()) {
            let (name, value) = line.split_once(':').ok_or_else(malformed)?;
            headers.push((name.trim().into(), value.trim().into()));
        }
    }
    (headers.into_iter())
        .map(|(name, value)| {
            // A name that is not one may be a misplaced secret, so it is not repeated.
            HeaderName::try_from(&name)
                .map_err(|_| format!("{variable} or the map has a header with an invalid name"))?;
            HeaderValue::from_bytes(value.as_bytes())
                .map_err(|_| format!("the value of the header {name} holds a control character"))?;
            let is_in_map = service.headers.get(&name) == Some(&HeaderSource::Value(value.clone()));
            let is_secret =
                if is_in_map { names_a_credential(&name) } else { !names_a_setting(&name) };
            Ok(AuthValue { place: Place::Header, is_secret, name, value })
        })
        .collect()
}
