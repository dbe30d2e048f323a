"""The recipes that have no library: set-nx, setnx-expire and the published Redlock."""

import contextlib
import math
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from protocol import HOST, PORTS, completed, seconds, serve, setting

RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end"
FENCED = "if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then return redis.call('INCR', KEYS[2]) end"
# A constant does not tell the harness whose the key is, so the same step notes that beside it.
SIGNED = (
    "if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then return redis.call('SET', KEYS[2], ARGV[3]) end"
)
CONSTANT = setting("CONSTANT")
LEASE_MS = int(setting("LEASE") or 30_000)
IS_REDLOCK = setting("RECIPE") == "redlock"


def connect(port):
    return redis.Redis(
        HOST,
        port,
        client_name=setting("GREETING"),
        socket_timeout=seconds("TIMEOUT") or (0.05 if IS_REDLOCK else 3),
        retry=Retry(NoBackoff(), 0),
        decode_responses=True,
        protocol=2,
    )


class Calls:
    def __init__(self):
        self.nodes = [connect(port) for port in PORTS]
        if setting("TOPOLOGY") == "sentinel":
            sentinel = self.nodes[0]
            self.port = None
            self.discover(sentinel)
            threading.Thread(target=self.follow, args=[sentinel], daemon=True).start()
        self.pool = ThreadPoolExecutor(len(self.nodes))
        while not self.majority(lambda node: node.ping()):
            time.sleep(0.1)

    def discover(self, sentinel):
        _, port = sentinel.execute_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "primary")
        if port != self.port:
            self.port, self.nodes = port, [connect(int(port))]

    def follow(self, sentinel):
        while True:
            time.sleep(0.1)
            with contextlib.suppress(redis.RedisError):
                self.discover(sentinel)

    def majority(self, ask):
        """Asks every node at once. Answers the highest reply if most of them agreed."""
        asked = [self.pool.submit(ask, node) for node in self.nodes]
        agreed = [reply.result() for reply in asked if not reply.exception() and reply.result()]
        return len(agreed) > len(asked) // 2 and max(agreed)

    def take(self, key, owner):
        if setting("FENCED"):
            return self.majority(lambda node: node.eval(FENCED, 2, key, f"{{{key}}}:token", owner, LEASE_MS))
        if CONSTANT:
            taker = f"{key}:taker"
            return self.majority(lambda node: bool(node.eval(SIGNED, 2, key, taker, CONSTANT, LEASE_MS, owner)))
        if setting("RECIPE") != "setnx-expire":
            return self.majority(lambda node: node.set(key, owner, nx=True, px=LEASE_MS))
        taken = self.majority(lambda node: node.setnx(key, owner))
        completed("SETNX")
        if taken:
            self.majority(lambda node: node.pexpire(key, LEASE_MS))
        return taken

    def lock(self, key, owner):
        deadline = time.monotonic() + (seconds("WAIT") if setting("WAIT") else math.inf)
        while True:
            began = time.monotonic()
            taken = self.take(key, owner)
            is_valid = (time.monotonic() - began) * 1000 < LEASE_MS * 0.99 - 2
            if taken and (is_valid or not IS_REDLOCK):
                return taken
            if IS_REDLOCK:
                self.unlock(key, owner)
            gap = seconds("RETRY") or (random.uniform(0.05, 0.15) if IS_REDLOCK else 0.1)
            time.sleep(max(0, min(gap, deadline - time.monotonic())))
            if time.monotonic() >= deadline:
                return False

    def check(self, key, owner):
        return self.majority(lambda node: node.get(key) == (CONSTANT or owner))

    def check_exists(self, key, _owner):
        return self.majority(lambda node: node.exists(key))

    def unlock(self, key, owner):
        if setting("RELEASE") in (None, "compare"):
            return self.majority(lambda node: node.eval(RELEASE, 1, key, CONSTANT or owner))
        if setting("RELEASE") == "get-del":
            is_ours = self.check(key, owner)
            completed("GET")
            if not is_ours:
                return False
        return self.majority(lambda node: node.delete(key))


serve(Calls())
