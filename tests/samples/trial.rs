//! One story's servers and program, and what a story can do to them and ask of them.

use std::fmt::Debug;
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::{Duration, Instant};

use leaseline::client::Backend;
use leaseline::redis::Answer;

use crate::Result;
use crate::case::Case;
use crate::ensemble::Member;
use crate::program::Program;
use crate::servers::Servers;
use crate::system::eventually;

/// How long the last nodes of a quorum may take, after the first majority has decided a call.
const SETTLING: Duration = Duration::from_millis(500);

pub struct Trial<'c> {
    pub case: &'c Case,
    // The programs go first, so that they never outlive their servers.
    pub job: Program,
    rival: Option<Program>,
    pub redis: Servers,
    pub member: Option<Member>,
    folder: &'c Path,
    /// The client's own key.
    pub key: &'c str,
}

pub fn within<T: PartialOrd + Debug>(what: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        Ok(())
    } else {
        Err(format!("{what} is {value:?}, and not {range:?}").into())
    }
}

pub fn sleep(milliseconds: u64) {
    std::thread::sleep(Duration::from_millis(milliseconds));
}

fn start(case: &Case, folder: &Path, ports: &[u16], name: &str) -> Result<Program> {
    let log = File::create(folder.join("runs").join(&case.module).join(format!("{name}.log")))?;
    Program::start(case, folder, ports, log)
}

impl Trial<'_> {
    pub fn play(case: &Case, folder: &Path) -> Result<()> {
        let own_folder = folder.join("runs").join(&case.module);
        std::fs::create_dir_all(&own_folder)?;
        let (redis, member) = match Backend::of(case.target.recipe) {
            Backend::Redis => (Servers::start(&case.plan, &own_folder)?, None),
            Backend::Consensus => (Servers::default(), Some(Member::start(case.target.recipe, &own_folder)?)),
            _ => (Servers::default(), None),
        };
        let ports = member.as_ref().map_or(redis.ports.clone(), |member| vec![member.port]);
        let job = start(case, folder, &ports, "job")?;
        let key = &case.plan.jobs[0].keys[0];
        let mut trial = Trial { case, job, rival: None, redis, member, folder, key };
        case.story.map_or(Ok(()), |story| (story.play)(&mut trial))
    }

    /// Another process with the same code.
    pub fn start_twin(&self) -> Result<Program> {
        let ports = self.member.as_ref().map_or(self.redis.ports.clone(), |member| vec![member.port]);
        start(self.case, self.folder, &ports, "twin")
    }

    /// A command on a lock's key, on each primary.
    pub fn ask(&mut self, command: &str, key: &str, rest: &[&str]) -> Result<Vec<Answer>> {
        let key = format!("{}{key}", self.case.target.prefix());
        self.redis.ask(&[&[command, &key], rest].concat())
    }

    /// On every node.
    fn is_as_expected(&mut self, key: &str, is_locked: bool) -> Result<bool> {
        match &self.member {
            Some(member) => Ok(member.is_locked(key)? == is_locked),
            None => Ok(self.ask("EXISTS", key, &[])?.iter().all(|it| *it == Answer::Int(is_locked.into()))),
        }
    }

    pub fn expect_locked(&mut self, key: &str, is_locked: bool) -> Result<()> {
        let began = Instant::now();
        while !self.is_as_expected(key, is_locked)? {
            if !self.case.target.has_quorum() || began.elapsed() > SETTLING {
                return Err(
                    format!("{key} is {}", if is_locked { "not locked" } else { "still locked" }).into()
                );
            }
            sleep(10);
        }
        Ok(())
    }

    /// ZooKeeper does not tell a session's length, so the story of a lost session measures that.
    pub fn expect_ttl(&mut self, milliseconds: RangeInclusive<i64>) -> Result<()> {
        self.expect_locked(self.key, true)?;
        if let Some(etcd) = self.member.as_ref().filter(|member| member.is_etcd) {
            within("the TTL", etcd.granted_seconds(self.key)? * 1000, milliseconds.clone())?;
        }
        for answer in self.ask("PTTL", self.key, &[])? {
            let Answer::Int(left) = answer else { return Err("PTTL gave no number".into()) };
            within("the TTL", left, milliseconds.clone())?;
        }
        Ok(())
    }

    /// Takes the lock from the job, which is in a call.
    pub fn lose_lock(&mut self) -> Result<()> {
        self.expect_locked(self.key, true)?;
        match &self.member {
            None => self.ask("DEL", self.key, &[]).map(drop),
            Some(etcd) if etcd.is_etcd => etcd.revoke(self.key),
            Some(zookeeper) => {
                let began = Instant::now();
                self.job.process.set_paused(true)?;
                eventually("the session's end", || {
                    if zookeeper.is_locked(self.key)? { Err("it goes on".into()) } else { Ok(()) }
                })?;
                self.job.process.set_paused(false)?;
                // It pings after a third, and the server rounds up to its 2 s tick.
                let session = self.case.plan.libraries[0].lease.unwrap_or(0) as u128 / 1000;
                within("the session", began.elapsed().as_millis(), session / 2..=session + 4000)
            }
        }
    }

    /// Someone else holds the key for a minute or more.
    pub fn admit_rival(&mut self) -> Result<()> {
        if self.member.is_some() {
            let mut twin = self.start_twin()?;
            // Its first call can fail while it connects.
            while twin.next()? == "idle" || !self.is_as_expected(self.key, true)? {}
            self.rival = Some(twin);
            return Ok(());
        }
        if self.case.target.is_redisson() {
            self.ask("HSET", self.key, &["rival", "1"])?;
        } else {
            self.ask("SET", self.key, &["rival"])?;
        }
        self.ask("PEXPIRE", self.key, &["60000"])?;
        self.reset_counts()
    }

    pub fn reset_counts(&mut self) -> Result<()> {
        self.redis.ask(&["CONFIG", "RESETSTAT"]).map(drop)
    }

    /// The time until the job has made these calls, in milliseconds.
    pub fn time(&mut self, calls: &[&str]) -> Result<u128> {
        let began = Instant::now();
        self.job.expect(calls)?;
        Ok(began.elapsed().as_millis())
    }

    /// Runs a job that only works, so that what is timed next has its classes and connections.
    pub fn warm_up(&mut self) -> Result<()> {
        eventually(
            "a first job",
            || if self.job.next()? == "work" { Ok(()) } else { Err("it failed".into()) },
        )?;
        self.job.expect(&["idle"])?;
        self.expect_locked(self.key, false)?;
        self.reset_counts()
    }
}
