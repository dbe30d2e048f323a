//! Changes to a scenario that touch more than one key.

use super::*;

impl Client {
    /// The names that stand for this client or its processes, each with what follows the client's name.
    fn answers_to<'n>(&self, name: &'n str) -> Option<&'n str> {
        let number = name.strip_prefix(self.name.as_deref()?)?;
        let count = self.count.filter(|&count| count > 1).unwrap_or(0);
        (number.is_empty() || number.parse().is_ok_and(|number| (1..=count).contains(&number)))
            .then_some(number)
    }

    /// The length of the job's last `work` step, which is what resizing the job changes.
    pub fn last_work(&mut self) -> &mut Span {
        let last = self.steps.iter_mut().flatten().rfind(|step| step.action == Action::Work);
        last.and_then(|step| step.length.as_mut())
            .unwrap_or_else(|| self.work.get_or_insert(Self::DEFAULT_WORK))
    }
}

impl Scenario {
    /// A time, spelled on the wall clock if the scenario has one.
    pub fn moment(&self, time: Micros) -> Moment {
        Moment { on_wall_clock: self.clock.is_some(), ..Moment::at(time.clamp(0, time::LONGEST)) }
    }

    /// The faults and changes that name the client follow it.
    pub fn rename_client(&mut self, index: usize, name: &str) {
        let old = self.clients[index].clone();
        let lists = self.faults.iter_mut().flat_map(|fault| {
            let sides = fault.on.iter_mut().chain(&mut fault.from).flatten();
            sides.chain(&mut fault.of)
        });
        for mention in lists.chain(self.changes.iter_mut().flat_map(|change| &mut change.on).flatten()) {
            if let Some(number) = old.answers_to(mention) {
                *mention = format!("{name}{number}");
            }
        }
        self.clients[index].name = Some(name.into());
    }

    /// The faults and changes that are only about the client go with it.
    pub fn remove_client(&mut self, index: usize) {
        let gone = self.clients.remove(index);
        self.forget(|name| gone.answers_to(name).is_some());
    }

    /// Takes names out of every fault and change, and drops those that are left with nobody.
    pub fn forget(&mut self, is_gone: impl Fn(&str) -> bool) {
        let is_left = |names: &mut Option<Vec<String>>| {
            names.as_mut().is_none_or(|names| {
                names.retain(|name| !is_gone(name));
                !names.is_empty()
            })
        };
        self.faults.retain_mut(|fault| {
            fault.to.take_if(|to| is_gone(to));
            is_left(&mut fault.on) && is_left(&mut fault.from) && !fault.of.as_deref().is_some_and(&is_gone)
        });
        self.changes.retain_mut(|change| is_left(&mut change.on));
    }

    /// Every table of lock settings, the most general first.
    pub fn all_lock_settings(&mut self) -> impl Iterator<Item = &mut LockSettings> {
        let clients = self.clients.iter_mut().map(|client| &mut client.lock);
        [&mut self.lock]
            .into_iter()
            .chain(clients)
            .chain(self.changes.iter_mut().map(|change| &mut change.lock))
    }

    /// Sets a lock setting for every lock call, by clearing whatever overrides it.
    pub fn set_everywhere<T>(
        &mut self,
        setting: impl Fn(&mut LockSettings) -> &mut Option<T>,
        value: Option<T>,
    ) {
        self.all_lock_settings().for_each(|settings| *setting(settings) = None);
        *setting(&mut self.lock) = value;
        self.changes.retain(|change| change.lock != LockSettings::default());
    }
}

impl Scenario {
    /// Every time in the scenario.
    pub fn moments(&mut self) -> impl Iterator<Item = &mut Moment> {
        let starts = self.clients.iter_mut().map(|client| client.start.get_or_insert_default());
        let faults = self.faults.iter_mut().filter_map(|fault| fault.at.as_mut());
        starts.chain(faults).chain(self.changes.iter_mut().filter_map(|change| change.at.as_mut()))
    }

    /// Moves time zero earlier, so that everything keeps its time of day.
    pub fn begin_earlier(&mut self, by: Micros) {
        self.moments().for_each(|moment| *moment = moment.shifted(by));
        self.clock = self.clock.map(|clock| Clock((clock.0 - by).rem_euclid(time::DAY)));
        self.duration = self.duration.map(|duration| Duration((duration.0 + by).min(time::LONGEST)));
    }
}
