//! Finds the `leaseline` code fences in a Markdown file.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

pub struct Fence {
    /// The line of the opening backticks, counted from 1.
    pub line: usize,
    pub text: String,
}

pub fn fences(markdown: &str) -> Vec<Fence> {
    let markdown = markdown.trim_start_matches('\u{feff}');
    let (mut fences, mut is_inside) = (Vec::<Fence>::new(), false);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        let line = || 1 + markdown[..range.start].matches('\n').count();
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                is_inside = info.split([' ', ',', '{']).next() == Some("leaseline");
                fences.extend(is_inside.then(|| Fence { line: line(), text: String::new() }));
            }
            // MkDocs nests fences in admonitions and tabs by indenting, which CommonMark takes for code.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                let block = markdown[range.clone()].replace("\n    ", "\n").replace("\n\t", "\n");
                fences.extend(
                    self::fences(block.trim_start_matches([' ', '\t']))
                        .into_iter()
                        .map(|inner| Fence { line: line() + inner.line - 1, ..inner }),
                );
            }
            Event::End(TagEnd::CodeBlock) => is_inside = false,
            Event::Text(text) if is_inside => {
                fences.last_mut().into_iter().for_each(|fence| fence.text.push_str(&text))
            }
            _ => {}
        }
    }
    fences
}
