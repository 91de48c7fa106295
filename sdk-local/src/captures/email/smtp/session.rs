//! One client's conversation.

use std::{borrow::Cow, io, net::IpAddr, sync::Arc};

use webhooks_cc::email::{CaptureAddress, parse_capture_address};

use super::{MAX_MESSAGE, MAX_RECIPIENTS, command::Command, connection::Connection};
use crate::{
    accounts::MAIL_DOMAIN,
    app::App,
    captures::email::{
        delivery::{Envelope, deliver, mailbox},
        message,
    },
    http::Refusal,
};

type Reply = Cow<'static, str>;

const OK: Reply = Cow::Borrowed("250 2.0.0 OK");
const LINE_TOO_LONG: &str = "500 5.5.6 The line is too long";

pub(super) struct Session<'a> {
    app: Arc<App>,
    client: IpAddr,
    connection: &'a mut Connection,
    helo: Option<String>,
    /// From `MAIL` until the message ends.
    envelope: Option<Envelope>,
}

impl<'a> Session<'a> {
    pub(super) fn new(app: Arc<App>, client: IpAddr, connection: &'a mut Connection) -> Self {
        Self { app, client, connection, helo: None, envelope: None }
    }

    pub(super) async fn run(mut self) -> io::Result<()> {
        let mut reply = Reply::from("220 localhost ESMTP webhooks-cc");
        loop {
            self.connection.say(&reply).await?;
            let Some(line) = self.connection.read_line().await? else {
                reply = LINE_TOO_LONG.into();
                continue;
            };
            let line = String::from_utf8_lossy(line).into_owned();
            reply = match Command::parse(&line) {
                Command::Hello { name, is_extended } => self.greet(name, is_extended),
                Command::Auth(challenges) => self.authenticate(challenges).await?.into(),
                Command::Mail { from, size } => self.begin(from, size),
                Command::Recipient(address) => self.add_recipient(address),
                Command::Data => self.take_message().await?,
                Command::Reset => {
                    self.envelope = None;
                    OK
                }
                Command::Answered(reply) => reply.into(),
                Command::Quit => return self.connection.say("221 2.0.0 Bye").await,
                Command::Http => return self.connection.say("421 4.5.0 This port is SMTP").await,
            };
        }
    }

    fn greet(&mut self, name: &str, is_extended: bool) -> Reply {
        (self.helo, self.envelope) = (Some(name.to_owned()), None);
        if !is_extended {
            return "250 localhost".into();
        }
        format!(
            "250-localhost\r\n250-SIZE {MAX_MESSAGE}\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n\
             250-PIPELINING\r\n250-ENHANCEDSTATUSCODES\r\n250 AUTH PLAIN LOGIN CRAM-MD5 XOAUTH2"
        )
        .into()
    }

    /// Any credentials pass, unread: this is only for mailers that will not send without.
    async fn authenticate(&mut self, challenges: &[&str]) -> io::Result<&'static str> {
        for challenge in challenges {
            self.connection.say(&format!("334 {challenge}")).await?;
            match self.connection.read_line().await?.map(<[u8]>::trim_ascii) {
                None => return Ok(LINE_TOO_LONG),
                Some(b"*") => return Ok("501 5.7.0 Cancelled"),
                Some(_) => {}
            }
        }
        Ok("235 2.7.0 Accepted")
    }

    fn begin(&mut self, from: &str, size: u64) -> Reply {
        if self.envelope.is_some() {
            return "503 5.5.1 A message is under way; send RSET first".into();
        }
        if size > MAX_MESSAGE as u64 {
            return too_large();
        }
        self.envelope = Some(Envelope {
            client_ip: Some(self.client.to_string()),
            helo: self.helo.clone(),
            from: from.to_owned(),
            to: Vec::new(),
        });
        OK
    }

    fn add_recipient(&mut self, address: &str) -> Reply {
        let Some(envelope) = &mut self.envelope else { return "503 5.5.1 Send MAIL first".into() };
        let Some(recipient) = parse_capture_address(address, MAIL_DOMAIN) else {
            let advice = format!("write to <slug>@{MAIL_DOMAIN} or <slug>+<tag>@{MAIL_DOMAIN}");
            return format!("550 5.7.1 This server relays nothing; {advice}").into();
        };
        if envelope.to.contains(&recipient) {
            return OK;
        }
        if envelope.to.len() == MAX_RECIPIENTS {
            return format!("452 4.5.3 At most {MAX_RECIPIENTS} recipients a message").into();
        }
        if let Err(refusal) = mailbox(&self.app, &recipient) {
            return undeliverable(&recipient, &refusal).into();
        }
        envelope.to.push(recipient);
        OK
    }

    async fn take_message(&mut self) -> io::Result<Reply> {
        let Some(envelope) = self.envelope.take_if(|envelope| !envelope.to.is_empty()) else {
            return Ok("503 5.5.1 Send MAIL and RCPT first".into());
        };
        self.connection.say("354 End with a dot on a line of its own").await?;
        let Some(raw) = self.connection.read_message().await? else { return Ok(too_large()) };
        // A large message for many recipients would hold up the other connections.
        let app = self.app.clone();
        Ok(tokio::task::spawn_blocking(move || capture(&app, &raw, &envelope)).await?)
    }
}

/// One reply covers all recipients, so any failure is reported: a 250 would lose mail in silence.
fn capture(app: &Arc<App>, raw: &[u8], envelope: &Envelope) -> Reply {
    let Some(request) = message::record(raw) else {
        return "552 5.3.4 The message has too many MIME parts, or levels of them".into();
    };
    let failures = envelope.to.iter().filter_map(|recipient| {
        let refusal = deliver(app, request.clone(), envelope, recipient).err()?;
        Some(undeliverable(recipient, &refusal))
    });
    let (failures, all) = (failures.collect::<Vec<_>>(), envelope.to.len());
    match failures.first() {
        None => "250 2.0.0 Captured".into(),
        Some(first) => format!("{first}; captured for {} of {all}", all - failures.len()).into(),
    }
}

fn too_large() -> Reply {
    format!("552 5.3.4 A message may have at most {MAX_MESSAGE} bytes").into()
}

fn undeliverable(recipient: &CaptureAddress, refusal: &Refusal) -> String {
    let (code, reason) = match refusal.status().as_u16() {
        403 => ("550 5.2.1", "a sandbox takes no mail; use an account's endpoint"),
        404 => ("550 5.1.1", "there is no such endpoint"),
        410 => ("550 5.2.1", "the endpoint has expired"),
        429 => ("552 5.2.2", "the account's quota is spent"),
        _ => ("451 4.3.0", "the server could not store it"),
    };
    format!("{code} <{}>: {reason}", recipient.address)
}
