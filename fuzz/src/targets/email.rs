use webhooks_cc::email::{
    EmailContent, MAX_EXTRACTS, extract_from_email, html_to_text, parse_reply,
};

pub fn seeds() -> Vec<String> {
    super::owned(&[
        "123456 is your code\0Your sign-in code:\n\n  AB3-9XK\nConfirm: https://a.example/v?t=1&u=2).\0",
        "Vérifiez\0\0<style>a{}</style><table><tr><td>Code</td><td>1 2 3&nbsp;4 5 6</td></tr></table>\
         <a href=\"https://a.example/r?a=1&amp;b\"><b>Reset</b> password</a><p hidden>9999<br><!-- x -->",
        "Re: hi\0Yes.\n\n-- \nAda\n\nOn Mon, 1 Mar 2027, Bo <b@a.example>\nwrote:\n> PIN 4821\n-----Original Message-----\nFrom: Bo\0",
    ])
}

/// Extracts keep to their limit, and a link is never a script.
pub fn run(input: &[u8]) {
    let [subject, text, html] = super::fields(input);
    parse_reply(&text);
    html_to_text(&html);
    let content = EmailContent { subject: Some(subject), text: Some(text), html: Some(html) };
    let found = extract_from_email(&content);
    assert!(found.codes.len() <= MAX_EXTRACTS && found.links.len() <= MAX_EXTRACTS);
    assert!(found.codes.iter().all(|code| !code.is_empty()));
    for link in found.links {
        assert!(link.url.to_ascii_lowercase().starts_with("http"), "{link:?}");
    }
}
