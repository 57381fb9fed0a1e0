package dev.giveway.spark;

import dev.giveway.GivewayException;
import dev.giveway.clustering.Clustering;
import dev.giveway.table.Table;
import java.util.OptionalInt;
import org.apache.spark.SparkContext;

/**
 * Clustering with the rewrites on Spark's executors. The driver plans, keeps the heartbeats and
 * commits.
 *
 * <pre>{@code
 * SparkClustering.on(spark.sparkContext(), table).newPlan().sortBy("city").run();
 * }</pre>
 */
public final class SparkClustering {
  private static final String PLANS_KEY = "spark.giveway.plans";

  /** Commits are serialized, and a longer queue could exceed the lock timeout. */
  private static final int MAX_PLANS_BY_DEFAULT = 32;

  private static final int MAX_PLANS = 1000;

  private SparkClustering() {}

  /** Runs one plan per task slot, or {@code spark.giveway.plans} plans if that is set. */
  public static Clustering on(SparkContext spark, Table table) {
    OptionalInt configured = parsePlanCount(spark.getConf().get(PLANS_KEY, ""));
    // With at most one plan per slot, a committing plan leaves a slot free for the jobs that update
    // the metadata table. Those hold the table lock, so a queued job blocks writers.
    return Clustering.on(table)
        .using(new SparkRewriter(spark, table.store().getMarkers()))
        .inParallel(() ->
            configured.orElseGet(() -> Math.min(MAX_PLANS_BY_DEFAULT, countTaskSlots(spark))));
  }

  /** The number of tasks that the current executors can run concurrently, and at least 1. */
  static int countTaskSlots(SparkContext spark) {
    return Math.max(
        1, spark.maxNumConcurrentTasks(spark.resourceProfileManager().defaultResourceProfile()));
  }

  private static OptionalInt parsePlanCount(String setting) {
    String text = setting.strip();
    if (text.isEmpty()) {
      return OptionalInt.empty();
    } else if (!text.matches("[1-9]\\d{0,8}") || Integer.parseInt(text) > MAX_PLANS) {
      throw GivewayException.refused(
          PLANS_KEY + " must be a whole number from 1 to " + MAX_PLANS + ", not '" + text + "'.");
    }
    return OptionalInt.of(Integer.parseInt(text));
  }
}
