//! Share links: `#v1.` and then the scenario's text, zlib-compressed, in URL-safe Base64.
//! The checksum in zlib tells a whole link from one that a chat app cut short.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::{Cause, FORMAT_VERSION, Limit};

/// The fragment for a scenario's text, valid or not.
pub fn encode(text: &str) -> String {
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 9);
    format!("#v{FORMAT_VERSION}.{}", URL_SAFE_NO_PAD.encode(packed))
}

/// The version and payload of a link or a bare fragment.
fn split(link: &str) -> Option<(i64, &str)> {
    let (version, payload) = link.rsplit_once("#v")?.1.split_once('.')?;
    Some((version.parse().ok()?, payload))
}

pub fn is_link(text: &str) -> bool {
    split(text).is_some()
}

/// The scenario's text, from a whole link or its fragment.
pub fn decode(link: &str) -> Result<String, Cause> {
    let (version, payload) = split(link).ok_or(Cause::NotALink)?;
    if version != FORMAT_VERSION as i64 {
        return Err(Cause::NewerVersion(version));
    }
    // Base64 takes a third more room than what it holds.
    Limit::Bytes.admit(payload.len() / 4 * 3)?;
    // Mail wraps long links, and a sentence's full stop sticks to the end of one.
    let unwrapped = payload.chars().filter(|char| !char.is_whitespace());
    let payload: String =
        unwrapped.take_while(|char| char.is_ascii_alphanumeric() || "-_".contains(*char)).collect();
    let packed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| Cause::LinkCutShort)?;
    match decompress_to_vec_zlib_with_limit(&packed, Limit::Bytes.most() as usize) {
        Ok(bytes) => String::from_utf8(bytes).map_err(|_| Cause::NotALink),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(Cause::Limit(Limit::Bytes)),
        Err(_) => Err(Cause::LinkCutShort),
    }
}

/// A whole link. Any fragment that the base already has is replaced.
pub fn with_base(base: &str, text: &str) -> String {
    format!("{}{}", base.split('#').next().unwrap_or_default().trim(), encode(text))
}
