//! The header lines of a mail.

use crate::Request;

/// Each header as a name and a value, unfolded, in the order and spelling of the raw message.
/// Without the raw message, the capture's `headers` are used.
pub fn email_header_list(request: &Request) -> Vec<(String, String)> {
    let mut headers: Vec<(String, String)> = Vec::new();
    for line in request.text().lines().take_while(|line| !line.is_empty()) {
        match (headers.last_mut(), line.split_once(':')) {
            (Some((_, value)), _) if line.starts_with([' ', '\t']) => {
                value.extend([if value.is_empty() { "" } else { " " }, line.trim()]);
            }
            (_, Some((name, value))) => headers.push((name.trim().into(), value.trim().into())),
            _ => {}
        }
    }
    if headers.is_empty() {
        for (name, repeats) in &request.headers {
            headers.extend(repeats.split('\n').map(|value| (name.clone(), value.to_owned())));
        }
    }
    headers
}
