//! The signature on a request that has arrived.

use sfv::{BareItem, Dictionary, FieldType, InnerList, Item, ListEntry, Parser};
use sha2::{Digest, Sha256, Sha512};

use super::{
    Message, PublicKey, REQUIRED_COMPONENTS, SignatureRefusal, WINDOW_SECONDS,
    refusal::{Checked, require},
};

const MAX_HEADER_BYTES: usize = 16 * 1024;
const MAX_COMPONENTS: usize = 64;

/// A well-formed signature that is recent and covers enough, but is not yet verified.
pub(super) struct Received {
    pub(super) components: Vec<String>,
    parameters: String,
    key: Item,
    proof: Vec<u8>,
}

fn malformed(detail: &str) -> SignatureRefusal {
    SignatureRefusal::new("invalid_signature", detail)
}

impl Received {
    /// `also` is what must be covered besides the required components.
    pub(super) fn read(message: &Message, also: &[&str], now: i64) -> Checked<Self> {
        let (key, input, proof) = first_signature(message)?;
        let components = covered(&input, also)?;
        let seconds = |name| input.params.get(name).map(|value| value.as_integer().map(i64::from));
        let created =
            seconds("created").flatten().ok_or_else(|| malformed("created is missing."))?;
        if created.abs_diff(now) > WINDOW_SECONDS.unsigned_abs() {
            let detail =
                format!("created is {} s from this server's clock.", created.abs_diff(now));
            return Err(malformed(&detail));
        }
        let is_current = seconds("expires").is_none_or(|end| end.is_some_and(|end| end >= now));
        require(is_current, "invalid_signature", "The signature has expired.")?;
        let parameters = vec![ListEntry::InnerList(input)].serialize().unwrap_or_default();
        Ok(Self { components, parameters, key, proof })
    }

    /// The scheme of `Signature-Key`, which must be one of `accepted`.
    pub(super) fn scheme(&self, accepted: &[&'static str]) -> Checked<&'static str> {
        let scheme = self.key.bare_item.as_token().map(|token| token.as_str());
        accepted.iter().copied().find(|name| scheme == Some(name)).ok_or_else(|| {
            SignatureRefusal::new("unsupported_scheme", "Signature-Key has another scheme.")
                .with_header("accept-signature-scheme", &accepted.join(", "))
        })
    }

    /// A text parameter of `Signature-Key`.
    pub(super) fn key_parameter(&self, name: &str) -> Option<&str> {
        Some(self.key.params.get(name)?.as_string()?.as_str())
    }

    /// Checks the signature for one of the server's own names, and then the body's digest.
    ///
    /// `Host` only chooses among those names: behind a proxy it may be none of them.
    pub(super) fn verify(&self, message: &Message, key: &PublicKey, own: &[String]) -> Checked<()> {
        let named = message.authority().filter(|authority| own.contains(authority));
        for authority in named.as_ref().map_or(own, std::slice::from_ref) {
            let base =
                message.base(authority, &self.components, &self.parameters).map_err(|_| {
                    SignatureRefusal::new(
                        "invalid_input",
                        "A covered component is absent or unknown.",
                    )
                })?;
            if key.verifies(&base, &self.proof) {
                let is_covered = self.components.iter().any(|name| name == "content-digest");
                let is_intact = !is_covered || digest_matches(message);
                return require(
                    is_intact,
                    "invalid_signature",
                    "The body does not match its digest.",
                );
            }
        }
        Err(malformed(&format!(
            "The signature does not verify for {}; check the key, the path and the query.",
            own.join(" or ")
        )))
    }
}

/// The first label of `Signature-Key` that all three headers have.
fn first_signature(message: &Message) -> Checked<(Item, InnerList, Vec<u8>)> {
    let headers =
        ["signature-key", "signature-input", "signature"].map(|name| message.header(name));
    let [Some(keys), Some(inputs), Some(proofs)] = headers else {
        let detail = "Send Signature, Signature-Input and Signature-Key.";
        return Err(SignatureRefusal::new("invalid_request", detail)
            .with_header("aauth-requirement", "requirement=agent-token"));
    };
    let [Some(keys), Some(mut inputs), Some(mut proofs)] =
        [keys, inputs, proofs].map(|it| dictionary(&it))
    else {
        return Err(malformed(
            "A signature header is not a structured dictionary of at most 16 KiB.",
        ));
    };
    let whole = keys.into_iter().find_map(|(label, key)| {
        match (key, inputs.swap_remove(&label)?, proofs.swap_remove(&label)?) {
            (
                ListEntry::Item(key),
                ListEntry::InnerList(input),
                ListEntry::Item(Item { bare_item: BareItem::ByteSequence(proof), .. }),
            ) => Some((key, input, proof)),
            _ => None,
        }
    });
    whole.ok_or_else(|| malformed("The three signature headers share no label."))
}

pub(super) fn dictionary(text: &str) -> Option<Dictionary> {
    (text.len() <= MAX_HEADER_BYTES).then(|| Parser::new(text).parse().ok())?
}

/// The names in a list of components; nothing if one has parameters.
pub(super) fn component_names(list: &InnerList) -> Option<Vec<String>> {
    let name = |item: &Item| {
        Some(item.bare_item.as_string().filter(|_| item.params.is_empty())?.as_str().to_owned())
    };
    list.items.iter().map(name).collect()
}

fn covered(input: &InnerList, also: &[&str]) -> Checked<Vec<String>> {
    let required: indexmap::IndexSet<_> = REQUIRED_COMPONENTS.iter().chain(also).copied().collect();
    let is_enough = |names: &Vec<String>| {
        names.len() <= MAX_COMPONENTS
            && names.iter().enumerate().all(|(index, name)| !names[..index].contains(name))
            && required.iter().all(|needed| names.iter().any(|name| name == needed))
    };
    component_names(input).filter(is_enough).ok_or_else(|| {
        let list: Vec<_> = required.iter().map(|name| format!("\"{name}\"")).collect();
        let header = format!("error=invalid_input, required_input=({})", list.join(" "));
        let body = if also.contains(&"content-digest") { " Sign the body too." } else { "" };
        let detail = format!("Cover {}, once each and with no parameters.{body}", list.join(" "));
        SignatureRefusal::new("invalid_input", detail.replace('"', ""))
            .with_header("signature-error", &header)
    })
}

/// At least one known digest is given, and every one of them is right.
fn digest_matches(message: &Message) -> bool {
    let given =
        message.header("content-digest").and_then(|text| dictionary(&text)).unwrap_or_default();
    let verdicts = given.iter().filter_map(|(algorithm, entry)| {
        let actual = match algorithm.as_str() {
            "sha-256" => Sha256::digest(message.body).to_vec(),
            "sha-512" => Sha512::digest(message.body).to_vec(),
            _ => return None,
        };
        Some(matches!(entry, ListEntry::Item(item) if item.bare_item.as_byte_sequence() == Some(&actual)))
    });
    verdicts.reduce(|all, each| all && each) == Some(true)
}
