use std::{
    io::{ErrorKind, Read, Write},
    net::TcpStream,
    time::Duration,
};

use webhooks_cc::email::{InboundEmailFormat, render_inbound_email};

use super::{block_on, server::SITE};

/// Ends a message or a login that is under way, and then the conversation.
const FAREWELL: &[u8] = b"\r\n.\r\n*\r\nQUIT\r\n";

pub fn seeds() -> Vec<String> {
    let envelope = "MAIL FROM:<a@b.example> SIZE=9\r\nRCPT TO:<~+tag@mailhooks.cc>\r\nDATA\r\n";
    let messages = [
        "Subject: =?utf-8?B?w6k=?=\r\nFrom: \"A, B\" <a@b.example>\r\nTo: g: c@d, e@f;\r\n\
         Date: Mon, 1 Mar 2027 08:00:00 +0100\r\nIn-Reply-To: <1@b>\r\n\r\n..code 123456\r\n",
        "Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\nContent-Type: text/html; charset=latin1\r\n\
         Content-Transfer-Encoding: quoted-printable\r\n\r\n<p>=E9=\r\n\r\n--b\r\n\
         Content-Disposition: attachment; filename*=utf-8''%C3%A9\r\nContent-Transfer-Encoding: base64\r\n\r\n\
         AAEC\r\n--b\r\nContent-Type: message/rfc822\r\n\r\nSubject: in\r\n\r\nx\r\n--b--\r\n",
    ];
    let commands = "EHLO me\r\nAUTH LOGIN\r\nYQ==\r\nYg==\r\nAUTH PLAIN AGEAYg==\r\nmail from: a\n\
        rcpt to:none@mailhooks.cc\nRSET\r\nVRFY a\r\nNOOP\r\nHELO x\r\nSTARTTLS\r\nDATA";
    messages
        .iter()
        .map(|message| format!("{envelope}{message}."))
        .chain([commands.into()])
        .collect()
}

/// Every line of every reply has its code, and what is captured can be read. `~` is the slug.
pub fn run(input: &[u8]) {
    let talk = input.split(|byte| *byte == b'~').collect::<Vec<_>>().join(SITE.slug.as_bytes());
    let mut socket = TcpStream::connect(("127.0.0.1", SITE.server.smtp_port())).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let mut replies = Vec::new();
    let ended = socket.write_all(&[&talk, FAREWELL].concat()).and(socket.read_to_end(&mut replies));
    assert!(!ended.is_err_and(|error| error.kind() == ErrorKind::WouldBlock), "it never answered");
    let replies = String::from_utf8(replies).unwrap();
    for line in replies.split_terminator("\r\n") {
        let has_code = line.get(..3).is_some_and(|code| code.parse::<u16>().is_ok());
        assert!(has_code && !line.contains(['\r', '\n']) && !line.starts_with("451"), "{line:?}");
    }
    if replies.contains("Captured") {
        let requests = SITE.client.requests();
        for mail in block_on(requests.list(&SITE.slug, Default::default())).unwrap() {
            mail.parsed_email().unwrap();
            render_inbound_email(InboundEmailFormat::Postmark, &mail, &Default::default()).unwrap();
        }
        block_on(requests.clear(&SITE.slug, Default::default())).unwrap();
    }
}
