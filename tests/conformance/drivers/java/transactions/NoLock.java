/** The driver of a job that has only the database. */
public final class NoLock {
    private NoLock() {}

    public static void main(String[] arguments) throws Exception {
        new Protocol().serve((verb, key, owner) -> {
            throw new UnsupportedOperationException(verb);
        });
    }
}
