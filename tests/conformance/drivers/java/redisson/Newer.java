import java.util.List;
import java.util.concurrent.TimeUnit;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** The parts of Redisson that old versions lack. The driver compiles against those too, and fails if it needs one. */
final class Newer {
    private Newer() {}

    /** WAIT cannot be turned off, only made short and harmless. */
    static void disarmWait(Config config) {
        Reflection.call(config, "setCheckLockSyncedSlaves", List.of(boolean.class), false);
        Reflection.call(config, "setSlavesSyncTimeout", List.of(long.class), 1L);
    }

    static RLock fencedLock(RedissonClient client, String key) {
        return (RLock) Reflection.call(client, "getFencedLock", List.of(String.class), key);
    }

    static Long tryLockAndGetToken(RLock lock, long wait, long lease) {
        List<Class<?>> parameters = List.of(long.class, long.class, TimeUnit.class);
        return (Long) Reflection.call(lock, "tryLockAndGetToken", parameters, wait, lease, TimeUnit.MILLISECONDS);
    }
}
