//! Imports point one way: a folder of the engine or of `src/` uses only those above it.

use std::path::{Path, PathBuf};

use crate::support::entries;

/// From the top down. The two shells share the last place, so neither can use the other.
const LAYERS: &[&[&str]] = &[
    &["redis"],
    &["scenario"],
    &["trace"],
    &["random"],
    &["net"],
    &["server"],
    &["client"],
    &["plan"],
    &["sim"],
    &["analysis"],
    &["gclog"],
    &["explore"],
    &["lesson"],
    &["text"],
    &["draw"],
    &["export"],
    &["annex"],
    &["editor"],
    &["page"],
    &["web", "cli"],
];

fn depth(folder: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&folder))
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let within = |path: PathBuf| if path.is_dir() { sources(&path) } else { vec![path] };
    entries(folder)
        .into_iter()
        .flat_map(within)
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .collect()
}

/// The first name of each path from the crate's root, also inside `crate::{a, b::c}`.
fn used_folders(source: &str) -> Vec<&str> {
    fn first_name(path: &str) -> &str {
        path.trim_start().split(|char: char| !char.is_alphanumeric()).next().unwrap_or_default()
    }
    let mut used = Vec::new();
    for path in source.split("crate::").skip(1) {
        used.push(first_name(path));
        let mut nesting = 0;
        for (index, char) in path.char_indices() {
            nesting += i32::from(char == '{') - i32::from(char == '}');
            match (nesting, char) {
                (0, _) => break,
                (1, '{' | ',') => used.push(first_name(&path[index + 1..])),
                _ => {}
            }
        }
    }
    used.retain(|name| depth(name).is_some());
    used
}

#[test]
fn imports_are_found_in_groups_too() {
    let source = "use crate::{sim::{web, Sim}, text};\nfn f() { crate::redis::Key(0, draw) }";
    assert_eq!(used_folders(source), ["sim", "text", "redis"]);
}

#[test]
fn each_folder_uses_only_those_above_it() {
    for folder in entries("crates/engine/src").into_iter().chain(entries("src")).filter(|path| path.is_dir())
    {
        let name = folder.file_name().unwrap().display().to_string();
        let own_depth = depth(&name).unwrap_or_else(|| panic!("{name} has no place in LAYERS"));
        for file in sources(&folder) {
            for used in used_folders(&std::fs::read_to_string(&file).unwrap()) {
                assert!(used == name || depth(used) < Some(own_depth), "{} uses {used}", file.display());
            }
        }
    }
}
