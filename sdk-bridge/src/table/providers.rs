//! What is known about providers. Each binding verifies live requests by a direct call instead.

use indexmap::IndexMap;
use serde::Deserialize;
use webhooks_cc::{
    Request, Secret, StringMap, WebhooksCC,
    providers::{
        DetectedWebhook, Forwarded, Provider, RelayedRequestInfo, SignatureCheck,
        TemplateProviderInfo, Verifier, VerifyOptions, detect_webhook,
    },
};

use crate::{Handle, row::table};

/// A capture, or anything else that has its `headers` and `body`.
#[derive(Deserialize)]
struct Evidence {
    #[serde(default)]
    headers: StringMap,
    body: Option<String>,
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Evidence {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Evidence".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        generator.subschema_for::<Request>()
    }
}

impl Evidence {
    fn detect(&self) -> Option<DetectedWebhook> {
        detect_webhook(&self.headers, self.body.as_deref().unwrap_or_default())
    }
}

fn ids(is_wanted: fn(&Provider) -> bool) -> Vec<String> {
    Provider::all().iter().filter(|row| is_wanted(row)).map(|row| row.id().to_owned()).collect()
}

table! {
    classes {
        /// The decoded keys of a verifier, for a binding's direct calls.
        #[internal = "true"]
        "verify.Keys" = Verifier;
    }
    types { RelayedRequestInfo, SignatureCheck }
    operations {
        /// The id of every provider whose requests can be built.
        const "templates.TEMPLATE_PROVIDERS"() -> Vec<String> {
            Ok(ids(|_| true))
        }

        /// The id of every provider whose signatures can be verified.
        const "templates.VERIFY_PROVIDERS"() -> Vec<String> {
            Ok(ids(Provider::is_verifiable))
        }

        /// Each provider's templates, and how requests built from them are signed.
        const "templates.TEMPLATE_METADATA"() -> IndexMap<String, TemplateProviderInfo> {
            Ok(webhooks_cc::providers::template_metadata())
        }

        /// Lists the id of every provider whose requests can be built.
        #[internal = "true"]
        #[node = "listProviders"]
        fn "WebhooksCC.templates.listProviders"(this: Handle<WebhooksCC>) -> Vec<String> {
            drop(this);
            Ok(ids(|_| true))
        }

        /// Gives a provider's templates, and how requests built from them are signed.
        #[internal = "true"]
        #[node = "get"]
        fn "WebhooksCC.templates.get"(this: Handle<WebhooksCC>, provider: String) -> TemplateProviderInfo {
            drop(this);
            Provider::find(&provider).map(Provider::template_info)
        }

        /// Tells which provider and event a request looks like. Anyone can imitate that, so verify
        /// the signature before trusting it.
        fn "detect.detectWebhookInfo"(request: Evidence) -> Option<DetectedWebhook> {
            Ok(request.detect())
        }

        /// Gives the id of the provider that a request looks like.
        fn "detect.detectWebhookProvider"(request: Evidence) -> Option<String> {
            Ok(request.detect().map(|found| found.provider))
        }

        /// Checks a capture's signature as it stood when the request arrived.
        #[python = "-"]
        #[node = "-"]
        #[go = "Request.Verify"]
        #[go_package = ""]
        #[c = "requestVerify"]
        async fn "verify.verifyCaptured"(request: Request, options: VerifyOptions) -> SignatureCheck {
            request.verify_async(&options).await
        }

        /// Lists the headers that verification reads: for each provider, and under `forwarded`.
        #[internal = "true"]
        fn "verify.headersRead"() -> IndexMap<String, Vec<String>> {
            let providers = Provider::all().iter().map(|row| (row.id(), row.headers_read()));
            let all = providers.chain([("forwarded", Forwarded::headers_read())]);
            Ok(all.map(|(id, names)| (id.into(), names.iter().copied().map(Into::into).collect())).collect())
        }

        /// Decodes secrets or public keys.
        #[internal = "true"]
        fn "Keys.new"(provider: String, keys: Vec<Secret>) -> Handle<Verifier> {
            Verifier::new(&provider, keys.iter().map(Secret::expose))
        }
    }
}
