//! `whk auth`: a person's own login, made in their browser.

use clap::Subcommand;
use serde_json::json;
use webhooks_cc::ErrorKind;
use webhooks_cc::login::{Login, LoginStore, PendingLogin};

use crate::context::{Context, Identity};
use crate::failure::Outcome;
use crate::output::{plain, views};

#[derive(Subcommand)]
pub enum Command {
    /// Log in with a link and a code
    Login,
    /// Connect with an identity provider's assertion (ID-JAG)
    Assert {
        /// The file that holds the JWT, or - for stdin
        file: String,
    },
    /// Show which credentials commands use, without asking the server
    Status,
    /// Remove this server's login. A connected agent stays
    Logout,
}

impl Command {
    pub async fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Login => login(context).await,
            Self::Assert { file } => super::connect::with_assertion(context, &file).await,
            Self::Status => status(context),
            Self::Logout => logout(context),
        }
    }
}

async fn login(context: &Context) -> Outcome {
    let (output, store) = (context.output, LoginStore::shared());
    let report = |status: &str, text: &str, login: &Login| {
        let line = json!({"status": status, "email": login.email});
        output.event(&line, || format!("{text} as {}.", plain(&login.email)))
    };
    if let Some(login) = store.load(&context.base_url()?) {
        match context.account_of(&login)?.usage().await {
            Ok(_) => return report("already_logged_in", "Already logged in", &login),
            Err(error) if error.kind() == ErrorKind::Unauthorized => {}
            Err(error) => return Err(error.into()),
        }
    }

    let pending = PendingLogin::start().options(context.options()).await?;
    let (link, code) = (pending.verification_url(), pending.user_code());
    let offer = json!({
        "status": "pending",
        "verification_uri": link,
        "user_code": code,
        "expires_at": pending.expires_at().to_iso(),
    });
    output.event(&offer, || {
        let steps = views::link_and_code(link, code, pending.expires_at());
        format!("Open the link and type the code.\n\n{steps}")
    })?;

    let answer = output.waiting("Waiting for approval", pending.wait()).await;
    if answer.as_ref().is_err_and(|error| error.has_code("expired_token")) {
        output.ending(&json!({"status": "expired"}));
    }
    let login = answer?;
    store.save(&login)?;
    report("success", "Logged in", &login)
}

fn logout(context: &Context) -> Outcome {
    LoginStore::shared().remove(&context.base_url()?)?;
    let text = match context.identity() {
        Ok(Some(Identity::ApiKey)) => "Logged out, but commands still use WHK_API_KEY.",
        Ok(Some(Identity::Agent(_))) => {
            "Logged out, but commands still use the connection. \
             `whk sandbox forget --claimed` removes it."
        }
        _ => "Logged out.",
    };
    context.output.result(&json!({"status": "logged_out"}), || text.into())
}

fn status(context: &Context) -> Outcome {
    let Some(identity) = context.identity()? else {
        return context.output.result(&json!({"logged_in": false}), || "Not logged in.".into());
    };
    let via = identity.name();
    let (report, text) = match identity {
        Identity::ApiKey => {
            (json!({"logged_in": true, "via": via}), "Using the key in WHK_API_KEY.".into())
        }
        Identity::Login(Login { email, user_id, .. }) => (
            json!({"logged_in": true, "via": via, "email": email, "user_id": user_id}),
            format!("Logged in as {email}."),
        ),
        Identity::Agent(slot) => (
            json!({
                "logged_in": true,
                "via": via,
                "email": slot.email,
                "registration_id": slot.registration_id,
                "connection_expires": slot.assertion_expires,
                "credential_file": context.credential_file(),
            }),
            format!(
                "Connected as an agent of {} until {}.",
                slot.email.as_deref().unwrap_or("an account"),
                slot.assertion_expires,
            ),
        ),
    };
    context.output.result(&report, || plain(text).to_string())
}
