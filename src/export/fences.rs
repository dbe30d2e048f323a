//! Finds the `leaseline` code fences in a Markdown file.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

pub struct Fence {
    /// The line of the opening backticks, counted from 1.
    pub line: usize,
    pub text: String,
}

pub fn fences(markdown: &str) -> Vec<Fence> {
    let markdown = markdown.trim_start_matches('\u{feff}');
    let mut found = Vec::new();
    let mut open_fence = None;
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        let line = || 1 + markdown[..range.start].matches('\n').count();
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let language = info.split([' ', ',', '{']).next();
                open_fence =
                    (language == Some("leaseline")).then(|| Fence { line: line(), text: String::new() });
            }
            // MkDocs nests fences in admonitions and tabs by indenting, which CommonMark takes for code.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                let block = markdown[range.clone()].replace("\n    ", "\n").replace("\n\t", "\n");
                for inner in fences(block.trim_start_matches([' ', '\t'])) {
                    found.push(Fence { line: line() + inner.line - 1, ..inner });
                }
            }
            Event::Text(text) => {
                if let Some(fence) = &mut open_fence {
                    fence.text.push_str(&text);
                }
            }
            Event::End(TagEnd::CodeBlock) => found.extend(open_fence.take()),
            _ => {}
        }
    }
    found
}
