//! Which names of keys, flags and variables introduce a secret.

const PASSWORDS: [&str; 4] = ["password", "passwd", "passphrase", "pwd"];
const TOKENS: [&str; 5] = ["secret", "token", "credential", "signature", "cookie"];
/// The words that make a key a secret, as in `api-key`. On its own, `key` just as often means a label or taint key.
const KINDS_OF_KEY: [&str; 9] =
    ["api", "access", "secret", "private", "account", "certificate", "license", "auth", "encryption"];

/// Whether a key, flag or variable of this name may hold a secret. When in doubt, this returns true.
pub fn is_sensitive(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    PASSWORDS.iter().chain(&TOKENS).chain(&["key", "sig"]).any(|word| name.contains(word))
}

pub fn is_password(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    PASSWORDS.iter().any(|word| name.ends_with(word)) || last_word(&name) == "pass"
}

/// Whether the name says that its value is the secret itself, as `--token` does and `--token-file` does not.
pub fn is_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let kind_of_key = name.strip_suffix("key").unwrap_or_default().trim_end_matches(['-', '_', '.']);
    is_password(&name)
        || TOKENS.iter().any(|word| name.ends_with(word))
        || KINDS_OF_KEY.iter().any(|kind| kind_of_key.ends_with(kind))
        || last_word(&name) == "sig"
}

/// Whether the argument after `flag` is a secret. `-p` is mostly a port or a patch, so the caller says what it means.
pub fn flag_takes_secret(flag: &str, value: &str, p_is_password: bool) -> bool {
    if value.starts_with("--") {
        return false;
    }
    match flag {
        "-p" => p_is_password,
        "-u" | "--user" | "--creds" | "--credentials" => value.contains(':'),
        _ => flag.starts_with('-') && flag.bytes().all(is_in_name) && is_secret(flag),
    }
}

/// Whether `-p` is a password in a command that has this word.
pub fn makes_p_a_password_flag(word: &str) -> bool {
    matches!(word.rsplit('/').next(), Some("login" | "sshpass"))
}

pub fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)
}

fn last_word(name: &str) -> &str {
    name.rsplit(['-', '_', '.']).next().unwrap_or_default()
}
