"""Makes the calls of redis-py's Lock."""

import redis

from protocol import HOST, PORTS, seconds, serve, setting


class Calls:
    def __init__(self):
        timeout = {"socket_timeout": seconds("TIMEOUT")} if setting("TIMEOUT") else {}
        self.client = redis.Redis(HOST, PORTS[0], **timeout)
        with self.client.lock(f"warm-up:{setting('CLIENT')}"):
            self.held = None

    def lock(self, key, owner):
        sleep = {"sleep": seconds("RETRY")} if setting("RETRY") else {}
        self.held = self.client.lock(key, timeout=seconds("LEASE"), blocking_timeout=seconds("WAIT"), **sleep)
        return self.held.acquire(token=owner)

    def check(self, _key, _owner):
        return self.held.owned()

    def unlock(self, _key, _owner):
        self.held.release()
        return True


serve(Calls())
