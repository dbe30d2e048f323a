//! A request and its reply, travelling between two lanes at the playhead.

use super::arrows::{client_y, node_y};
use super::canvas::Canvas;
use super::geometry::point;
use super::lanes::{Content, Lane};
use super::{Shape, Subject};
use crate::analysis::{Errand, Message};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flight {
    pub message: Message,
    /// From 0 to 1. The request has the first half, and the reply the second.
    pub progress: f32,
}

impl Flight {
    pub(super) fn draw(self, subject: &Subject, lanes: &[Lane], canvas: &mut Canvas) -> Option<()> {
        let Message { hold, errand, succeeds } = self.message;
        let time = subject.options.playhead.filter(|&time| subject.viewport.view.contains(time))?;
        let server_y = match errand {
            Errand::Read | Errand::Write => {
                lanes.iter().find(|lane| matches!(lane.content, Content::Database))?.y + 16.0
            }
            _ => node_y(subject, subject.history.primary_at(time), hold, lanes)?,
        };
        let x = subject.viewport.x(time);
        let (client, server) = (point(x, client_y(hold, lanes)?), point(x, server_y));
        let (from, to, text, colour) = match self.progress < 0.5 {
            true => (client, server, subject.lang.request(errand), subject.colour_of(hold)),
            false if succeeds => (server, client, subject.lang.reply(self.message), subject.palette.ink),
            false => (server, client, subject.lang.reply(self.message), subject.palette.warning),
        };
        let way = (self.progress.min(0.999) * 2.0).fract();
        let eased = way * way * (3.0 - 2.0 * way);
        let here = from.towards(to, eased);
        canvas.lines.push(Shape::line(from, here).stroke(colour, 3.0));
        canvas.floating_pill(here, text, colour);
        Some(())
    }
}
