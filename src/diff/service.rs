//! Changes to what holds for the whole server.

use toolfold_runtime::surface::{Credential, Service};

use super::{Findings, Rule};

pub fn compare(old: &Service, new: &Service, found: &mut Findings) {
    found.changed(Rule::ServerChanged, "the server has another name", &old.name, &new.name);
    found.changed_data(
        Rule::ServerChanged,
        "the API has another address",
        &old.server,
        &new.server,
    );
    found.changed_data(
        Rule::ServerChanged,
        "other headers go with every request",
        &old.headers,
        &new.headers,
    );
    let message = "the environment variables have another prefix";
    found.changed(Rule::CredentialChanged, message, &old.env_prefix, &new.env_prefix);
    let [before, after] = [old, new].map(|it| it.instructions.as_deref().unwrap_or_default());
    found.changed(Rule::DescriptionChanged, "the server's instructions changed", before, after);

    for before in &old.credentials {
        let name = &before.name;
        match credential(new, name) {
            Some(after) => {
                let message = format!("the credential `{name}` is set or sent in another way");
                found.changed_data(Rule::CredentialChanged, &message, &before.kind, &after.kind);
            }
            None => found
                .add(Rule::CredentialRemoved, format!("the credential `{name}` is no longer sent")),
        }
    }
    for added in new.credentials.iter().filter(|it| credential(old, &it.name).is_none()) {
        found.add(Rule::CredentialAdded, format!("the credential `{}` is new", added.name));
    }
}

fn credential<'a>(service: &'a Service, name: &str) -> Option<&'a Credential> {
    service.credentials.iter().find(|credential| credential.name == name)
}
