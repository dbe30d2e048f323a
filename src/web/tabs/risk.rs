//! The risk map. It fills in from coarse to fine, and a click loads a case.

use std::cell::RefCell;
use std::rc::Rc;

use web_sys::{Element, MouseEvent};
use yew::TargetCast;
use yew::virtual_dom::ListenerKind;

use crate::draw::Heatmap;
use crate::editor::Action;
use crate::explore::{Axis, Budget, Cell, Grid};
use crate::scenario::time::spell_duration;
use crate::scenario::{Error, Place, Span};
use crate::text::answers::*;
use crate::web::App;
use crate::web::dom::{El, el, text};
use crate::web::typeface::PAGE_TYPEFACE;
use crate::web::widgets::{drawing, field, select};
use crate::web::work::Job;

const STEPS: [usize; 2] = [200, 100];
/// The tab's padding.
const INSET: f32 = 28.0;

#[derive(Default)]
pub struct State {
    /// For each axis, the setting and the range that the user chose.
    chosen: [(Option<Place>, String); 2],
    choices: Vec<(Place, Span)>,
    grid: Option<Result<Grid, Error>>,
    cells: Rc<RefCell<Vec<Option<Cell>>>>,
}

impl State {
    /// An axis's setting, and its range as text.
    fn axis(&self, which: usize) -> (Place, String) {
        let (place, range) = &self.chosen[which];
        let &(place, usual) =
            self.choices.iter().find(|choice| Some(choice.0) == *place).unwrap_or(&self.choices[which]);
        (place, if range.trim().is_empty() { usual.spell(spell_duration) } else { range.clone() })
    }
}

/// Each pass halves the blocks, and runs only the cells that earlier passes skipped.
async fn fill(mut grid: Grid, cells: Rc<RefCell<Vec<Option<Cell>>>>, budget: Rc<Budget>) {
    let (columns, rows, mut done) = (grid.x.steps, grid.rows(), 0);
    cells.borrow_mut().resize(columns * rows, None);
    for block in [16, 8, 4, 2, 1] {
        for index in 0..columns * rows {
            let (column, row) = (index % columns, index / columns);
            if (column | row) % block != 0 || (block < 16 && (column | row) % (2 * block) == 0) {
                continue;
            }
            let cell = grid.measure(column, row, &budget).await.as_ref().map(Cell::from);
            for row in row..rows.min(row + block) {
                cells.borrow_mut()[row * columns..][column..columns.min(column + block)].fill(cell);
            }
            done += 1;
            budget.progress.set((done, columns * rows));
        }
    }
}

impl App {
    pub(super) fn plan_risk(&mut self) {
        self.plan_odds();
        let describe = |(place, range): &(Option<Place>, String)| {
            format!(
                "{}{}{range};",
                place.and_then(|it| it.section.index()).unwrap_or(0),
                place.map_or("", |it| it.key)
            )
        };
        let Some(input) = self.due(Job::Map, self.tabs.risk.chosen.iter().map(describe).collect()) else {
            return;
        };
        let state = &mut self.tabs.risk;
        state.choices = Axis::choices(&input.scenario, &input.run);
        let [x, y] = [0, 1].map(|which| {
            let (place, range) = state.axis(which);
            Axis::new(&input.scenario, place, &range, STEPS[which]).map_err(Error::from)
        });
        state.grid = Some(x.and_then(|x| Grid::new(&input.scenario, x, Some(y?))));
        if let Some(Ok(grid)) = &state.grid {
            let task = Box::pin(fill(grid.clone(), state.cells.clone(), input.budget));
            self.start(Job::Map, task);
        }
    }

    fn load_case(&mut self, event: &MouseEvent) {
        let (Some(Ok(grid)), Ok(Some(map))) =
            (&self.tabs.risk.grid, event.target_unchecked_into::<Element>().closest("svg"))
        else {
            return;
        };
        let (rect, plot) = (map.get_bounding_client_rect(), Heatmap::plot(self.editor.width() - INSET));
        let (x, y) =
            (event.client_x() as f32 - rect.left() as f32, event.client_y() as f32 - rect.top() as f32);
        let step = |share: f32, steps: usize| ((share * steps as f32) as usize).min(steps - 1);
        let case = grid.clone().case(
            step((x - plot.x) / plot.width, grid.x.steps),
            step((plot.bottom() - y) / plot.height, grid.rows()),
        );
        if let Some(case) = case.filter(|_| plot.distance(x, y) == 0.0) {
            // The usual ranges follow the scenario, and the map should hold still under the click.
            self.tabs.risk.chosen =
                [0, 1].map(|which| self.tabs.risk.axis(which)).map(|(place, range)| (Some(place), range));
            self.apply(Action::Replace(Box::new(case)));
        }
    }

    fn axis_controls(&self, which: usize) -> El {
        let (state, label) = (&self.tabs.risk, [ACROSS, UP][which]);
        let options =
            state.choices.iter().enumerate().map(|(index, choice)| {
                (index.to_string(), self.lang().axis(choice.0, self.editor.scenario()))
            });
        let (place, range) = state.axis(which);
        let chosen = state.choices.iter().position(|choice| choice.0 == place).unwrap_or(0);
        let setting = select(self.say(label), &options.collect::<Vec<_>>(), &chosen.to_string()).change(
            move |app, index| {
                let place = index
                    .parse()
                    .ok()
                    .and_then(|index: usize| app.tabs.risk.choices.get(index))
                    .map(|choice| choice.0);
                app.tabs.risk.chosen[which] = (place, String::new());
            },
        );
        let range = field("input", self.say(RANGE), &state.chosen[which].1)
            .attr("placeholder", &range)
            .input(move |app, range| app.tabs.risk.chosen[which].1 = range);
        el("div bar prompt").with(self.label("span muted nowrap", label)).with(setting).with(range)
    }

    pub(super) fn risk_tab(&self) -> El {
        let (state, scenario) = (&self.tabs.risk, self.editor.scenario());
        let map = match &state.grid {
            Some(Ok(grid)) => {
                let (cells, here) = (state.cells.borrow(), grid.position(&self.editor.run().plan, scenario));
                let cells = cells.get(..grid.x.steps * grid.rows()).unwrap_or_default();
                let scene = Heatmap { scenario, x: grid.x, y: grid.y, cells, here }.draw(
                    self.lang(),
                    self.preferences.theme(),
                    PAGE_TYPEFACE,
                    self.editor.width() - INSET,
                );
                drawing("svg map", &scene)
                    .attr("role", "img")
                    .attr("aria-label", self.say(RISK_MAP))
                    .on(ListenerKind::onclick, App::load_case)
            }
            Some(Err(error)) => text("p harm", &self.lang().error(error)),
            None => return El::default(),
        };
        el("div stack")
            .with(
                el("div bar steady")
                    .with(self.caption(RISK_MAP))
                    .with(self.label("span small muted spacer", CLICK_A_CELL))
                    .with(self.progress(Job::Map)),
            )
            .with(el("div columns axes").with(self.axis_controls(0)).with(self.axis_controls(1)))
            .with(map)
            .with(self.yearly())
    }
}
