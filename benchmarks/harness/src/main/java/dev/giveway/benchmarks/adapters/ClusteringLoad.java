package dev.giveway.benchmarks.adapters;

import dev.giveway.clustering.Clustering;
import dev.giveway.table.Table;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Sorts a table again and again, in this process or in one on a processor of its own. */
public final class ClusteringLoad {
  /** The system property that names the processor for a separate process. */
  public static final String PROCESSOR = "benchmark.churn.processor";

  private ClusteringLoad() {}

  /** Sorts the table that the argument names, until standard input ends. */
  public static void main(String[] arguments) throws Exception {
    try (Table table = Table.open(arguments[0]);
        AutoCloseable sorting = startInProcess(table)) {
      System.in.readAllBytes();
    }
  }

  /** Closing the result waits for the last plan, and throws if any failed. */
  static AutoCloseable start(Table table) throws IOException {
    String processor = System.getProperty(PROCESSOR);
    if (processor == null) {
      return startInProcess(table);
    }
    String java = ProcessHandle.current().info().command().orElseThrow();
    Process child =
        new ProcessBuilder(
                "taskset",
                "-c",
                processor,
                java,
                "-Xmx4g",
                "-cp",
                System.getProperty("java.class.path"),
                ClusteringLoad.class.getName(),
                table.storage().location())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    return () -> {
      child.getOutputStream().close();
      if (child.waitFor() != 0) {
        throw new IllegalStateException("The clustering process failed");
      }
    };
  }

  private static AutoCloseable startInProcess(Table table) {
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> sorting =
        CompletableFuture.runAsync(() -> {
          Clustering clustering = Clustering.on(table);
          for (int round = 0; !done.get(); round++) {
            clustering
                .newPlan()
                .sortBy(round % 2 == 0 ? "ts" : "id")
                .schedule()
                .ifPresent(clustering::run);
          }
        });
    return () -> {
      done.set(true);
      sorting.get();
    };
  }
}
