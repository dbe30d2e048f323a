//! Scenes as an SVG file that needs no style sheet, script or font of its own.

use std::fmt::Write;

use crate::analysis::Run;
use crate::draw::{self, Options, Scene, Theme, Typeface, number};
use crate::scenario::Scenario;
use crate::text::teaching;

/// Makes text safe in XML and HTML, dropping the characters that XML forbids.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for char in crate::text::without_overrides(text).chars() {
        match char {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\0'..'\x20' | '\u{fffe}' | '\u{ffff}' => escaped.push(' '),
            other => escaped.push(other),
        }
    }
    escaped
}

/// The timeline with its verdict, legend and alt text.
pub fn picture(run: &Run, scenario: &Scenario, options: &Options) -> String {
    let [title, description] = alt_text(run, options);
    let options = Options { typeface: Typeface::ARIAL, ..*options };
    document(&draw::figure(run, scenario, &options), options.theme, &title, &description)
}

/// A title and a description. Those of a question give nothing away.
pub fn alt_text(run: &Run, options: &Options) -> [String; 2] {
    let summary = options.lang.summary(run);
    match options.concealed {
        true => [teaching::QUESTION, teaching::DEFAULT_PROMPT].map(|phrase| options.lang.of(phrase).into()),
        false => [summary.headline, summary.detail],
    }
}

/// Stacks scenes from the top down. They look best if they were laid out for [`Typeface::ARIAL`].
pub fn document(scenes: &[Scene], theme: Theme, title: &str, description: &str) -> String {
    let width = number(scenes.iter().map(|scene| scene.width).fold(0.0, f32::max));
    let height = number(scenes.iter().map(|scene| scene.height).sum::<f32>().ceil());
    let title = escape(title);
    let description = escape(description);
    let font = Typeface::ARIAL_FAMILY;
    let surface = theme.palette().surface;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         role=\"img\" font-family=\"{font}\" text-rendering=\"geometricPrecision\" stroke-linejoin=\"round\">\n\
         <title>{title}</title>\n<desc>{description}</desc>\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"{surface}\"/>\n"
    );
    let mut top = 0.0;
    for scene in scenes {
        _ = writeln!(svg, "<g transform=\"translate(0 {})\">", number(top));
        for shape in &scene.shapes {
            let mut attributes = String::new();
            _ = match shape.element(|name, value| _ = write!(attributes, " {name}=\"{value}\"")) {
                (tag, Some(text)) => writeln!(svg, "<{tag}{attributes}>{}</{tag}>", escape(text)),
                (tag, None) => writeln!(svg, "<{tag}{attributes}/>"),
            };
        }
        svg.push_str("</g>\n");
        top += scene.height;
    }
    svg + "</svg>\n"
}
