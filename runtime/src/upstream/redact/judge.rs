//! Whether a value is a secret, by its name and its looks, and how surely a match is an echo of it.

use crate::words::plain_name;

/// Where a value is masked. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// After a word such as `password`. Anywhere else, `admin` is just a word.
    Labelled,
    /// Also in errors. Data may hold `123456` or `production` for reasons of its own.
    Errors,
    Everywhere,
}

/// The reach of a value that is known to be a credential.
pub(super) fn of_credential(value: &str) -> Reach {
    let is_word = value.chars().all(char::is_alphabetic);
    let is_plain = is_word || value.bytes().all(|byte| byte.is_ascii_digit());
    match value.len() {
        ..6 => Reach::Labelled,
        ..8 if is_word => Reach::Labelled,
        ..12 if is_plain => Reach::Errors,
        _ => Reach::Everywhere,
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

/// Whether a text leaves no doubt that what it names is a secret.
pub(super) fn labels_a_secret(text: &str) -> bool {
    let labels = "accesskey apikey authorization bearer cookie credential passphrase passwd password \
        privatekey secret token";
    mentions(&plain_name(text), labels)
}

/// Whether the name of a header or a cookie says that its value proves who is asking.
pub(in crate::upstream) fn proves(name: &str) -> bool {
    mentions(name, "auth cookie credential key pass secret session sign token")
}

/// Whether it says that the value only picks something, such as a version or a tenant, whose name
/// results need to show.
pub(in crate::upstream) fn only_picks(name: &str) -> bool {
    let picking = "accept account agent content-type environment lang locale org project region \
        stage sudo tenant user version workspace";
    mentions(name, picking) && !proves(name)
}

fn mentions(name: &str, words: &str) -> bool {
    let name = name.to_ascii_lowercase();
    words.split(' ').any(|word| name.contains(word))
}
