"""Makes the calls of redis-py's Lock."""

import redis

from protocol import HOST, PORTS, seconds, serve, setting


class Calls:
    def __init__(self):
        timeout = {"socket_timeout": seconds("TIMEOUT")} if setting("TIMEOUT") else {}
        self.client = redis.Redis(HOST, PORTS[0], **timeout)
        with self.client.lock(f"warm-up:{setting('CLIENT')}"):
            self.locks = {key: self.open(key) for key in setting("KEYS").split()}

    def open(self, key):
        sleep = {"sleep": seconds("RETRY")} if setting("RETRY") else {}
        return self.client.lock(key, timeout=seconds("LEASE"), blocking_timeout=seconds("WAIT"), **sleep)

    def lock(self, key, owner):
        self.locks[key] = self.open(key)
        return self.locks[key].acquire(token=owner)

    def check(self, key, _owner):
        return self.locks[key].owned()

    def check_exists(self, key, _owner):
        return self.locks[key].locked()

    def unlock(self, key, _owner):
        self.locks[key].release()
        return True


serve(Calls())
