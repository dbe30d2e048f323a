"""The line protocol that real/driver.rs describes, for one thread."""

import os
import select
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import redis

HOST = "127.0.0.1"
PORTS = [int(port) for port in os.environ["LOCK_PORTS"].split(",")]


def sleep_without_deadline(length: float) -> None:
    select.select([], [], [], length)


# libfaketime shifts the monotonic deadline that Python sleeps until, though it leaves that clock alone.
if "FAKETIME_TIMESTAMP_FILE" in os.environ:
    time.sleep = sleep_without_deadline


def setting(name):
    return os.environ.get(f"LOCK_{name}")


def seconds(name):
    return setting(name) and int(setting(name)) / 1000


def say(*words):
    print(0, *words, flush=True)


def completed(command):
    """Lets a fault begin between two commands of one call."""
    say("completed", command)
    sys.stdin.readline()


def unlock_elsewhere(calls, key, owner):
    """Whatever the unlock raises stays on the other thread, and counts as a failure."""
    with ThreadPoolExecutor(1) as other_thread:
        unlocked = other_thread.submit(calls.unlock, key, owner)
    if unlocked.exception():
        raise redis.RedisError from unlocked.exception()
    return unlocked.result()


def serve(calls):
    """Each call answers false, true, or a fencing token."""
    say("ready")
    while line := sys.stdin.readline():
        _, verb, key, owner = line.split()
        try:
            if verb == "unlock-elsewhere":
                result = unlock_elsewhere(calls, key, owner)
            else:
                result = getattr(calls, verb.replace("-", "_"))(key, owner)
            say(*(("yes", int(result)) if result else ("no",)))
        except redis.RedisError as error:
            # A first traceback takes Python 100 ms, which would count as the call's.
            print(repr(error.__cause__ or error), file=sys.stderr)
            say("error")
