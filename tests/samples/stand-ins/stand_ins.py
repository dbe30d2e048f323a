"""The application around a Python sample. Its calls go to the harness, as program.rs describes."""

import sys
import traceback
from types import SimpleNamespace

addresses = [(host, int(port)) for host, port in (address.split(":") for address in sys.argv[1:])]


def ask(*words):
    print(*words, sep=" | ", flush=True)
    answer = input()
    if answer == "fail":
        raise RuntimeError("told to fail")
    return answer


class Database:
    is_open = False

    def begin(self, isolation):
        ask("begin", isolation)
        self.is_open = True

    def query(self, *words):
        return SimpleNamespace(value=5, version=3, done=ask(*words) == "done")

    def update(self, *words):
        return 0 if ask(*words) == "refused" else 1

    def commit(self):
        ask("commit")
        self.is_open = False

    def rollback_if_open(self):
        if self.is_open:
            ask("rollback")
        self.is_open = False


db = Database()
services = SimpleNamespace(call=lambda *words: ask("call", *words))
sequencer = SimpleNamespace(next=lambda key: int(ask("next", key)))


def work(stop=None):
    if ask("work") == "until stopped":
        stop.wait()


def log(error):
    print(repr(error), file=sys.stderr)


def serve(run):
    while True:
        ask("idle")
        try:
            run("42")
        except Exception:
            traceback.print_exc()
            ask("threw")
