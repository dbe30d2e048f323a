//! Share links: `#v1.` and then the scenario's text, zlib-compressed, in URL-safe Base64. Any `&name=value` after
//! that says where to look. The checksum in zlib tells a whole link from one that a chat app cut short.

use base64::Engine;
use base64::alphabet::URL_SAFE;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::{Cause, FORMAT_VERSION, Limit};

/// A word that follows a link can leave bits over.
const BASE64: GeneralPurpose = GeneralPurpose::new(&URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

/// Begins the uncompressed text that `embed.js` gives its frames.
const UNCOMPRESSED: &str = "#text.";

/// The version of a link or a bare fragment, and what follows it.
fn split(link: &str) -> Option<(i64, &str)> {
    let (version, rest) = link.rsplit_once("#v")?.1.split_once('.')?;
    Some((version.parse().ok()?, rest))
}

pub fn is_link(text: &str) -> bool {
    split(text).is_some()
}

fn bytes_of(payload: &str) -> Result<Vec<u8>, Cause> {
    // Base64 takes a third more room than what it holds.
    Limit::Bytes.admit(payload.len() / 4 * 3)?;
    // Mail wraps long links, and a sentence's full stop sticks to the end of one.
    let unwrapped = payload.chars().filter(|char| !char.is_whitespace());
    let mut digits: String =
        unwrapped.take_while(|char| char.is_ascii_alphanumeric() || "-_".contains(*char)).collect();
    // One digit alone is less than a byte, so it belongs to a following word.
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    BASE64.decode(digits).map_err(|_| Cause::LinkCutShort)
}

fn inflated(link: &str) -> Result<Vec<u8>, Cause> {
    let (version, payload) = split(link).ok_or(Cause::NotALink)?;
    if version != FORMAT_VERSION as i64 {
        return Err(Cause::NewerVersion(version));
    }
    decompress_to_vec_zlib_with_limit(&bytes_of(payload)?, Limit::Bytes.most() as usize).map_err(|error| {
        match error.status {
            TINFLStatus::HasMoreOutput => Cause::Limit(Limit::Bytes),
            _ => Cause::LinkCutShort,
        }
    })
}

/// The text, from a whole link or its fragment.
pub fn decode(link: &str) -> Result<String, Cause> {
    let bytes = link.strip_prefix(UNCOMPRESSED).map_or_else(|| inflated(link), bytes_of)?;
    String::from_utf8(bytes).map_err(|_| Cause::NotALink)
}

/// The fragment for a scenario's text, valid or not.
pub fn encode(text: &str) -> String {
    format!("#v{FORMAT_VERSION}.{}", BASE64.encode(compress_to_vec_zlib(text.as_bytes(), 9)))
}

/// What follows the text in a link: `&step=3`, or nothing.
pub fn options(link: &str) -> &str {
    let rest = split(link).map_or("", |(_, rest)| rest);
    rest.find('&').map_or("", |start| &rest[start..])
}

/// A whole link. Any fragment that the base already has is replaced.
pub fn join(base: &str, fragment: &str) -> String {
    format!("{}{fragment}", base.split('#').next().unwrap_or_default().trim())
}
