//! The widths of text in whatever font the browser has picked for the page.

use std::cell::RefCell;
use std::collections::HashMap;

use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use super::browser;
use crate::draw::{Font, Typeface};

/// A browser that will not measure gets Arial's widths, and labels are scaled to those.
pub const PAGE_TYPEFACE: Typeface = Typeface::measured_by(|font, text| {
    let measured = MEASURER.with_borrow_mut(|measurer| measurer.as_mut()?.width(font, text));
    measured.unwrap_or_else(|| Typeface::ARIAL.width(font, text))
});

/// Each move of a drag brings a few new labels, so the widths are forgotten past this many.
const MOST_REMEMBERED: usize = 4096;

thread_local! {
    static MEASURER: RefCell<Option<Measurer>> = RefCell::new(Measurer::new());
}

struct Measurer {
    context: CanvasRenderingContext2d,
    family: String,
    widths: HashMap<Measured, f32>,
}

#[derive(PartialEq, Eq, Hash)]
struct Measured {
    size_bits: u32,
    bold: bool,
    text: String,
}

impl Measurer {
    fn new() -> Option<Self> {
        let document = browser::document();
        let style = browser::window().get_computed_style(&document.document_element()?).ok()??;
        let canvas: HtmlCanvasElement = document.create_element("canvas").ok()?.unchecked_into();
        Some(Measurer {
            context: canvas.get_context("2d").ok()??.unchecked_into(),
            // Firefox computes no styles in a hidden frame.
            family: style.get_property_value("font-family").ok().filter(|family| !family.is_empty())?,
            widths: HashMap::new(),
        })
    }

    fn width(&mut self, font: Font, text: &str) -> Option<f32> {
        let measured = Measured { size_bits: font.size.to_bits(), bold: font.bold, text: text.into() };
        if let Some(&width) = self.widths.get(&measured) {
            return Some(width);
        }
        if self.widths.len() == MOST_REMEMBERED {
            self.widths.clear();
        }
        self.context.set_font(&format!("{} {}px {}", font.weight(), font.size, self.family));
        let width = self.context.measure_text(text).ok()?.width() as f32;
        self.widths.insert(measured, width);
        Some(width)
    }
}
