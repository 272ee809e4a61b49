//! Changes to what holds for the whole server.

use toolfold_runtime::surface::{Credential, Service};

use super::findings::{Findings, data, text};
use super::rules::Rule::*;

pub fn compare(old: &Service, new: &Service, found: &mut Findings) {
    found.changed_rows([old, new], |it| {
        let instructions = it.instructions.as_deref().unwrap_or_default();
        let prefix = text(&it.env_prefix);
        [
            (ServerChanged, "the server has another name", text(&it.name)),
            (ServerChanged, "the API has another address", data(&it.server)),
            (ServerChanged, "other headers go with every request", data(&it.headers)),
            (CredentialChanged, "the environment variables have another prefix", prefix),
            (DescriptionChanged, "the server's instructions changed", text(instructions)),
        ]
    });
    for Credential { name, kind } in &old.credentials {
        if let Some(after) = credential(new, name) {
            let message = format!("the credential `{name}` is set or sent in another way");
            found.changed(CredentialChanged, &message, [kind, &after.kind].map(data));
        } else {
            found.add(CredentialRemoved, format!("the credential `{name}` is no longer sent"));
        }
    }
    for added in new.credentials.iter().filter(|it| credential(old, &it.name).is_none()) {
        found.add(CredentialAdded, format!("the credential `{}` is new", added.name));
    }
}

fn credential<'a>(service: &'a Service, name: &str) -> Option<&'a Credential> {
    service.credentials.iter().find(|credential| credential.name == name)
}
