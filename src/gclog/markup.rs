//! Removes what a terminal or a web page adds to a log that is copied from it.

use std::borrow::Cow;

const ESCAPE: u8 = 0x1b;
/// The first byte of a no-break space in UTF-8.
const NO_BREAK: u8 = 0xc2;

/// The line without colour codes, and with ordinary spaces for no-break ones.
pub(super) fn plain(line: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr2(ESCAPE, NO_BREAK, line).is_none() {
        return Cow::Borrowed(line);
    }
    let mut plain = Vec::with_capacity(line.len());
    let mut rest = line;
    loop {
        match rest {
            [] => return Cow::Owned(plain),
            [ESCAPE, b'[', code @ ..] => {
                rest = &code[code.iter().position(u8::is_ascii_alphabetic).map_or(code.len(), |at| at + 1)..];
            }
            [NO_BREAK, 0xa0, tail @ ..] => {
                plain.push(b' ');
                rest = tail;
            }
            [byte, tail @ ..] => {
                plain.push(*byte);
                rest = tail;
            }
        }
    }
}
