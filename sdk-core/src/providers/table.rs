//! Every provider, one to a row. Its templates and other headers are in `samples/<id>.json`.

use super::{
    Provider,
    expiry::Unit,
    keys::{Encoding, Hash},
    schemes::{
        Scheme::{self, Hmac},
        layout::Layout,
        recipe::{
            Families, Part::*, Recipe, STANDARD_WEBHOOKS, SVIX_HEADERS, SignedHeaders, header,
        },
    },
};

/// A hex HMAC-SHA-256 of the body, alone in its header.
const fn hex(name: &'static str, layout: Layout) -> Recipe {
    Recipe { layout, ..Recipe::new(header(name)) }
}

const fn base64(name: &'static str) -> Recipe {
    Recipe { encoding: Encoding::Base64, ..Recipe::new(header(name)) }
}

/// Stripe's scheme, which others have copied.
const fn timestamped(name: &'static str, separator: &'static str) -> Recipe {
    let layout = Layout::Pairs { time: "t", signature: "v1", separator };
    Recipe { signed: &[Time, Text("."), Body], ..hex(name, layout) }
}

const SHA256: Layout = Layout::Prefix("sha256=");

const SLACK: Recipe = Recipe {
    layout: Layout::Prefix("v0="),
    signed: &[Text("v0:"), Time, Text(":"), Body],
    ..Recipe::new(SignedHeaders {
        time: Some("x-slack-request-timestamp"),
        ..header("x-slack-signature")
    })
};

const PADDLE: Recipe = Recipe {
    signed: &[Time, Text(":"), Body],
    ..hex("paddle-signature", Layout::Pairs { time: "ts", signature: "h1", separator: ";" })
};

const HUBSPOT: Recipe = Recipe {
    encoding: Encoding::Base64,
    signed: &[Method, DecodedUrl, Body, Time],
    unit: Unit::Millis,
    ..Recipe::new(SignedHeaders {
        time: Some("x-hubspot-request-timestamp"),
        ..header("x-hubspot-signature-v3")
    })
};

const LINEAR: Recipe = Recipe {
    time_in_body: Some("webhookTimestamp"),
    unit: Unit::Millis,
    ..hex("linear-signature", Layout::ToleratedPrefix("sha256="))
};

macro_rules! providers {
    ($($id:literal $name:literal $scheme:expr;)*) => {
        pub(super) static PROVIDERS: [Provider; [$($id),*].len()] =
            [$(Provider::new($id, $name, $scheme, include_str!(concat!("samples/", $id, ".json")))),*];
    };
}

providers! {
    "stripe"            "Stripe"           Hmac(timestamped("stripe-signature", ","));
    "github"            "GitHub"           Hmac(hex("x-hub-signature-256", SHA256));
    "shopify"           "Shopify"          Hmac(base64("x-shopify-hmac-sha256"));
    "twilio"            "Twilio"           Scheme::Twilio;
    "slack"             "Slack"            Hmac(SLACK);
    "paddle"            "Paddle"           Hmac(PADDLE);
    "linear"            "Linear"           Hmac(LINEAR);
    "sendgrid"          "SendGrid"         Scheme::SendGrid;
    "clerk"             "Clerk"            Hmac(Recipe { families: Families::SendBoth, ..STANDARD_WEBHOOKS });
    "discord"           "Discord"          Scheme::Discord;
    "vercel"            "Vercel"           Hmac(Recipe { hash: Hash::Sha1, ..hex("x-vercel-signature", Layout::Whole) });
    "gitlab"            "GitLab"           Scheme::Token { header: "x-gitlab-token", can_sign: true };
    "typeform"          "Typeform"         Hmac(Recipe { layout: Layout::OptionalPrefix("sha256="), ..base64("typeform-signature") });
    "standard-webhooks" "Standard"         Hmac(STANDARD_WEBHOOKS);
    "meta"              "Meta"             Hmac(hex("x-hub-signature-256", SHA256));
    "lemonsqueezy"      "LemonSqueezy"     Hmac(hex("x-signature", Layout::AnyLabel));
    "coinbase-commerce" "CoinbaseCommerce" Hmac(hex("x-cc-webhook-signature", Layout::AnyLabel));
    "razorpay"          "Razorpay"         Hmac(hex("x-razorpay-signature", Layout::AnyLabel));
    "cal"               "Cal"              Hmac(hex("x-cal-signature-256", Layout::AnyLabel));
    "intercom"          "Intercom"         Hmac(Recipe { hash: Hash::Sha1, ..hex("x-hub-signature", Layout::Prefix("sha1=")) });
    "telegram"          "Telegram"         Scheme::Token { header: "x-telegram-bot-api-secret-token", can_sign: false };
    "square"            "Square"           Hmac(Recipe { signed: &[Url, Body], ..base64("x-square-hmacsha256-signature") });
    "hubspot"           "HubSpot"          Hmac(HUBSPOT);
    "mailgun"           "Mailgun"          Scheme::Mailgun;
    "calendly"          "Calendly"         Hmac(timestamped("calendly-webhook-signature", ","));
    "mux"               "Mux"              Hmac(timestamped("mux-signature", ","));
    "sentry"            "Sentry"           Hmac(hex("sentry-hook-signature", Layout::AnyLabel));
    "bitbucket"         "Bitbucket"        Hmac(hex("x-hub-signature", SHA256));
    "docusign"          "DocuSign"         Hmac(Recipe { families: Families::Numbered, ..base64("x-docusign-signature-1") });
    "adyen"             "Adyen"            Scheme::Adyen;
    "paypal"            "PayPal"           Scheme::PayPal;
    "plaid"             "Plaid"            Scheme::Plaid;
    "resend"            "Resend"           Hmac(Recipe { headers: SVIX_HEADERS, families: Families::ReadBoth, ..STANDARD_WEBHOOKS });
    "workos"            "WorkOS"           Hmac(Recipe { unit: Unit::Millis, ..timestamped("workos-signature", ", ") });
}
