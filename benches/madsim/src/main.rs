//! `scenarios/contended.toml` on madsim: twelve processes poll one Redis lock for ten minutes, and each
//! holder reads a counter, works and writes it back.
//!
//! `madsim-peer RUNS` plays that many seeds, and prints the mean number of Redis commands.

#[cfg(not(madsim))]
compile_error!("build with RUSTFLAGS=\"--cfg madsim\": without it, madsim opens real sockets");

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use madsim::Config;
use madsim::net::Endpoint;
use madsim::rand::{Rng, thread_rng};
use madsim::runtime::Runtime;
use madsim::time::{Instant, sleep, timeout};

const CLIENTS: u8 = 12;
const DURATION: Duration = Duration::from_secs(600);
const LATENCY: Duration = Duration::from_millis(1);
const LEASE: Duration = Duration::from_secs(30);
const TIMEOUT: Duration = Duration::from_secs(3);
const START_MS: RangeInclusive<u64> = 0..=1000;
const RETRY_MS: RangeInclusive<u64> = 40..=260;
const WORK_MS: RangeInclusive<u64> = 600..=1000;
const REPEAT_MS: RangeInclusive<u64> = 100..=300;

const REDIS: SocketAddr = address(1);
const DATABASE: SocketAddr = address(2);
/// Madsim matches messages to receivers by a tag. One is enough here.
const TAG: u64 = 0;

const fn address(host: u8) -> SocketAddr {
    SocketAddr::new(IpAddr::V4(Ipv4Addr::new(10, 0, 0, host)), 1)
}

type Owner = (u8, u32);

enum Command {
    SetNx(Owner),
    CompareAndDelete(Owner),
}

enum Query {
    Read,
    Write { read: u64 },
}

#[derive(Default)]
struct Tally {
    commands: AtomicU64,
    holders: AtomicU64,
    max_holders: AtomicU64,
    bad_writes: AtomicU64,
}

/// Answers each request with a number. Messages are passed as values, with no serialisation.
async fn serve<R: 'static>(at: SocketAddr, mut handle: impl FnMut(R) -> u64) {
    let endpoint = Endpoint::bind(at).await.expect("a free address");
    loop {
        let (request, from) = endpoint.recv_from_raw(TAG).await.expect("a request");
        let reply = handle(*request.downcast().expect("this server's kind of request"));
        endpoint.send_to_raw(from, TAG, Box::new(reply)).await.expect("a route");
    }
}

async fn redis(tally: Arc<Tally>) {
    let mut lock: Option<(Owner, Instant)> = None;
    let handle = move |command| {
        tally.commands.fetch_add(1, Relaxed);
        let now = Instant::now();
        lock.take_if(|(_, expires)| now > *expires);
        u64::from(match command {
            Command::SetNx(owner) => lock.get_or_insert((owner, now + LEASE)).0 == owner,
            Command::CompareAndDelete(owner) => lock.take_if(|(holder, _)| *holder == owner).is_some(),
        })
    };
    serve(REDIS, handle).await
}

async fn database(tally: Arc<Tally>) {
    let mut version = 0;
    let handle = move |query| {
        if let Query::Write { read } = query {
            tally.bad_writes.fetch_add(u64::from(read != version), Relaxed);
            version += 1;
        }
        version
    };
    serve(DATABASE, handle).await
}

async fn call(endpoint: &Endpoint, to: SocketAddr, request: impl Send + Sync + 'static) -> Option<u64> {
    endpoint.send_to_raw(to, TAG, Box::new(request)).await.ok()?;
    let (reply, _) = timeout(TIMEOUT, endpoint.recv_from_raw(TAG)).await.ok()?.ok()?;
    Some(*reply.downcast().ok()?)
}

async fn spend(ms: RangeInclusive<u64>) {
    let micros = thread_rng().gen_range(ms.start() * 1000..=ms.end() * 1000);
    sleep(Duration::from_micros(micros)).await
}

async fn client(host: u8, tally: Arc<Tally>) {
    let endpoint = Endpoint::bind(address(host)).await.expect("a free address");
    spend(START_MS).await;
    for job in 0..=u32::MAX {
        while call(&endpoint, REDIS, Command::SetNx((host, job))).await != Some(1) {
            spend(RETRY_MS).await;
        }
        tally.max_holders.fetch_max(tally.holders.fetch_add(1, Relaxed) + 1, Relaxed);
        let read = call(&endpoint, DATABASE, Query::Read).await.unwrap_or(0);
        spend(WORK_MS).await;
        call(&endpoint, DATABASE, Query::Write { read }).await;
        tally.holders.fetch_sub(1, Relaxed);
        call(&endpoint, REDIS, Command::CompareAndDelete((host, job))).await;
        spend(REPEAT_MS).await;
    }
}

/// Returns how many commands Redis executed.
fn run(seed: u64) -> u64 {
    let mut config = Config::default();
    config.net.send_latency = LATENCY..LATENCY + Duration::from_nanos(1);
    let runtime = Runtime::with_seed_and_config(seed, config);
    let node = |at: SocketAddr| runtime.create_node().ip(at.ip()).build();
    let tally = Arc::new(Tally::default());
    node(REDIS).spawn(redis(tally.clone()));
    node(DATABASE).spawn(database(tally.clone()));
    for host in 10..10 + CLIENTS {
        node(address(host)).spawn(client(host, tally.clone()));
    }
    runtime.block_on(async { sleep(DURATION).await });
    assert_eq!((tally.max_holders.load(Relaxed), tally.bad_writes.load(Relaxed)), (1, 0));
    tally.commands.load(Relaxed)
}

fn main() {
    let runs: u64 = std::env::args().nth(1).and_then(|runs| runs.parse().ok()).expect("a number of runs");
    println!("{}", (1..=runs).map(run).sum::<u64>() / runs);
}
