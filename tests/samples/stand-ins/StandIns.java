package samples;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The application around a Java sample. Its calls go to the harness, as program.rs describes. */
public final class StandIns {
    public record Row(long value, long version, boolean done) {}

    public static final class Database {
        private boolean isOpen;

        private Database() {}

        public void begin(String isolation) {
            ask("begin", isolation);
            isOpen = true;
        }

        public Row query(String text, Object... arguments) {
            return new Row(5, 3, ask(text, arguments).equals("done"));
        }

        public long update(String text, Object... arguments) {
            return ask(text, arguments).equals("refused") ? 0 : 1;
        }

        public void commit() {
            ask("commit");
            isOpen = false;
        }

        public void rollbackIfOpen() {
            if (isOpen) {
                ask("rollback");
            }
            isOpen = false;
        }
    }

    public interface Services {
        void call(Object... arguments);
    }

    public interface Sequencer {
        long next(String key);
    }

    public static final Database db = new Database();
    public static final Services services = arguments -> ask("call", arguments);
    public static final Sequencer sequencer = key -> Long.parseLong(ask("next", key));

    private static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in));
    private static final PrintStream OUTPUT = new PrintStream(System.out, true, StandardCharsets.UTF_8);

    private StandIns() {}

    private static String ask(String call, Object... arguments) {
        OUTPUT.println(Arrays.stream(arguments).map(argument -> " | " + argument).reduce(call, String::concat));
        try {
            String answer = INPUT.readLine();
            if (answer == null) {
                System.exit(1);
            } else if (answer.equals("fail")) {
                throw new IllegalStateException("told to fail");
            }
            return answer;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public static void work() {
        ask("work");
    }

    public static void work(CompletableFuture<Void> stop) {
        if (ask("work").equals("until stopped")) {
            stop.join();
        }
    }

    public static void log(Exception error) {
        error.printStackTrace();
    }

    /** Takes the sample's package, and then the servers. */
    public static void main(String[] arguments) throws ReflectiveOperationException {
        // Libraries log there.
        System.setOut(System.err);
        var constructor = Class.forName(arguments[0] + ".Job").getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        var addresses = List.of(arguments).subList(1, arguments.length);
        Object job = constructor.getParameterCount() == 0 ? constructor.newInstance() : constructor.newInstance(addresses);
        var run = job.getClass().getDeclaredMethod("run", String.class);
        run.setAccessible(true);
        while (true) {
            ask("idle");
            try {
                run.invoke(job, "42");
            } catch (ReflectiveOperationException error) {
                log(error);
                ask("threw");
            }
        }
    }
}
