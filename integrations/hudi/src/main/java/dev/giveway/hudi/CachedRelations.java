package dev.giveway.hudi;

import dev.giveway.table.Table;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hudi.HoodieFileIndex;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.runtime.BoxedUnit;

/**
 * The adopted tables whose file listing a session has cached. Spark keeps a listing until the
 * session itself writes, while Giveway replaces and cleans files from outside.
 */
final class CachedRelations {
  private static final Map<SparkSession, CachedRelations> BY_SESSION =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final Map<TableIdentifier, Listing> listings = new ConcurrentHashMap<>();

  private record Listing(Table table, List<String> commitTimes) {
    boolean isStale() {
      return !commitTimes.equals(
          table.timeline().commits().stream().map(commit -> commit.time().value()).toList());
    }
  }

  private CachedRelations() {}

  static CachedRelations of(SparkSession spark) {
    return BY_SESSION.computeIfAbsent(spark, unused -> new CachedRelations());
  }

  /** Records the commits that each adopted table of an analyzed plan was listed at. */
  void track(LogicalPlan plan) {
    plan.foreach(node -> {
      if (node instanceof LogicalRelation relation
          && relation.catalogTable().isDefined()
          && relation.relation() instanceof HadoopFsRelation files
          && files.location() instanceof HoodieFileIndex index
          && SparkTables.isAdopted(index.metaClient())) {
        // The first one is the oldest, and so decides whether the cache can be stale.
        listings.computeIfAbsent(
            relation.catalogTable().get().identifier(), unused -> toListing(index.metaClient()));
      }
      return BoxedUnit.UNIT;
    });
  }

  private static Listing toListing(HoodieTableMetaClient metaClient) {
    return new Listing(
        TableRegistry.getTable(metaClient),
        metaClient
            .getCommitsTimeline()
            .filterCompletedInstants()
            .getInstantsAsStream()
            .map(HoodieInstant::requestedTime)
            .toList());
  }

  /** Evicts the stale listings of the tables whose name occurs in a statement. */
  void evictStale(SparkSession spark, String statement) {
    String text = statement.toLowerCase(Locale.ROOT);
    listings.forEach((identifier, listing) -> {
      if (text.contains(identifier.table().toLowerCase(Locale.ROOT)) && listing.isStale()) {
        listings.remove(identifier);
        spark.sessionState().catalog().invalidateCachedTable(identifier);
      }
    });
  }
}
