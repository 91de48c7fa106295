//! Values that several commands take.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use jsonc_parser::ParseOptions;
use webhooks_cc::time::TimeBound;
use webhooks_cc::{Secret, Timestamp, json};

use crate::failure::{Code, Failure, Outcome};

/// Keeps a secret out of the shell's history and the list of processes.
pub const SIGNING_SECRET_ENV: &str = "WHK_SIGNING_SECRET";
const MAX_FILE_BYTES: u64 = 10 << 20;

/// What editors accept beyond JSON. A file with any other liberty is broken for them too.
pub const EDITORS_JSON: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Epoch milliseconds, an ISO time, or how long ago.
pub fn moment(text: &str) -> webhooks_cc::Result<Timestamp> {
    Ok(text.parse::<TimeBound>()?.resolve(Timestamp::now()))
}

/// `Name: value`.
pub fn header(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once(':').ok_or("write a header as 'Name: value'")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// Refuses a secret that would go unused. One in the environment may be for another command.
pub fn require_provider(provider: &Option<String>, secret: &Option<String>, flag: &str) -> Outcome {
    if provider.is_none() && *secret != std::env::var(SIGNING_SECRET_ENV).ok() {
        return Err(Failure::new(Code::Usage, format!("A secret needs {flag}")));
    }
    Ok(())
}

/// The exact bytes of text, `@file`, or `@-` for stdin.
pub fn data(argument: &str) -> Outcome<Vec<u8>> {
    match argument.strip_prefix('@') {
        None => Ok(argument.into()),
        Some("-") => read("stdin", Ok(io::stdin())),
        Some(path) => read(Secret::hide_lookalike(path), File::open(path)),
    }
}

/// A key or certificate, without a byte order mark or white space around it.
pub fn text_file(path: &Path) -> Outcome<String> {
    let bytes = read(path.display(), File::open(path))?;
    Ok(json::trim(&String::from_utf8_lossy(&bytes)).to_owned())
}

fn read(name: impl Display, source: io::Result<impl Read>) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    match source.and_then(|source| source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
        Ok(size) if size as u64 <= MAX_FILE_BYTES => Ok(bytes),
        Ok(_) => Err(format!("{name} is larger than {} MiB", MAX_FILE_BYTES >> 20)),
        Err(cause) => Err(format!("Could not read {name}: {cause}")),
    }
    .map_err(|message| Failure::new(Code::Usage, message))
}
