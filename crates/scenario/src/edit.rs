//! Changes to a scenario that touch more than one key.

use super::{
    Action, Client, Clock, Duration, LockSettings, Micros, Moment, Place, Scenario, Section, Span, Text, time,
};

impl Client {
    /// If the name is this client's, or one of its processes', what follows the client's own name in it.
    fn process_suffix<'n>(&self, name: &'n str) -> Option<&'n str> {
        let suffix = name.strip_prefix(self.name.as_deref()?)?;
        let count = self.count.unwrap_or(1);
        let is_process = count > 1 && suffix.parse().is_ok_and(|number| (1..=count).contains(&number));
        (suffix.is_empty() || is_process).then_some(suffix)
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

    /// The texts that the page has a box for.
    pub fn text_at(&self, place: Place) -> Option<&Text> {
        match (place.section, place.key) {
            (Section::Top, "title") => self.title.as_ref(),
            (Section::Resource, "name") => self.resource.name.as_ref(),
            (Section::Resource, "verb") => self.resource.verb.as_ref(),
            _ => None,
        }
    }

    pub fn text_slot(&mut self, place: Place) -> Option<&mut Option<Text>> {
        match (place.section, place.key) {
            (Section::Top, "title") => Some(&mut self.title),
            (Section::Resource, "name") => Some(&mut self.resource.name),
            (Section::Resource, "verb") => Some(&mut self.resource.verb),
            _ => None,
        }
    }

    /// The faults and changes that name the client follow it.
    pub fn rename_client(&mut self, index: usize, name: &str) {
        let old = self.clients[index].clone();
        let in_faults = self.faults.iter_mut().flat_map(|fault| {
            let sides = fault.on.iter_mut().chain(&mut fault.from).flatten();
            sides.chain(&mut fault.of)
        });
        let in_changes = self.changes.iter_mut().flat_map(|change| &mut change.on).flatten();
        for mention in in_faults.chain(in_changes) {
            if let Some(suffix) = old.process_suffix(mention) {
                *mention = format!("{name}{suffix}");
            }
        }
        self.clients[index].name = Some(name.into());
    }

    /// The faults and changes that are only about the client go with it.
    pub fn remove_client(&mut self, index: usize) {
        let gone = self.clients.remove(index);
        self.forget(|name| gone.process_suffix(name).is_some());
    }

    /// Takes names out of every fault and change, and drops those that are left with nobody.
    pub fn forget(&mut self, is_gone: impl Fn(&str) -> bool) {
        let keeps_someone = |names: &mut Option<Vec<String>>| {
            names.as_mut().is_none_or(|names| {
                names.retain(|name| !is_gone(name));
                !names.is_empty()
            })
        };
        self.faults.retain_mut(|fault| {
            fault.to.take_if(|to| is_gone(to));
            keeps_someone(&mut fault.on)
                && keeps_someone(&mut fault.from)
                && !fault.of.as_deref().is_some_and(&is_gone)
        });
        self.changes.retain_mut(|change| keeps_someone(&mut change.on));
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
