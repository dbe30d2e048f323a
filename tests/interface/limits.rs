//! Input past a limit is refused by name, and a run that cannot end is cut short.

use leaseline::analysis::{Verdict, measure};
use leaseline::scenario::{Cause, Limit, link};
use leaseline::sim::World;
use leaseline::text::Lang;

use crate::support::load;
use crate::{CLIENT, refusal};

#[test]
fn each_limit_admits_its_most_and_refuses_one_more() {
    type Filler = fn(usize) -> String;
    let rows: [(Limit, Filler); 10] = [
        (Limit::Bytes, |bytes| "#".repeat(bytes - CLIENT.len())),
        (Limit::Processes, |count| format!("count = {count}")),
        (Limit::Threads, |threads| format!("threads = {threads}")),
        (Limit::Faults, |faults| "[[fault]]\nkind = 'evict'\non = 'r1'\nat = '1s'\n".repeat(faults)),
        (Limit::Changes, |changes| "[[change]]\nat = '1s'\n".repeat(changes)),
        (Limit::Steps, |steps| format!("steps = [{}]", "'read', ".repeat(steps))),
        (Limit::Nodes, |nodes| format!("[redis]\ntopology = 'sentinel'\nreplicas = {}", nodes - 1)),
        (Limit::Resends, |resends| format!("lock.resends = {resends}")),
        (Limit::NameLength, |length| format!("key = '{}'", "锁".repeat(length))),
        (Limit::CommandLength, |length| {
            format!(
                "[[fault]]\nkind = 'command'\non = 'r1'\nat = '1s'\nrun = 'DEL {}'",
                "k".repeat(length - 4)
            )
        }),
    ];
    for (limit, filler) in rows {
        let file = |amount| format!("{CLIENT}{}", filler(amount as usize));
        load(&file(limit.most()));
        assert!(refusal(&file(limit.most() + 1)).ends_with(&Lang::En.limit(limit)), "{limit:?}");
    }
}

#[test]
fn too_many_combinations_of_settings_are_refused_as_that() {
    let file = |last_change: &str| {
        let clients = (1..=500).map(|tries| format!("[[client]]\nname = 'c{tries}'\nlock.tries = {tries}\n"));
        clients.collect::<String>() + "[[change]]\nat = '1s'\nlease = '9s'\n" + last_change
    };
    assert_eq!(load(&file("")).1.libraries.len() as u64, Limit::Settings.most());
    let refused = refusal(&file("[[change]]\nat = '2s'\non = 'c1'\nlease = '8s'"));
    assert!(refused.ends_with(&Lang::En.limit(Limit::Settings)), "{refused}");
}

#[test]
fn a_small_link_cannot_inflate_past_the_limit() {
    let link = link::encode(&" ".repeat(Limit::Bytes.most() as usize + 1));
    assert!(link.len() < 5000);
    assert_eq!(link::decode(&link), Err(Cause::Limit(Limit::Bytes)));
}

#[test]
fn ten_thousand_threads_can_take_turns_on_one_key() {
    let measures = measure(&load("client = [{ name = 'A', threads = 10000, work = '10ms' }]").1, 1);
    assert_eq!((measures.cut_short, measures.jobs_finished), (None, 10_000));
}

#[test]
fn events_grow_in_step_with_node_crashes() {
    let [few, many] = [100, 1000].map(|crashes| {
        let crash = |index| {
            let (node, at) = (1 + index % 3, 5 * index);
            format!("[[fault]]\nkind = 'crash'\non = 'r{node}'\nat = '{at}s'\nfor = '1s'\n")
        };
        let faults: String = (0..crashes).map(crash).collect();
        let plan = load(&format!("redis.topology = 'sentinel'\n{CLIENT}{faults}")).1;
        let mut sim = World::new(&plan, 1);
        sim.advance(u64::MAX);
        sim.events()
    });
    assert!(many <= 12 * few, "{few} events became {many}");
}

fn assert_cut_short(text: &str, limit: Limit) {
    let measures = measure(&load(text).1, 1);
    assert_eq!((measures.cut_short, measures.verdict()), (Some(limit), Verdict::CutShort));
}

#[test]
fn zero_retry_on_zero_latency_is_cut_short() {
    let text = "network.latency = '0s'
        lock = { recipe = 'set-nx', retry = '0s' }
        client = [{ name = 'w', count = 2 }]";
    assert_cut_short(text, Limit::Events);
}

#[test]
fn zero_repeat_on_zero_latency_is_cut_short() {
    let text = "network.latency = '0s'\nclient = [{ name = 'A', work = '0s', repeat = '0s' }]";
    assert_cut_short(text, Limit::Records);
}

#[test]
fn few_events_over_many_threads_are_cut_short() {
    let text = "client = [{ name = 'A', threads = 20000, key = 'k{thread}', start = '1h' }]
        fault = [{ kind = 'throttle', on = 'A', at = '0s', for = '1m', period = '1ms' }]";
    assert_cut_short(text, Limit::Events);
}
