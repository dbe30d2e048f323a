//! The scenarios that come with Leaseline, from `scenarios/`.

pub struct Preset {
    /// The file's name without its extension.
    pub id: &'static str,
    pub text: &'static str,
}

macro_rules! presets {
    ($($id:literal)*) => {
        &[$(Preset { id: $id, text: include_str!(concat!("../../scenarios/", $id, ".toml")) }),*]
    };
}

/// In the picker's order. The page opens on the first.
pub const PRESETS: &[Preset] = presets!["gc-pause-42s"];

pub const BLANK: &str = include_str!("../../scenarios/blank.toml");
