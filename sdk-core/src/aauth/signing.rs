//! Making the signature headers.

use base64::{Engine, prelude::BASE64_STANDARD};
use sfv::{FieldType, Item, StringRef};

use super::{ALGORITHM, Message, PrivateKey, REQUIRED_COMPONENTS, content_digest};
use crate::{BuiltRequest, Error, Result, Secret, StringMap};

/// How a request tells the verifier its key.
#[derive(Debug, Clone, Copy)]
pub enum SignatureKey<'a> {
    /// The key itself (`hwk`), for a provider.
    Inline,
    /// An agent token that names the key (`jwt`), for a resource.
    Token(&'a Secret),
    /// A JWT in which the durable key names this one (`jkt-jwt`), for a provider.
    Named(&'a Secret),
}

impl SignatureKey<'_> {
    /// The value of `Signature-Key`.
    pub fn header(self, key: &PrivateKey) -> Result<String> {
        Ok(match self {
            Self::Inline => {
                let x = key.public().x();
                format!(r#"sig=hwk;kty="OKP";crv="{ALGORITHM}";x="{x}";alg="{ALGORITHM}""#)
            }
            Self::Token(token) => format!("sig=jwt;jwt={}", quoted(token.expose())?),
            Self::Named(token) => format!("sig=jkt-jwt;jwt={}", quoted(token.expose())?),
        })
    }
}

/// One RFC 9421 signature, for a caller that chooses everything about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signature {
    /// Its name in the headers.
    pub label: String,
    /// What it covers, in order.
    pub components: Vec<String>,
    /// When it is made, in seconds since the epoch.
    pub created: i64,
    /// The `keyid` parameter, which AAuth leaves out.
    pub key_id: Option<String>,
}

impl Signature {
    fn parameters(&self) -> Result<String> {
        let components: Result<Vec<_>> = self.components.iter().map(|name| quoted(name)).collect();
        let key_id = self.key_id.as_deref().map(quoted).transpose()?;
        let key_id = key_id.map(|id| format!(";keyid={id}")).unwrap_or_default();
        Ok(format!("({});created={}{key_id}", components?.join(" "), self.created))
    }

    /// The text that is signed.
    pub fn base(&self, message: &Message) -> Result<String> {
        self.base_with(message, &self.parameters()?)
    }

    fn base_with(&self, message: &Message, parameters: &str) -> Result<String> {
        let authority = message.authority().unwrap_or_default();
        message.base(&authority, &self.components, parameters).map_err(|component| {
            Error::invalid_input(format!(
                "Cannot sign {component:?}: it is absent or has a line break"
            ))
        })
    }

    /// The headers `signature-input` and `signature`.
    pub fn headers(&self, key: &PrivateKey, message: &Message) -> Result<StringMap> {
        let (label, parameters) = (&self.label, self.parameters()?);
        let proof = BASE64_STANDARD.encode(key.sign(&self.base_with(message, &parameters)?));
        Ok(StringMap::from([
            ("signature-input".into(), format!("{label}={parameters}")),
            ("signature".into(), format!("{label}=:{proof}:")),
        ]))
    }
}

fn quoted(text: &str) -> Result<String> {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') & (byte != b'"') & (byte != b'\\');
    if text.bytes().fold(true, |all, byte| all & is_plain(byte)) {
        return Ok(["\"", text, "\""].concat());
    }
    let text = StringRef::from_str(text)
        .map_err(|_| Error::invalid_input("A signature header takes only printable ASCII"))?;
    Ok(Item::new(text.to_owned()).serialize())
}

/// Signs a request in place, and returns the headers that it gained.
///
/// Besides the required components and `also`, it covers the query, the body and its type, and
/// `authorization`, wherever the request has them.
pub(super) fn sign(
    request: &mut BuiltRequest,
    key: &PrivateKey,
    scheme: SignatureKey,
    also: &[String],
) -> Result<StringMap> {
    let body = request.body.clone().unwrap_or_default();
    let mut added = StringMap::from([("signature-key".into(), scheme.header(key)?)]);
    if !body.is_empty() || also.iter().any(|name| name == "content-digest") {
        added.insert("content-digest".into(), content_digest(&body));
    }
    added.iter().for_each(|(name, value)| request.set_header(name, value));

    let message = Message::new(&request.method, &request.url, &request.headers, &body)?;
    let headers = ["content-type", "content-digest", "authorization"];
    let present = headers.into_iter().filter(|name| message.header(name).is_some());
    let names = REQUIRED_COMPONENTS.into_iter().chain(message.has_query().then_some("@query"));
    let names: indexmap::IndexSet<_> =
        names.chain(present).chain(also.iter().map(String::as_str)).collect();
    let signature = Signature {
        label: "sig".into(),
        components: names.into_iter().map(str::to_owned).collect(),
        created: crate::Timestamp::now().as_secs(),
        key_id: None,
    };
    let proof = signature.headers(key, &message)?;
    proof.iter().for_each(|(name, value)| request.set_header(name, value));
    added.extend(proof);
    Ok(added)
}
