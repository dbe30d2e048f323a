//! What timeouts and resets do to each kind of client's connections.

use leaseline::net::{Connections, Direction};
use leaseline::redis::Reply;
use leaseline::trace::{CallResult, NodeId, Party, ProcessId};

use crate::fake::{ACQUIRED, Fake, GRANTED};

const R1: Party = Party::Node(NodeId::FIRST);

#[test]
fn a_packet_never_overtakes_another_on_its_connection() {
    let mut connections = Connections::new(1);
    let (one, other) = (connections.open(ProcessId::FIRST, R1), connections.open(ProcessId::FIRST, R1));
    assert_eq!(connections.arrival(one, Direction::ToServer, 900), Some(900));
    assert_eq!(connections.arrival(one, Direction::ToServer, 5), Some(900));
    assert_eq!(connections.arrival(one, Direction::ToClient, 6), Some(6));
    assert_eq!(connections.arrival(other, Direction::ToServer, 7), Some(7));
}

#[test]
fn a_closed_connection_is_not_mistaken_for_its_successor() {
    let mut connections = Connections::new(1);
    let closed = connections.open(ProcessId::FIRST, R1);
    connections.close(closed);
    let successor = connections.open(ProcessId::FIRST, R1);
    assert_eq!(connections.arrival(closed, Direction::ToClient, 1), None);
    assert!(connections.reset(successor));
    assert!(!connections.reset(successor), "the client is told once");
}

#[test]
fn a_timeout_closes_a_pooled_connection_and_the_next_needs_a_handshake() {
    let mut a = Fake::new("lock = { recipe = 'set-nx' }");
    a.lock().sent("r1 SET").wait(3100);
    a.exchange("r1 hello", Reply::Ok)
        .exchange("r1 hello", Reply::Ok)
        .exchange("r1 SET", Reply::Ok)
        .returned(ACQUIRED);
}

#[test]
fn a_request_whose_handshake_times_out_is_never_sent() {
    let mut a = Fake::new("lock = { recipe = 'redlock', wait = '0s' }");
    a.lock().sent("r1 SET").wait(50).sent("r1 hello").wait(50).sent("").returned(Some(CallResult::Failed));
}

#[test]
fn go_redis_has_one_deadline_for_the_handshake_and_the_request() {
    for (recipe, after_slow_round) in [("redlock", None), ("redsync", Some(CallResult::Failed))] {
        let mut a = Fake::new(&format!("lock = {{ recipe = '{recipe}', timeout = '50ms', wait = '0s' }}"));
        a.lock()
            .sent("r1 SET")
            .wait(50)
            .wait(40)
            .exchange("r1 hello", Reply::Ok)
            .wait(40)
            .returned(after_slow_round);
    }
}

#[test]
fn redisson_needs_no_handshake_after_a_timeout_and_waits_out_a_broken_connection() {
    let mut a = Fake::new("lock = { version = '3.27.2' }");
    a.lock().sent("r1 acquire").wait(4500).sent("r1 acquire");
    let mut b = Fake::new("lock = { version = '4.7.0' }");
    b.lock()
        .sent("r1 acquire")
        .wait(1)
        .reset(1)
        .wait(2998)
        .returned(None)
        .wait(1)
        .returned(Some(CallResult::Failed));
}

#[test]
fn jedis_fails_one_call_on_the_connection_that_a_restart_has_left_dead() {
    let mut a = Fake::new("lock = { recipe = 'spring' }");
    a.reset(1).lock().sent("").returned(Some(CallResult::Failed));
    a.lock().sent("r1 hello");
}

#[test]
fn ioredis_sends_its_queue_again_when_it_has_reconnected() {
    let mut a = Fake::new("lock = { recipe = 'node-redlock' }");
    a.lock().sent("r1 acquire").reset(1).returned(None).wait(250);
    a.exchange("r1 hello", Reply::Ok).exchange("r1 hello", Reply::Ok).exchange("r1 hello", Reply::Ok);
    a.exchange("r1 acquire", GRANTED).returned(ACQUIRED);
}

#[test]
fn a_waiter_subscribes_again_on_a_new_connection() {
    let mut a = Fake::new("");
    a.lock().exchange("r1 acquire", Reply::Int(9000)).exchange("r1 SUBSCRIBE", Reply::Ok);
    a.exchange("r1 acquire", Reply::Int(9000)).reset(1).wait(100);
    a.exchange("r1 hello", Reply::Ok).exchange("r1 hello", Reply::Ok).sent("r1 SUBSCRIBE");
}
