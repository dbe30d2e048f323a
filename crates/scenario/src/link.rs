//! Share links: `#v1.` and then the scenario's text, zlib-compressed, in URL-safe Base64.
//! The checksum in zlib tells a whole link from one that a chat app cut short.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::{Cause, FORMAT_VERSION, Limit};

pub fn fragment(packed: &[u8]) -> String {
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

/// The compressed text, from a whole link or its fragment.
pub fn payload(link: &str) -> Result<Vec<u8>, Cause> {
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
    URL_SAFE_NO_PAD.decode(payload).map_err(|_| Cause::LinkCutShort)
}

/// The text, from what inflating gave. That may stop just past the limit, and is `None` if it failed.
pub fn inflated(bytes: Option<Vec<u8>>) -> Result<String, Cause> {
    let bytes = bytes.ok_or(Cause::LinkCutShort)?;
    Limit::Bytes.admit(bytes.len())?;
    String::from_utf8(bytes).map_err(|_| Cause::NotALink)
}

/// A whole link. Any fragment that the base already has is replaced.
pub fn join(base: &str, fragment: &str) -> String {
    format!("{}{fragment}", base.split('#').next().unwrap_or_default().trim())
}

/// The fragment for a scenario's text, valid or not. The page uses the browser's zlib.
#[cfg(not(target_arch = "wasm32"))]
pub fn encode(text: &str) -> String {
    fragment(&miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 9))
}

#[cfg(not(target_arch = "wasm32"))]
pub fn decode(link: &str) -> Result<String, Cause> {
    use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
    inflated(match decompress_to_vec_zlib_with_limit(&payload(link)?, Limit::Bytes.most() as usize + 1) {
        Ok(bytes) => Some(bytes),
        Err(error) => (error.status == TINFLStatus::HasMoreOutput).then_some(error.output),
    })
}
