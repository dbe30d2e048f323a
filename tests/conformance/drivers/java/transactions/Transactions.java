import java.net.SocketTimeoutException;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;

/**
 * Serves a thread that has a database. It never begins, commits or rolls back by itself: it enters and leaves
 * {@link Service}'s method, and makes its lock calls from inside or outside that.
 */
final class Transactions implements Runnable {
    /** What the method throws when its job ends early. */
    private static final class EarlyEnd extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Lane lane;
    private final SingleConnectionDataSource connection;
    private final JdbcTemplate jdbc;
    private final Service service;
    private boolean hasFailed;

    Transactions(Lane lane) {
        this.lane = lane;
        String url = System.getenv("LOCK_DATABASES").split(" ")[lane.number];
        connection = new SingleConnectionDataSource(url, true);
        jdbc = new JdbcTemplate(connection);
        service = Service.proxied(new JdbcTransactionManager(connection));
        rehearseFailure(url.startsWith("jdbc:postgresql") ? "SELECT pg_sleep(0.05)" : "SELECT SLEEP(0.05)");
        warmUp();
    }

    /** Loads the classes of a timeout, and of a commit and a rollback on the connection that it has closed. */
    private void rehearseFailure(String slowQuery) {
        Runnable timeOut = () -> answer(new Lane.Command("query", "1", slowQuery));
        Runnable throwAfter = () -> {
            timeOut.run();
            throw new EarlyEnd();
        };
        for (Runnable body : List.of(timeOut, throwAfter)) {
            attempt(() -> callMethod(body));
            replaceFailedConnection();
        }
    }

    private void warmUp() {
        for (int round = 0; round < 20; round++) {
            service.run(() -> {
                answer(new Lane.Command("query", "60000", "SELECT version, taken FROM record WHERE id = 0"));
                answer(new Lane.Command("update", "60000", "UPDATE record SET taken = taken WHERE id = 0"));
            });
        }
    }

    /** As the socket timeout of a JDBC URL does, it closes the connection when it runs out. */
    private void limitWait(Lane.Command command) {
        jdbc.execute((ConnectionCallback<Void>) open -> {
            open.setNetworkTimeout(Runnable::run, Integer.parseInt(command.first()));
            return null;
        });
    }

    private String attempt(Supplier<String> work) {
        try {
            return work.get();
        } catch (EarlyEnd end) {
            return "no";
        } catch (RuntimeException error) {
            System.err.println(error);
            hasFailed = true;
            return NestedExceptionUtils.getMostSpecificCause(error) instanceof SocketTimeoutException ? "timeout" : "error";
        }
    }

    private String execute(Lane.Command command) {
        limitWait(command);
        if (command.verb().equals("update")) {
            return jdbc.update(command.rest()) == 1 ? "yes" : "no";
        }
        return jdbc.queryForObject(command.rest(), (row, index) -> "yes " + row.getInt(1) + " " + row.getInt(2));
    }

    private String answer(Lane.Command command) {
        return List.of("query", "update").contains(command.verb())
                ? attempt(() -> execute(command))
                : lane.callLibrary(command);
    }

    /** Answers the begin, and every command up to the commit or the rollback. */
    private void methodBody() {
        lane.say("yes");
        Lane.Command command = lane.next();
        for (; !command.verb().equals("commit"); command = lane.next()) {
            if (command.verb().equals("rollback")) {
                throw new EarlyEnd();
            }
            lane.say(answer(command));
        }
        limitWait(command);
    }

    private String callMethod(Runnable body) {
        service.run(body);
        return "yes";
    }

    /** As a pool would. */
    private void replaceFailedConnection() {
        if (hasFailed) {
            connection.resetConnection();
            hasFailed = false;
        }
    }

    @Override
    public void run() {
        Runnable body = this::methodBody;
        Supplier<String> transaction = () -> callMethod(body);
        while (true) {
            Lane.Command command = lane.next();
            replaceFailedConnection();
            lane.say(command.verb().equals("begin") ? attempt(transaction) : answer(command));
        }
    }
}
