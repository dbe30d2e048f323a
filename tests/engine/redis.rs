//! Replies as Redis 7 gives them. Each line is a command, `->`, and what redis-cli prints; `+N` lets N ms pass.

use leaseline::redis::{Answer, Command, Error, Keyspace, Names};

#[derive(Default)]
struct Console {
    keyspace: Keyspace,
    names: Names,
}

impl Console {
    fn expect(&mut self, transcript: &str) {
        for line in transcript.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let Some((typed, expected)) = line.split_once(" -> ") else {
                self.keyspace.now_ms += line.parse::<i64>().unwrap();
                continue;
            };
            let answer = Command::parse(typed, &mut self.names)
                .map_or_else(Answer::Error, |command| command.run(&mut self.keyspace, &self.names));
            let printed =
                answer.to_string().replace("(integer) ", "").replace("(error) ", "").replace('\n', " ");
            assert_eq!(printed, expected, "{typed}");
        }
    }
}

macro_rules! transcripts {
    ($($name:ident: $transcript:literal;)*) => {$(
        #[test]
        fn $name() {
            let mut console = Console::default();
            console.keyspace.now_ms = 5000;
            console.expect($transcript);
        }
    )*};
}

transcripts! {
    set_conditions: r#"
        SET job ann XX -> (nil)
        SET job ann XX GET -> (nil)
        SET job ann NX GET PX 700 -> (nil)
        SET job bob NX GET -> "ann"
        SET job bob nx nx -> (nil)
        SETNX job bob -> 0
        SET job bob KEEPTTL -> OK
        PTTL job -> 700
        GETSET job cyd -> "bob"
        PTTL job -> -1
        SET job dee PX 5 PX 900 -> OK
        PTTL job -> 900
        SET job eve XX -> OK
        PTTL job -> -1
        GETDEL job -> "eve"
        SETNX job fay -> 1"#;

    ping_echoes: r#"
        PING -> PONG
        PING hello -> "hello""#;

    set_errors: "
        SET job ann -> OK
        SET job bob NX PX 0 -> ERR invalid expire time in 'set' command
        SET job bob EX 9223372036854775807 -> ERR invalid expire time in 'set' command
        SETEX job -3 bob -> ERR invalid expire time in 'setex' command
        SET job bob XX NX -> ERR syntax error
        SET job bob EX 2 PX 2 -> ERR syntax error
        SET job bob KEEPTTL PX 2 -> ERR syntax error
        SET job bob PX -> ERR syntax error
        SET job bob PX 2.5 -> ERR value is not an integer or out of range
        SET job bob PX 007 -> ERR value is not an integer or out of range
        SET job -> ERR wrong number of arguments for 'set' command
        SET job bob PXAT 10 -> OK
        EXISTS job -> 0";

    a_key_lives_through_its_deadline: r#"
        SET job ann PX 2500 -> OK
        TTL job -> 3
        +1
        TTL job -> 2
        +2499
        PTTL job -> 0
        GET job -> "ann"
        +1
        PEXPIRE job 100 -> 0
        PERSIST job -> 0
        DEL job -> 0
        TTL job -> -2"#;

    expire_conditions: "
        SET job ann -> OK
        EXPIRE job 9 XX -> 0
        EXPIRE job 9 GT -> 0
        EXPIRE job 9 LT -> 1
        EXPIRE job 20 NX -> 0
        PEXPIREAT job 14000 GT -> 0
        PEXPIREAT job 14000 LT -> 0
        EXPIRE job 20 XX GT -> 1
        PEXPIRETIME job -> 25000
        EXPIRE job 5 NX LT -> ERR NX and XX, GT or LT options at the same time are not compatible
        EXPIRE job 5 LT GT -> ERR GT and LT options at the same time are not compatible
        EXPIRE job 5 soon -> ERR Unsupported option soon
        PEXPIRE job 9223372036854775807 -> ERR invalid expire time in 'pexpire' command
        PERSIST job -> 1
        PERSIST job -> 0
        PEXPIRE job 0 -> 1
        EXISTS job -> 0";

    counters: "
        INCR token -> 1
        PEXPIRE token 40 -> 1
        INCRBY token 6 -> 7
        PTTL token -> 40
        +41
        INCR token -> 1
        PTTL token -> -1
        SET token +3 -> OK
        INCR token -> ERR value is not an integer or out of range
        SET token 9223372036854775807 -> OK
        INCR token -> ERR increment or decrement would overflow";

    hashes: r#"
        HINCRBY job ann 1 -> 1
        PEXPIRE job 800 -> 1
        HINCRBY job ann -1 -> 0
        HEXISTS job ann -> 1
        HSET job bob yes ann 2 -> 1
        HGETALL job -> 1) "ann" 2) "2" 3) "bob" 4) "yes"
        HINCRBY job bob 1 -> ERR hash value is not an integer
        HINCRBY job ann one -> ERR value is not an integer or out of range
        PTTL job -> 800
        HDEL job ann bob cyd -> 2
        PTTL job -> -2"#;

    wrong_types: "
        HSET job ann 1 -> 1
        GET job -> WRONGTYPE Operation against a key holding the wrong kind of value
        SET job bob GET -> WRONGTYPE Operation against a key holding the wrong kind of value
        SET job bob NX -> (nil)
        SET job bob XX -> OK
        TYPE job -> string
        HEXISTS job ann -> WRONGTYPE Operation against a key holding the wrong kind of value";

    many_keys: r#"
        SET job:1 "two words" -> OK
        SET 订单 x -> OK
        EXISTS job:1 job:1 job:2 -> 2
        KEYS job:* -> 1) "job:1"
        SCAN 0 MATCH ?? -> 1) "0" 2) 1) "订单"
        GET "job:1 -> Invalid argument(s)
        DEL job:1 job:1 -> 1
        FLUSHALL -> OK
        DBSIZE -> 0"#;
}

#[test]
fn a_replica_refuses_writes_and_only_hides_expired_keys() {
    let mut console = Console::default();
    console.expect("SET job ann PX 10 -> OK");
    console.keyspace.refuses_writes = Some(Error::ReadOnly);
    console.expect(
        "DEL other -> READONLY You can't write against a read only replica.
        +11
        GET job -> (nil)
        PTTL job -> -2
        DBSIZE -> 1",
    );
}
