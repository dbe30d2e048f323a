//! Builds Yew's virtual DOM with plain calls. `html!` expands in place at every use, and with this many
//! views that would cost the download tens of kilobytes.

use std::any::Any;
use std::borrow::Cow;
use std::rc::Rc;

use web_sys::Event;
use yew::virtual_dom::{Listener, ListenerKind, VComp, VTag};
use yew::{AttrValue, Component, Context, Html, Properties};

use super::browser;
use super::shell::send;
use crate::page::Msg;
use crate::text::{Lang, without_overrides};

/// A part of the screen. Each is a component, which is drawn again only when it or the language changes.
pub trait View: Any {
    fn render(&self, lang: Lang) -> El;
}

/// One component type serves every view, since Yew's code would be compiled anew for each.
#[derive(Properties)]
struct Props {
    view: Box<dyn View>,
    lang: Lang,
    is_same: fn(&dyn Any, &dyn Any) -> bool,
}

impl PartialEq for Props {
    fn eq(&self, other: &Props) -> bool {
        self.lang == other.lang && (self.is_same)(&*self.view, &*other.view)
    }
}

struct Part;

impl Component for Part {
    type Message = ();
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Part
    }

    fn view(&self, context: &Context<Self>) -> Html {
        context.props().view.render(context.props().lang).into()
    }
}

fn component(props: Props) -> El {
    El(Node::Part(VComp::new::<Part>(Rc::new(props), None).into()))
}

/// The component for a view, or nothing.
pub fn part<V: View + PartialEq>(view: Option<V>, lang: Lang) -> El {
    let is_same = |one: &dyn Any, other: &dyn Any| one.downcast_ref::<V>() == other.downcast_ref::<V>();
    view.map_or_else(El::default, |view| component(Props { view: Box::new(view), lang, is_same }))
}

type Handler = Box<dyn Fn(&Event) -> Option<Msg>>;

struct Handling(ListenerKind, Handler);

impl Listener for Handling {
    fn kind(&self) -> ListenerKind {
        self.0.clone()
    }

    fn handle(&self, event: Event) {
        (self.1)(&event).into_iter().for_each(send);
    }

    fn passive(&self) -> bool {
        false
    }
}

#[derive(Default)]
enum Node {
    #[default]
    Nothing,
    Tag(Box<VTag>),
    Part(Html),
}

/// An element under construction, or nothing.
#[derive(Default)]
pub struct El(Node);

/// `spec` is the tag, and then any classes: `"div card stack"`.
pub fn el(spec: &'static str) -> El {
    let (tag, class) = spec.split_once(' ').unwrap_or((spec, ""));
    tagged(tag.into()).when(!class.is_empty(), "class", class)
}

pub fn tagged(tag: Cow<'static, str>) -> El {
    El(Node::Tag(Box::new(VTag::new(tag))))
}

/// An element that holds only text.
pub fn text(spec: &'static str, content: &str) -> El {
    el(spec).text(content)
}

impl El {
    fn tag(&mut self) -> Option<&mut VTag> {
        if let Node::Tag(tag) = &mut self.0 { Some(tag) } else { None }
    }

    fn edit(mut self, change: impl FnOnce(&mut VTag)) -> El {
        self.tag().map(change);
        self
    }

    pub fn set(&mut self, name: &'static str, value: AttrValue) {
        if let Some(tag) = self.tag() {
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

    /// Elements with different keys are never reused for one another.
    pub fn key(self, key: &str) -> El {
        self.edit(|tag| tag.key = Some(key.into()))
    }

    /// The live value of an input or text area.
    pub fn value(self, value: &str) -> El {
        self.edit(|tag| tag.set_value(AttrValue::Rc(value.into())))
    }

    /// Once the user has chosen, only a property moves a selection, and not the attribute.
    pub fn property(self, name: &'static str, value: bool) -> El {
        self.edit(|tag| tag.add_property(name, value))
    }

    pub fn checked(self, is_checked: bool) -> El {
        self.edit(|tag| tag.set_checked(is_checked))
    }

    pub fn text(self, content: &str) -> El {
        self.edit(|tag| tag.add_child(AttrValue::Rc(without_overrides(content).as_ref().into()).into()))
    }

    /// Nothing still takes a place among its siblings, so that they keep their elements when it appears.
    pub fn push(&mut self, child: El) {
        if let Some(tag) = self.tag() {
            tag.add_child(child.into());
        }
    }

    pub fn with(mut self, child: El) -> El {
        self.push(child);
        self
    }

    pub fn maybe(self, child: Option<El>) -> El {
        self.with(child.unwrap_or_default())
    }

    /// Yew pairs unkeyed children from the last, so a list whose length varies needs a parent of its own.
    pub fn all(mut self, children: impl IntoIterator<Item = El>) -> El {
        for child in children {
            self.push(child);
        }
        self
    }

    /// Itself, or else nothing.
    pub fn only_if(self, condition: bool) -> El {
        if condition { self } else { El::default() }
    }

    fn listen(self, kind: ListenerKind, handler: Handler) -> El {
        self.edit(|tag| _ = tag.add_listener(Rc::new(Handling(kind, handler))))
    }

    pub fn on(self, kind: ListenerKind, handle: impl Fn(&Event) -> Option<Msg> + 'static) -> El {
        self.listen(kind, Box::new(handle))
    }

    pub fn click(self, msg: Msg) -> El {
        self.on(ListenerKind::onclick, move |_| Some(msg.clone()))
    }

    /// Each keystroke.
    pub fn input(self, msg: impl Fn(String) -> Msg + 'static) -> El {
        self.on(ListenerKind::oninput, move |event| Some(msg(browser::value_of(event))))
    }

    /// Each choice from a menu.
    pub fn choose(self, msg: impl Fn(String) -> Option<Msg> + 'static) -> El {
        self.on(ListenerKind::onchange, move |event| msg(browser::take_choice(event)))
    }
}

impl From<El> for Html {
    fn from(element: El) -> Html {
        match element.0 {
            Node::Nothing => Html::default(),
            Node::Tag(tag) => (*tag).into(),
            Node::Part(part) => part,
        }
    }
}
