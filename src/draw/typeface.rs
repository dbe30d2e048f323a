//! How wide text is, and how it is cut to fit.
//!
//! The layout asks a [`Typeface`] for every width. The page answers by measuring its own font. A file is laid out
//! for Arial, which nearly every reader has. Either way a label carries its width into the SVG, so that in any
//! other font it still takes exactly the room that it was given.

const ELLIPSIS: &str = "…";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    pub size: f32,
    pub bold: bool,
}

impl Font {
    pub(super) const SMALL: Font = Font { size: 11.5, bold: false };
    pub(super) const SMALL_BOLD: Font = Font { size: 11.5, bold: true };
    pub(super) const BAR: Font = Font { size: 12.0, bold: true };
    pub(super) const BODY: Font = Font { size: 13.0, bold: false };
    pub(super) const TITLE: Font = Font { size: 13.5, bold: true };
    pub(super) const HEADLINE: Font = Font { size: 18.0, bold: true };

    /// As CSS and SVG give it.
    pub fn weight(self) -> u16 {
        if self.bold { 600 } else { 400 }
    }
}

/// One line of text that has been measured.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Label {
    pub text: String,
    pub font: Font,
    pub width: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Typeface {
    width: fn(Font, &str) -> f32,
}

impl Typeface {
    pub const ARIAL: Typeface = Typeface::measured_by(arial_width);
    /// Fonts with Arial's widths, then those that come close, then Chinese ones.
    pub const ARIAL_FAMILY: &str = "Arial, Helvetica, 'Liberation Sans', Arimo, Roboto, \
        'PingFang SC', 'Noto Sans CJK SC', 'Microsoft YaHei', sans-serif";

    /// `width` gives the width of a line in pixels.
    pub const fn measured_by(width: fn(Font, &str) -> f32) -> Self {
        Typeface { width }
    }

    pub fn width(self, font: Font, text: &str) -> f32 {
        (self.width)(font, text)
    }

    /// SVG shows a run of spaces as one, so that is what is measured.
    pub(super) fn label(self, font: Font, text: &str) -> Label {
        let text = text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        Label { width: self.width(font, &text), text, font }
    }

    /// The longest start of the text that fits in a width.
    pub(super) fn head(self, font: Font, text: &str, width: f32) -> &str {
        if self.width(font, text) <= width {
            return text;
        }
        let ends: Vec<usize> = text.char_indices().map(|(index, _)| index).collect();
        let fitting = ends.partition_point(|&end| self.width(font, &text[..end]) <= width);
        &text[..ends[..fitting].last().copied().unwrap_or(0)]
    }

    /// The longest end of the text that fits in a width.
    fn tail(self, font: Font, text: &str, width: f32) -> &str {
        let starts: Vec<usize> = text.char_indices().map(|(index, _)| index).collect();
        let too_wide = starts.partition_point(|&start| self.width(font, &text[start..]) > width);
        starts.get(too_wide).map_or("", |&start| &text[start..])
    }

    /// Cuts the end off text that is too wide.
    pub(super) fn fit(self, font: Font, text: &str, width: f32) -> String {
        self.cut(font, text, width, 1.0)
    }

    /// Cuts the middle out, because the names of pods and keys differ at their ends.
    pub(super) fn fit_name(self, font: Font, name: &str, width: f32) -> String {
        self.cut(font, name, width, 0.5)
    }

    /// Cuts the start off text that is too wide.
    pub(super) fn fit_end(self, font: Font, text: &str, width: f32) -> String {
        self.cut(font, text, width, 0.0)
    }

    /// `head_share` is the share of the room that goes to the start of the text.
    fn cut(self, font: Font, text: &str, width: f32, head_share: f32) -> String {
        if self.width(font, text) <= width {
            return text.into();
        }
        let room = width - self.width(font, ELLIPSIS);
        if room < 0.0 {
            return String::new();
        }
        let head = self.head(font, text, room * head_share);
        let tail = self.tail(font, &text[head.len()..], room * (1.0 - head_share));
        format!("{head}{ELLIPSIS}{tail}")
    }
}

fn arial_width(font: Font, text: &str) -> f32 {
    let advance = if font.bold { arial_bold_advance } else { arial_advance };
    text.chars().map(advance).sum::<u32>() as f32 * font.size / 1000.0
}

/// In thousandths of the font's size.
fn arial_advance(char: char) -> u32 {
    match char {
        // Accents, joiners and variation selectors.
        '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' => 0,
        '\'' => 191,
        'i' | 'j' | 'l' | '‘' | '’' => 222,
        ' ' | '!' | ',' | '.' | '/' | ':' | ';' | '[' | '\\' | ']' | '|' | 'I' | 'f' | 't' => 278,
        '"' | '(' | ')' | '-' | '`' | '{' | '}' | '·' | '“' | '”' | 'r' => 333,
        '*' => 389,
        '^' | '↑' | 'J' | 'c' | 'k' | 's' | 'v' | 'x' | 'y' | 'z' => 500,
        '+' | '<' | '=' | '>' | '~' | '×' | '−' => 584,
        'F' | 'T' | 'Z' => 611,
        '&' | 'A' | 'B' | 'E' | 'K' | 'P' | 'S' | 'V' | 'X' | 'Y' => 667,
        '∞' | 'C' | 'D' | 'H' | 'N' | 'R' | 'U' | 'w' => 722,
        'G' | 'O' | 'Q' => 778,
        'M' | 'm' => 833,
        '%' => 889,
        'W' => 944,
        '@' | '…' | '—' | '→' | '\u{2e80}'.. => 1000,
        // Digits and most small letters, and a fair guess for other alphabets.
        _ => 556,
    }
}

fn arial_bold_advance(char: char) -> u32 {
    match char {
        '\'' => 238,
        'i' | 'j' | 'l' | '‘' | '’' => 278,
        '!' | ':' | ';' | '[' | ']' | 'f' | 't' => 333,
        '{' | '}' | 'r' => 389,
        '"' | '“' | '”' => 500,
        'J' | 'c' | 'k' | 's' | 'v' | 'x' | 'y' => 556,
        '?' | 'L' | 'b' | 'd' | 'g' | 'h' | 'n' | 'o' | 'p' | 'q' | 'u' => 611,
        '&' | 'A' | 'B' | 'K' => 722,
        'w' => 778,
        'm' => 889,
        _ => arial_advance(char),
    }
}

#[cfg(test)]
mod tests {
    use super::{Font, Typeface};

    /// Every character is ten pixels wide.
    const MONOSPACE: Typeface = Typeface::measured_by(|_, text| 10.0 * text.chars().count() as f32);

    #[test]
    fn text_is_cut_at_its_end_middle_or_start() {
        assert_eq!(MONOSPACE.fit(Font::BAR, "订单:sync:42", 100.0), "订单:sync:42");
        assert_eq!(MONOSPACE.fit(Font::BAR, "订单:sync:42", 59.0), "订单:s…");
        assert_eq!(MONOSPACE.fit_name(Font::BAR, "订单:sync:42", 59.0), "订单…42");
        assert_eq!(MONOSPACE.fit_end(Font::BAR, "订单:sync:42", 59.0), "…c:42");
        assert_eq!(MONOSPACE.fit(Font::BAR, "订单:sync:42", 9.0), "");
    }

    #[test]
    fn a_label_is_measured_as_svg_shows_it() {
        let label = MONOSPACE.label(Font::BAR, " a \t b ");
        assert_eq!(label.text, "a b");
        assert_eq!(label.width, 30.0);
    }
}
