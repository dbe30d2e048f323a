/** Keeps a heap nearly full, so that every kind of collection runs. */
public final class Churn {
    public static void main(String[] args) throws InterruptedException {
        byte[][] kept = new byte[3600][];
        for (int i = 0; i < 12000; i++) {
            kept[i * 7 % kept.length] = new byte[4096];
            if (i % 1000 == 0) Thread.sleep(10);
        }
        System.gc();
    }
}
