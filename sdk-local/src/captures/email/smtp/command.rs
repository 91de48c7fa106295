//! One line from a client.

/// What a line asks for.
#[derive(Debug, PartialEq)]
pub(super) enum Command<'a> {
    Hello {
        name: &'a str,
        is_extended: bool,
    },
    /// With the challenges that the client still expects.
    Auth(&'static [&'static str]),
    Mail {
        from: &'a str,
        size: u64,
    },
    Recipient(&'a str),
    Data,
    Reset,
    Quit,
    /// The start of an HTTP request, whose body a web page could fill with commands.
    Http,
    /// It changes nothing, and this is the reply.
    Answered(&'static str),
}

/// "Username:" and "Password:", in base64.
const LOGIN: &[&str] = &["VXNlcm5hbWU6", "UGFzc3dvcmQ6"];
/// "<1.1@localhost>". No answer is checked, so it need not vary.
const CRAM_MD5: &[&str] = &["PDEuMUBsb2NhbGhvc3Q+"];

impl<'a> Command<'a> {
    pub(super) fn parse(line: &'a str) -> Self {
        let (verb, rest) = first_word(line.trim());
        match verb.to_ascii_uppercase().as_str() {
            _ if rest.ends_with(" HTTP/1.1") => Self::Http,
            "HELO" => Self::Hello { name: rest, is_extended: false },
            "EHLO" => Self::Hello { name: rest, is_extended: true },
            "AUTH" => auth(rest),
            "MAIL" => mail(rest).unwrap_or(Self::Answered("501 5.5.4 Write MAIL FROM:<address>")),
            "RCPT" => match path(rest, "TO:") {
                Some((address, _)) if !address.is_empty() => Self::Recipient(address),
                _ => Self::Answered("501 5.5.4 Write RCPT TO:<address>"),
            },
            "DATA" => Self::Data,
            "RSET" => Self::Reset,
            "QUIT" => Self::Quit,
            "NOOP" => Self::Answered("250 2.0.0 OK"),
            "VRFY" => Self::Answered("252 2.0.0 Try it with RCPT"),
            "HELP" => Self::Answered("214 2.0.0 Send mail to an endpoint's address"),
            "STARTTLS" => Self::Answered("502 5.5.1 No TLS on loopback; turn it off in the mailer"),
            _ => Self::Answered("500 5.5.2 Unknown command"),
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn after<'a>(prefix: &str, text: &'a str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The address after a keyword, with or without its brackets, and the parameters after that.
fn path<'a>(text: &'a str, keyword: &str) -> Option<(&'a str, &'a str)> {
    let text = after(keyword, text)?.trim_start();
    match text.strip_prefix('<') {
        Some(bracketed) => bracketed.split_once('>'),
        None => (!text.is_empty()).then(|| first_word(text)),
    }
}

fn mail(text: &str) -> Option<Command<'_>> {
    let (from, parameters) = path(text, "FROM:")?;
    let size = parameters.split_whitespace().find_map(|parameter| after("SIZE=", parameter));
    Some(Command::Mail { from, size: size.unwrap_or("0").parse().ok()? })
}

fn auth(text: &str) -> Command<'static> {
    let (mechanism, first_answer) = first_word(text);
    let challenges = match mechanism.to_ascii_uppercase().as_str() {
        "PLAIN" | "XOAUTH2" => &[""],
        "LOGIN" => LOGIN,
        "CRAM-MD5" => CRAM_MD5,
        _ => return Command::Answered("504 5.5.4 Use PLAIN, LOGIN, CRAM-MD5 or XOAUTH2"),
    };
    Command::Auth(&challenges[usize::from(!first_answer.is_empty())..])
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn any_of(random: &mut Rng, parts: &[&str], most: usize) -> String {
        (0..random.usize(..=most)).map(|_| *random.choice(parts).unwrap()).collect()
    }

    #[test]
    fn case_spacing_brackets_and_other_parameters_change_nothing() {
        let mut random = Rng::with_seed(7);
        for _ in 0..2000 {
            let address = format!("a{}@b.test", any_of(&mut random, &["x", "+", "é", "=", "."], 9));
            let size = random.u64(..);
            let mut write = |keyword: &str| {
                let mixed = |it: char| if random.bool() { it.to_ascii_lowercase() } else { it };
                let keyword: String = keyword.chars().map(mixed).collect();
                let (open, close) = if random.bool() { ("<", ">") } else { ("", "") };
                let gap = any_of(&mut random, &[" ", "\t"], 2);
                let more = any_of(&mut random, &[" BODY=8BITMIME", " SMTPUTF8", " AUTH=<>"], 3);
                let end = any_of(&mut random, &[" ", "\r"], 2);
                format!("{keyword}{gap}{open}{address}{close}{more} size={size}{end}\n")
            };
            assert_eq!(
                Command::parse(&write("MAIL FROM:")),
                Command::Mail { from: &address, size }
            );
            assert_eq!(Command::parse(&write("RCPT  TO:")), Command::Recipient(&address));
        }
    }

    #[test]
    fn any_line_is_a_command_or_has_a_reply_code() {
        let verbs = ["MAIL ", "MAIL FROM:", "RCPT TO:", "rcpt ", "AUTH ", "AUTH LOGIN", "EHLO", ""];
        let parts = ["<", ">", ":", " ", "\u{a0}", "é", "😀", "\0", "\r", "SIZE=", "-", "9", "a@b"];
        let mut random = Rng::with_seed(8);
        for _ in 0..20_000 {
            let line = random.choice(verbs).unwrap().to_owned() + &any_of(&mut random, &parts, 8);
            match Command::parse(&line) {
                Command::Answered(reply) => assert!(reply[..3].parse::<u16>().is_ok(), "{line:?}"),
                Command::Recipient(to) => assert!(!to.is_empty() && line.contains(to), "{line:?}"),
                Command::Mail { from, .. } => assert!(line.contains(from), "{line:?}"),
                _ => {}
            }
        }
    }
}
