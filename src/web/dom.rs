//! Builds Yew's virtual DOM with plain calls. `html!` expands in place at every use, and with this many
//! views that would cost the download tens of kilobytes.

use std::cell::OnceCell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use web_sys::Event;
use yew::html::Scope;
use yew::virtual_dom::{Listener, ListenerKind, VTag};
use yew::{AttrValue, Html, NodeRef};

use super::{App, browser};

/// A change to the app. It returns whether the page must be drawn again.
pub type Message = Box<dyn FnOnce(&mut App) -> bool>;

thread_local! {
    static APP: OnceCell<Scope<App>> = const { OnceCell::new() };
}

pub fn connect(app: &Scope<App>) {
    APP.with(|cell| _ = cell.set(app.clone()));
}

pub fn post(message: Message) {
    APP.with(|cell| cell.get().map(|app| app.send_message(message)));
}

/// Changes the app and redraws it, from a timer or a future.
pub fn send(change: impl FnOnce(&mut App) + 'static) {
    post(Box::new(|app| {
        change(app);
        true
    }));
}

type Handler = Rc<dyn Fn(&mut App, &Event)>;

struct Handling(ListenerKind, Handler);

impl Listener for Handling {
    fn kind(&self) -> ListenerKind {
        self.0.clone()
    }

    fn handle(&self, event: Event) {
        let handler = self.1.clone();
        send(move |app| handler(app, &event));
    }

    fn passive(&self) -> bool {
        false
    }
}

/// An element under construction, or nothing.
#[derive(Default)]
pub struct El(Option<Box<VTag>>);

/// `spec` is the tag, and then any classes: `"div card stack"`.
pub fn el(spec: &'static str) -> El {
    let (tag, class) = spec.split_once(' ').unwrap_or((spec, ""));
    El(Some(Box::new(VTag::new(tag)))).when(!class.is_empty(), "class", class)
}

/// An element that holds only text.
pub fn text(spec: &'static str, content: &str) -> El {
    el(spec).text(content)
}

impl El {
    pub fn set(&mut self, name: &'static str, value: AttrValue) {
        if let Some(tag) = &mut self.0 {
            tag.add_attribute(name, value);
        }
    }

    pub fn attr(mut self, name: &'static str, value: &str) -> El {
        self.set(name, AttrValue::Rc(value.into()));
        self
    }

    pub fn when(mut self, condition: bool, name: &'static str, value: &'static str) -> El {
        if condition {
            self.set(name, AttrValue::Static(value));
        }
        self
    }

    fn edit(mut self, change: impl FnOnce(&mut VTag)) -> El {
        self.0.as_deref_mut().map(change);
        self
    }

    /// Elements with different keys are never reused for one another.
    pub fn key(self, key: &str) -> El {
        self.edit(|tag| tag.key = Some(key.into()))
    }

    pub fn node(self, node: &NodeRef) -> El {
        self.edit(|tag| tag.node_ref = node.clone())
    }

    /// The live value of an input or text area.
    pub fn value(self, value: &str) -> El {
        self.edit(|tag| tag.set_value(AttrValue::Rc(value.into())))
    }

    /// Once the user has chosen, only a property moves a selection or a tick, not the attribute.
    pub fn property(self, name: &'static str, value: bool) -> El {
        self.edit(|tag| tag.add_property(name, value))
    }

    pub fn text(self, content: &str) -> El {
        self.edit(|tag| tag.add_child(AttrValue::Rc(content.into()).into()))
    }

    /// Nothing still takes a place among its siblings, so that they keep their elements when it appears.
    pub fn push(&mut self, child: El) {
        if let Some(tag) = &mut self.0 {
            tag.add_child(child.into());
        }
    }

    pub fn with(mut self, child: El) -> El {
        self.push(child);
        self
    }

    /// Yew pairs unkeyed children from the last, so a list whose length varies needs a parent of its own.
    pub fn all(mut self, children: impl IntoIterator<Item = El>) -> El {
        children.into_iter().for_each(|child| self.push(child));
        self
    }

    /// Itself, or else nothing.
    pub fn only_if(self, condition: bool) -> El {
        if condition { self } else { El::default() }
    }

    fn listen(self, kind: ListenerKind, handler: Handler) -> El {
        self.edit(|tag| _ = tag.add_listener(Rc::new(Handling(kind, handler))))
    }

    pub fn on<E: JsCast>(self, kind: ListenerKind, handle: impl Fn(&mut App, &E) + 'static) -> El {
        self.listen(kind, Rc::new(move |app, event| handle(app, event.unchecked_ref())))
    }

    pub fn click(self, handle: impl Fn(&mut App) + 'static) -> El {
        self.listen(ListenerKind::onclick, Rc::new(move |app, _| handle(app)))
    }

    /// Each keystroke, or each choice of a select.
    pub fn input(self, handle: impl Fn(&mut App, String) + 'static) -> El {
        self.listen(ListenerKind::oninput, Rc::new(move |app, event| handle(app, browser::value_of(event))))
    }

    /// Enter, or leaving the box.
    pub fn change(self, handle: impl Fn(&mut App, String) + 'static) -> El {
        self.listen(ListenerKind::onchange, Rc::new(move |app, event| handle(app, browser::value_of(event))))
    }
}

impl From<El> for Html {
    fn from(element: El) -> Html {
        element.0.map_or_else(Html::default, |tag| (*tag).into())
    }
}
