//! The mails here were written for these tests, and their answers are model-labelled.

use fastrand::Rng;
use serde_json::json;
use webhooks_cc::email::*;

use super::{from, soup};

/// A body that starts with `<` is HTML.
fn extract(subject: &str, body: &str) -> EmailExtracts {
    let part = if body.starts_with('<') { "html" } else { "text" };
    extract_from_email(&from(json!({ "subject": subject, part: body })))
}

fn assert_codes(cases: &[(&str, &str, &str)]) {
    let found = |(subject, body, _): &&(&str, &str, &str)| extract(subject, body).codes.join(" ");
    let wrong: Vec<_> =
        cases.iter().filter(|it| found(it) != it.2).map(|it| (it, found(&it))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn codes_are_found_however_they_are_set() {
    assert_codes(&[
        ("482913 is your Acme code", "Thanks!", "482913"),
        ("", "Your verification code is 482 913.", "482913"),
        ("", "Code:0042-1377", "00421377"),
        ("", "認証コード：４８２９１０", "482910"),
        ("", "Your previous code 111222 has expired. Your new code is 333444.", "333444"),
        ("", "Your PIN is 2019", "2019"),
        ("", "Your code is 482\u{2011}913", "482913"),
        ("", "Your verification code is\n482913. Do not share it.", "482913"),
        ("", "Enter 4829 to confirm your address.", "4829"),
        ("", "<tr><td>Your code<tr><td>482913<td>Expires in 10 minutes", "482913"),
        ("", "<tr><td>Your code<td>482<td>913<td>10 minutes left", "482913"),
        ("", "Enter this code:\r\n\r\n    *A7K2QZ*\r\n", "A7K2QZ"),
        ("", "Your confirmation code is WDJB-MJHT", "WDJBMJHT"),
        ("", "G-482913 is your verification code.", "482913"),
        ("", "Your code is G-482913", "482913"),
        ("", "<p>Your code</p><h1>G-482913</h1>", "482913"),
        ("", "<p>Hi user12345, please verify your account.</p><h1>482913</h1>", "482913"),
        ("", "<p>Hi user12345, please confirm your account.</p><h1>482913</h1>", "482913"),
        ("", "<p>Activate your account</p><h1>482913</h1>", "482913"),
        ("", "<p>To finish signing up, enter 482913</p>", "482913"),
        ("", "<p>Your verification code<div>4<div>8<div>2<div>9<div>1<div>3", "482913"),
        ("", "<p>Your code is:</p><h1>KXQPTM</h1>", "KXQPTM"),
        ("", "Use 482913 to verify your email.", "482913"),
        ("", "Use this code to verify your account: 482913", "482913"),
        (
            "",
            "Enter the code below to finish adding this device to your Acme workspace: 482913",
            "482913",
        ),
        (
            "Verify your email",
            "Hi Kim,\nWelcome.\nType this in the app.\nIt is valid for a while.\n482913",
            "482913",
        ),
        (
            "",
            "Backup codes\n11112222\n33334444\n55556666 77778888",
            "11112222 33334444 55556666 77778888",
        ),
        ("", "Ihr Bestätigungscode lautet 482913.", "482913"),
        ("", "您的验证码是482913，请勿泄露。", "482913"),
        ("", "<table><tr><td>Your code</td></tr><tr><td>\n 482913\n </td></tr></table>", "482913"),
        ("", "<table><tr><td>Sign-in code</td><td><b>482&nbsp;913</b></td></tr></table>", "482913"),
        ("", "<p>Your code</p><table><tr><td>4<td>8<td>2<td>9<td>1<td>3</table>", "482913"),
        ("", "<style>.code { color: #123456 }</style>Your\ncode is\n482&zwnj;913", "482913"),
    ]);
}

#[test]
fn other_numbers_are_not_codes() {
    assert_codes(&[
        ("Order 88231947", "Your code for order 88231947 is 482913.", "482913"),
        ("", "Order number: 88231947. Your pickup code is 4829.", "4829"),
        ("", "Your code: 482913. Call 555 123 4567 or (555) 867-5309. © 2027 Acme", "482913"),
        ("", "To approve the payment of 1250 EUR or $4999.00, enter code 482913", "482913"),
        ("", "Acme Summit 2027 login code\n482913\nSuite 4100, zip code 94107", "482913"),
        ("", "<p>Your security code</p><h1>482913</h1><p>Order no.</p><p>88231947</p>", "482913"),
        ("Order confirmation #88231947", "Confirmation of order 88231947\nTotal\n1250", ""),
        (
            "",
            "New login on 2027-01-02 at 10:45 from 192.168.1.1, security team: +1 800 555 0199",
            "",
        ),
        ("", "Not your login? Call us at 555-0199. Security notice 2026-2027.", ""),
        ("", "Use promo code SAVE2027. Error code 5003.", ""),
        ("", "Verify at http://localhost:3000/verify?id=482913", ""),
        ("", "Your OTP for the payment of INR 5000 is 482913", "482913"),
        ("", "<tr><th>Order<th>Code<th>Price<tr><td>558812<td>482913<td>1299", "482913"),
        ("", "<tr><td>Order<td>558812<tr><td>Code<td>482913<tr><td>Price<td>1299", "482913"),
        ("", "Security alert: sign-in from Chrome 1200", ""),
        ("", "<p>Your code is:</p><h1>EXPIRED</h1>", ""),
        ("", "To save 20%, enter SAVE20", ""),
        ("Security notice", "<p>Your account</p><p>88231947</p><p>Ref.</p><p>558812</p>", ""),
        ("", "We shipped 482913 parcels.", ""),
    ]);
}

#[test]
fn whole_mails_give_the_code_and_the_link_that_a_reader_would_pick() {
    let file: serde_json::Value =
        serde_json::from_str(include_str!("../../../../conformance/vectors/emails.json")).unwrap();
    let misread = file["vectors"].as_array().unwrap().iter().filter_map(|mail| {
        let extracts = extract_from_email(&from(mail.clone()));
        let found = json!([extracts.first_code(), extracts.first_link(false)]);
        (found != json!([mail["code"], mail["link"]])).then(|| format!("{}: {found}", mail["name"]))
    });
    assert_eq!(misread.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_action_link_comes_first_and_footers_are_dropped() {
    let html = r#"<a href="https://auth.acme.test"><img></a> <a href="https://acme.test/blog">Blog</a>
        <a href='https://support.acme.test/v?token=abc&amp;next=%2F&copy=1'><b>Confirm</b>
        email</a> <a href="https://acme.test/u?token=1">Unsubscribe</a> <a href="mailto:a@b.test">Mail</a>
        <a href="https://acme.test/help/login">Trouble?</a> <a href="https://www.x.com/acme">X</a>"#;
    let expected = json!([
        { "url": "https://support.acme.test/v?token=abc&next=%2F&copy=1", "label": "Confirm email", "action": true },
        { "url": "https://auth.acme.test/", "label": null, "action": true },
        { "url": "https://acme.test/blog", "label": "Blog", "action": false },
    ]);
    assert_eq!(json!(extract("", html).links), expected);
}

#[test]
fn a_button_that_goes_on_beats_the_login_page_if_it_has_a_token() {
    let login = "https://shop.test/login";
    let first = |url: &str| {
        extract("", &format!("<a href='{url}'>Get started</a> <a href='{login}'>Log in</a>"))
            .first_link(true)
    };
    let personal = "http://localhost:3000/c/Zk3x9Qm2LpA7vB1nR8sT4uW6yE0cD5fG";
    assert_eq!(first(personal).unwrap(), personal);
    assert_eq!(first("https://shop.test/guide").unwrap(), login);
}

#[test]
fn a_link_that_cancels_comes_last_unless_the_mail_is_about_that() {
    let first = |subject: &str, text: &str| extract(subject, text).first_link(false).unwrap();
    let confirm = "https://a.test/c/abcdefabcdefabcdef";
    let cancel = "https://a.test/account/cancel?token=zzzzzzzzzzzzzzzzzz";
    for other in [format!("Not you? {cancel}"), "Cancel here: https://a.test/x?token=zz".into()] {
        assert_eq!(first("", &format!("{other}\nCancel any time. Confirm: {confirm}")), confirm);
    }
    assert_eq!(first("Cancel your plan", &format!("https://a.test/login {cancel}")), cancel);
}

#[test]
fn a_bare_link_ends_where_its_sentence_goes_on() {
    for (text, url) in [
        ("Open https://a.test/r?x=1&amp;y=2.", "https://a.test/r?x=1&y=2"),
        ("Go [here](https://a.test/a_(b)), then", "https://a.test/a_(b)"),
        ("Go <HTTP://LOCALHOST:3000/r/Ab>\r\n", "http://localhost:3000/r/Ab"),
    ] {
        let extracts = extract("", text);
        assert_eq!(
            (extracts.first_link(false).as_deref(), extracts.first_link(true)),
            (Some(url), None)
        );
    }
    let many: String = (0..50).map(|at| format!("https://a.test/{at} ")).collect();
    let links = extract("", &(many + "https://a.test/reset")).links;
    assert_eq!((links.len(), &*links[0].url), (MAX_EXTRACTS, "https://a.test/reset"));
}

#[test]
fn html_becomes_the_text_that_it_shows() {
    let html = "<head><title>T</title><script>if (a<b) x('<p>')</script></head><!-- <p>no -->\
                <h1 title='>'>A &amp;lt; &eacute;</h1>b<br>c <i>d</i><pre>e\nf</pre><td>1 <<td>2";
    assert_eq!(html_to_text(html), "A &lt; é\nb\nc d\ne\nf\n1 < 2");
}

#[test]
fn a_reply_is_parted_from_its_quote_and_signature() {
    for quote in [
        "On Sat, 2 Jan 2027, Kim <k@x.test> wrote:\r\n> Hi",
        "On Sat, 2 Jan 2027, Kim <\nk@x.test> wrote:\n\nHi",
        "Am 02.01.2027 um 10:00 schrieb Kim:\nHi",
        "Le 2 janv. 2027, Kim a écrit\u{a0}:\nHi",
        "Den 2. jan. 2027 skrev Kim:\nHi",
        "-----Original Message-----\nHi",
        "From: Kim\nSent: Saturday\n\nHi",
        "> Hi\n>\n\n",
    ] {
        for signature in ["", "-- \nLee\n", "Sent from my phone\n"] {
            let text = format!("Yes.\n> inline\nOn Monday, then.\n{signature}{quote}");
            assert_eq!(
                reply_text(&text).as_deref(),
                Some("Yes.\n> inline\nOn Monday, then."),
                "{text}"
            );
        }
    }
    assert_eq!(
        json!(parse_reply("Hi\n--\nLee\n\n")),
        json!({ "text": "Hi", "quoted": null, "signature": "Lee" })
    );
    assert_eq!([reply_text("Hi\n"), reply_text("> Hi")], [None, None]);
}

#[test]
fn any_text_can_be_read() {
    let pieces = [
        "code",
        " ",
        "\n",
        "123",
        "4",
        "-",
        ":",
        "é",
        "İ",
        "验证码",
        "<a href=",
        "http://",
        ">",
        "<",
        "(",
        "&",
        "On ",
        "wrote:",
        "--",
        "AB",
    ];
    let mut rng = Rng::with_seed(6);
    for _ in 0..1000 {
        let text = soup(&mut rng, &pieces, 80);
        let extracts =
            extract_from_email(&from(json!({ "subject": text, "text": text, "html": text })));
        assert!(extracts.codes.iter().all(|code| (4..=8).contains(&code.len())), "{text}");
        assert!(text.contains(parse_reply(&text).text.as_str()));
    }
}

/// Work that grew with the square of these would not end within the time of the suite.
#[test]
fn repetitive_mails_of_the_full_size_are_read() {
    for piece in ["<div>", "<a href=http://a.test>x", "code 4829, ", "4829\n", "1 ", "http://("] {
        let body = format!("<p>{}", piece.repeat(256 * 1024 / piece.len()));
        assert!(extract("Your code is 482913", &body).codes.contains(&"482913".to_owned()));
    }
}

#[test]
fn addresses_are_built_and_read() {
    assert_eq!(email_address("AB", Some("Run+1"), None).unwrap(), "ab+Run+1@mailhooks.cc");
    for tag in ["", "a b", "é", "a@b", &"x".repeat(62)] {
        assert!(email_address("ab", Some(tag), None).is_err(), "{tag}");
    }
    let read = |text| parse_capture_address(text, "mail.test").map(|it| (it.address, it.tag));
    assert_eq!(
        read("<AB+Run+1@MAIL.test.>"),
        Some(("ab+Run+1@mail.test".into(), Some("Run+1".into())))
    );
    assert_eq!(read("ab+@mail.test"), Some(("ab@mail.test".into(), None)));
    assert_eq!([read("ab@x.mail.test"), read("a.b@mail.test"), read("ab")], [None, None, None]);
}
