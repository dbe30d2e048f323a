//! A job's reads, writes and transactions, on the real database if there is one.

use leaseline::scenario::{Action, Guard, MS, Micros};
use leaseline::trace::{Ending, JobEvent, Row};

use super::Worker;
use crate::real::database::{Request, sql};

enum Answer {
    Done,
    Row(Row),
    Refused,
    TimedOut,
    /// The database closed the connection, or failed the statement.
    Failed,
}

impl Worker<'_> {
    fn request(&self) -> Request {
        Request {
            record: self.stage.plan().threads[self.thread].record,
            guard: self.stage.plan().data.guard,
            thread: self.thread,
            job: self.job,
            token: self.progress.token,
            read: self.progress.read.map(|row| row.version),
            known: self.progress.known,
        }
    }

    /// `own_time` is how much longer than `timeout` the driver waits.
    fn ask(&self, verb: &str, own_time: Micros, sql: &str) -> Result<Answer, Ending> {
        let timeout = (self.stage.plan().data.timeout + own_time + MS - 1) / MS;
        self.send(verb, &timeout.to_string(), sql);
        let reply = self.client.reply(self.lane)?;
        let number = |word: &str| word.parse().expect("a row has numbers");
        Ok(match reply.split(' ').collect::<Vec<_>>()[..] {
            ["yes"] => Answer::Done,
            ["yes", version, taken] => Answer::Row(Row { version: number(version), taken: number(taken) }),
            ["no"] => Answer::Refused,
            ["timeout"] => Answer::TimedOut,
            _ => Answer::Failed,
        })
    }

    fn lose_transaction(&self) -> Result<(), Ending> {
        self.note(JobEvent::TransactionLost);
        Err(Ending::RolledBack)
    }

    pub(super) fn begin(&mut self) -> Result<(), Ending> {
        // An interrupt may come before the answer does.
        self.progress.is_in_transaction = true;
        let Answer::Done = self.ask("begin", 0, "-")? else {
            self.progress.is_in_transaction = false;
            return self.lose_transaction();
        };
        Ok(())
    }

    pub(super) fn commit(&mut self, length: Micros) -> Result<(), Ending> {
        let (database, log) = (self.stage.database.as_ref().expect("it has begun"), self.stage.log());
        let due = log.now() + length;
        self.progress.is_in_transaction = false;
        let answer = database.holding_back(self.thread, length, || self.ask("commit", length, "-"))?;
        match answer {
            Answer::Failed => self.lose_transaction(),
            // A driver sends no commit for a transaction with no statement.
            _ if log.now() < due => self.client.idle_until(due, log),
            _ => Ok(()),
        }
    }

    /// Has the transactional method throw, if the driver is in it.
    pub(super) fn roll_back(&mut self) -> Result<(), Ending> {
        if std::mem::take(&mut self.progress.is_in_transaction) {
            self.ask("rollback", 0, "-")?;
        }
        Ok(())
    }

    /// Lets a statement travel to the played records, and its answer back.
    fn travelling<T>(&self, statement: impl FnOnce() -> T) -> Result<T, Ending> {
        let (latency, log) = (self.stage.plan().latency.low, self.stage.log());
        self.client.work(latency, log)?;
        let result = statement();
        self.client.work(latency, log).map(|()| result)
    }

    fn select(&self, action: Action) -> Result<Answer, Ending> {
        let request = self.request();
        if self.stage.database.is_none() {
            return self.travelling(|| Answer::Row(self.stage.records.read(&request)));
        }
        if request.guard != Guard::FencingReads {
            return self.ask("query", 0, &sql::select(&request, action == Action::ReadForUpdate));
        }
        match self.ask("update", 0, &sql::raise_token(&request))? {
            // In a transaction the row is locked by now, and a plain read could still see a snapshot.
            Answer::Done => self.ask("query", 0, &sql::select(&request, self.progress.is_in_transaction)),
            failure => Ok(failure),
        }
    }

    pub(super) fn read(&mut self, action: Action) -> Result<(), Ending> {
        match self.select(action)? {
            Answer::Row(row) => {
                (self.progress.read, self.progress.known) = (Some(row), Some(row));
                self.note(JobEvent::Read { job: self.job, row, is_outdated: false });
                Ok(())
            }
            Answer::TimedOut => {
                self.note(JobEvent::ReadFailed);
                Err(Ending::ReadFailed)
            }
            _ => self.lose_transaction(),
        }
    }

    fn update(&self) -> Result<Answer, Ending> {
        let request = self.request();
        if self.stage.database.is_none() {
            return self.travelling(|| {
                let stored = self.stage.records.write(&request);
                self.note(request.event(stored.map(|row| row.taken)));
                stored.map_or(Answer::Refused, |_| Answer::Done)
            });
        }
        let answer = self.ask("update", 0, &sql::update(&request))?;
        // A write that the database kept is found in its journal. One that it refused leaves nothing there.
        if matches!(answer, Answer::Refused) {
            self.note(request.event(None));
        }
        Ok(answer)
    }

    pub(super) fn write(&mut self) -> Result<(), Ending> {
        match self.update()? {
            Answer::Done => {
                let after = |row: Row| Row { version: row.version + 1, taken: row.taken + 1 };
                self.progress.known = self.progress.known.map(after);
                Ok(())
            }
            Answer::Refused => Ok(()),
            Answer::TimedOut if !self.progress.is_in_transaction => Ok(()),
            _ => self.lose_transaction(),
        }
    }
}
