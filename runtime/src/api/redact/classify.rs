//! Whether a value is a secret, by its name and its looks, and how surely a match is an echo of it.

use crate::common::english::Lexicon;
use crate::common::words::plain_name;

/// Where a value is masked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// For what is likely a name, which data must show.
    Errors,
    /// After a word such as `password`. Anywhere else, `admin` is just a word.
    Labels,
    /// Data may hold `123456` or `postgres` for reasons of its own.
    LabelsAndErrors,
    Everywhere,
}

/// The scope of a value that is known to be a credential.
pub(super) fn of_credential(value: &str) -> Scope {
    /// Stock passwords, and the roles, stages and services that they are named for.
    static COMMONPLACE: Lexicon = Lexicon::new(
        "administrator anonymous changeme clickhouse database developer development elasticsearch \
        internal keycloak localhost mattermost nextcloud opensearch operator password postgres \
        postgresql production rabbitmq readonly superuser wordpress",
    );
    let is_word =
        value.starts_with(char::is_alphabetic) && value.chars().skip(1).all(char::is_lowercase);
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    match value.len() {
        ..6 => Scope::Labels,
        6..8 if is_word => Scope::Labels,
        _ if COMMONPLACE.has(&value.to_lowercase()) => Scope::LabelsAndErrors,
        // So long a number is hardly an id by chance, unless it is the one in every example.
        length if is_number && (length < 9 || "01234567890".contains(value)) => {
            Scope::LabelsAndErrors
        }
        _ => Scope::Everywhere,
    }
}

/// Whether a value is too odd to be part of a longer word by chance.
pub(super) fn is_distinctive(value: &str) -> bool {
    let is_mixed = |run: &str| {
        run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    };
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= 16 || (run.len() >= 8 && is_mixed(run)))
}

/// Whether a text ends as `api_key` or `password is ` do, and so announces a secret.
pub(super) fn is_label(text: &str) -> bool {
    let labels = "accesskey apikey auth authorization bearer cookie credential pass passphrase passwd \
        password privatekey pwd secret secretkey token";
    let end = plain_name(text.char_indices().nth_back(24).map_or(text, |(at, _)| &text[at..]));
    // At the end of a longer name, as in `project_key`, a key is no secret.
    end == "key" || labels.split(' ').any(|label| end.trim_end_matches("is").ends_with(label))
}

/// Whether a value that was not set as a credential is one, by its name or its looks.
pub(super) fn seems_credential(name: &str, value: &str) -> bool {
    names_a_credential(name) || mentions(value, "secret") || (is_distinctive(value) && !is_id(name))
}

/// The same for the value of an argument, where an odd string is mostly an id, and `key` a name.
pub(super) fn seems_pinned_credential(name: &str, value: &str) -> bool {
    is_label(name) || (names_a_credential(name) && is_distinctive(value) && !is_id(name))
}

fn is_id(name: &str) -> bool {
    name.to_ascii_lowercase().ends_with("id")
}

/// Whether the name of a header or a cookie says that its value proves who is asking.
pub(in crate::api) fn names_a_credential(name: &str) -> bool {
    mentions(name, "auth cookie credential key pass secret session sign token")
}

/// Whether it says that the value only picks something, such as a version or a tenant, whose name
/// results need to show.
pub(in crate::api) fn names_a_setting(name: &str) -> bool {
    let picking = "accept account agent content-type environment lang locale org project region \
        stage sudo tenant user version workspace";
    mentions(name, picking) && !names_a_credential(name)
}

fn mentions(name: &str, words: &str) -> bool {
    let name = name.to_ascii_lowercase();
    words.split(' ').any(|word| name.contains(word))
}
