//! Where etcd's and ZooKeeper's members differ. `docs/fidelity.md` has the measurements.

use crate::random::Varying;
use crate::scenario::{MS, Micros, Recipe, SECOND, Span};
use crate::server::Servers;

#[derive(Clone, Copy, Debug)]
pub(in crate::server) struct Timing {
    /// How long members go on believing in a leader that has crashed.
    pub patience_after_crash: Varying,
    /// The same for one whose connections stay open.
    pub patience_in_silence: Varying,
    /// Whether that time runs on while every member is paused. etcd counts ticks, and a paused member has none.
    pub ages_in_a_pause: bool,
    /// From the end of their patience to the promotion.
    pub election: Varying,
    /// From the return of a majority that was paused or cut off to the promotion.
    pub election_after_silence: Varying,
    /// The same if a member has to start first.
    pub election_after_restart: Varying,
    /// Whether a member that gives its leader up drops its clients.
    pub hangs_up: bool,
    /// How long a member keeps a request that no leader answers.
    pub request_timeout: Option<Micros>,
    /// How often the leader looks for sessions that have run out.
    pub sweep_every: Micros,
    /// Whether a session that has run out can still be renewed until then.
    pub renews_until_swept: bool,
    /// How often followers tell the leader whom they have heard from, if not at once.
    pub reports_every: Option<Micros>,
    /// What a new leader adds to each session.
    pub grace: Micros,
}

const AT_ONCE: Varying = Varying { usual: 0, range: Span::exactly(0) };

impl Timing {
    pub fn of(servers: &Servers) -> Self {
        if servers.recipe == Recipe::ZooKeeper {
            Timing::zookeeper(servers.down_after)
        } else {
            Timing::etcd(servers.down_after)
        }
    }

    /// Each follower draws one to two election timeouts from the last heartbeat, and the first to run out wins.
    fn etcd(election_timeout: Micros) -> Self {
        let heartbeat = election_timeout / 10;
        let patience = Varying {
            usual: election_timeout + 3 * heartbeat,
            range: Span::between(election_timeout - heartbeat, 2 * election_timeout),
        };
        Timing {
            patience_after_crash: patience,
            patience_in_silence: patience,
            ages_in_a_pause: false,
            election: AT_ONCE,
            election_after_silence: Varying {
                usual: 4 * heartbeat,
                range: Span::between(0, 2 * election_timeout),
            },
            // A member that starts skips all but two ticks of its first timeout.
            election_after_restart: Varying {
                usual: 4 * heartbeat,
                range: Span::between(2 * heartbeat, election_timeout + 3 * heartbeat),
            },
            hangs_up: false,
            request_timeout: Some(5 * SECOND + 2 * election_timeout),
            sweep_every: 500 * MS,
            renews_until_swept: false,
            reports_every: None,
            grace: election_timeout,
        }
    }

    /// With the sample tick of 2 s. The leader pings its followers twice in each.
    fn zookeeper(sync_limit: Micros) -> Self {
        const TICK: Micros = 2 * SECOND;
        // Members wait 200 ms for a better vote. One that finds the winner not yet listening tries again in 1 s.
        let election = Varying { usual: 300 * MS, range: Span::between(200 * MS, 1500 * MS) };
        Timing {
            patience_after_crash: AT_ONCE,
            patience_in_silence: Varying {
                usual: sync_limit,
                range: Span::between(sync_limit - (TICK / 2).min(sync_limit / 2), sync_limit),
            },
            ages_in_a_pause: true,
            election,
            election_after_silence: election,
            // Most of it is the start of a JVM, which a busy machine stretches.
            election_after_restart: Varying { usual: 500 * MS, range: Span::between(500 * MS, 5 * SECOND) },
            hangs_up: true,
            request_timeout: None,
            sweep_every: TICK,
            renews_until_swept: true,
            reports_every: Some(TICK / 2),
            grace: 0,
        }
    }

    /// From the leader's crash to the promotion, usually.
    pub fn failover_time(&self) -> Micros {
        self.patience_after_crash.usual + self.election.usual
    }
}

/// A loop that runs once in each period. Under the default seed it runs whenever it has something to do.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beat {
    pub period: Micros,
    pub phase: Option<Micros>,
}

impl Beat {
    /// Its first run from a time on.
    pub fn next(&self, time: Micros) -> Micros {
        self.phase.map_or(time, |phase| time + (phase - time).rem_euclid(self.period))
    }
}
