//! Language and theme: from the address, else the user's last choice, else the browser.

use web_sys::MediaQueryList;

use super::browser;
use crate::draw::Theme;
use crate::text::Lang;

pub struct Preferences {
    pub lang: Lang,
    /// `None` follows the system.
    theme: Option<Theme>,
    system_theme: Option<MediaQueryList>,
    /// What the document was last told.
    reflected: Option<(Lang, Theme, String)>,
}

fn theme_name(theme: Theme) -> &'static str {
    if theme == Theme::Dark { "dark" } else { "light" }
}

impl Preferences {
    /// An embed follows its host, and not what the reader once chose in the editor.
    pub fn load(uses_storage: bool) -> Self {
        let chosen =
            |name| browser::parameter(name).or_else(|| browser::stored(name).filter(|_| uses_storage));
        let lang =
            Lang::from_tag(&chosen("lang").or(browser::window().navigator().language()).unwrap_or_default());
        let mut preferences =
            Preferences { lang, theme: None, system_theme: Self::system_theme(), reflected: None };
        preferences.use_theme(&chosen("theme").unwrap_or_default());
        preferences
    }

    pub fn system_theme() -> Option<MediaQueryList> {
        browser::window().match_media("(prefers-color-scheme: dark)").ok()?
    }

    /// Any name but `light` and `dark` follows the system.
    pub fn use_theme(&mut self, name: &str) {
        self.theme = [Theme::Light, Theme::Dark].into_iter().find(|&theme| theme_name(theme) == name);
    }

    pub fn theme(&self) -> Theme {
        let is_dark = || self.system_theme.as_ref().is_some_and(MediaQueryList::matches);
        self.theme.unwrap_or_else(|| if is_dark() { Theme::Dark } else { Theme::Light })
    }

    pub fn switch_lang(&mut self) {
        self.lang = if self.lang == Lang::En { Lang::Zh } else { Lang::En };
        browser::store("lang", self.lang.tag());
    }

    pub fn switch_theme(&mut self) {
        self.theme = Some(if self.theme() == Theme::Dark { Theme::Light } else { Theme::Dark });
        browser::store("theme", theme_name(self.theme()));
    }

    /// Tells the document its language, theme and title.
    pub fn reflect(&mut self, title: &str) {
        let current = Some((self.lang, self.theme(), title.to_string()));
        if let Some(root) = browser::document().document_element().filter(|_| current != self.reflected) {
            _ = root.set_attribute("lang", self.lang.tag());
            _ = root.set_attribute("data-theme", theme_name(self.theme()));
            browser::document().set_title(&format!("{title} · Leaseline"));
            self.reflected = current;
        }
    }
}
