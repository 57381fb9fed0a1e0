package dev.giveway.clustering;

import dev.giveway.GivewayException;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.slf4j.LoggerFactory;

/**
 * Reads the layouts that users' clustering gave a table. Keep one for each table, since it reads
 * each part of the archived timeline only once. Thread-safe.
 */
@Internal
public final class LayoutHistory {
  private final TableStore store;
  private final UserLayouts archived = new UserLayouts();

  /** The start of the active timeline when the archived one was last read. */
  private Optional<InstantTime> lastStart = Optional.empty();

  private InstantTime firstUnread = InstantTime.of("0");

  public LayoutHistory(Table table) {
    this.store = table.store();
  }

  /** Passes {@code consumer} the order and target file size of users' latest clustering, if any. */
  public void ifTableLayout(Snapshot snapshot, BiConsumer<RowOrder, Long> consumer) {
    loadLayouts(snapshot.timeline())
        .findTableLayout()
        .ifPresent(layout ->
            consumer.accept(
                getSupportedOrder(layout.order(), snapshot, Rewriter.parquet()),
                layout.targetFileBytes()));
  }

  /** No order if {@code rewriter} cannot sort by it, as after a sort column has been dropped. */
  static RowOrder getSupportedOrder(RowOrder order, Snapshot snapshot, Rewriter rewriter) {
    try {
      if (!order.columns().isEmpty()) {
        snapshot.schema().ifPresent(schema -> rewriter.validate(order, schema));
      }
      return order;
    } catch (GivewayException e) {
      if (e.code() != GivewayException.Code.REFUSED || e instanceof DamagedMetadataException) {
        throw e;
      }
      LoggerFactory.getLogger(LayoutHistory.class).debug("Not inheriting {}", order, e);
      return RowOrder.none();
    }
  }

  /** Covers at least every plan that has completed on {@code timeline} or before it. */
  synchronized UserLayouts loadLayouts(Timeline timeline) {
    Map<ClusteringPlan, CommitMetadata> active = new LinkedHashMap<>();
    for (TableInstant commit : timeline.commits()) {
      store
          .getInstantReader()
          .readPlan(commit)
          .ifPresent(plan ->
              store
                  .getInstantReader()
                  .readCommitUnlessArchived(commit)
                  .ifPresent(
                      metadata -> active.put(new ClusteringPlan(commit.time(), plan), metadata)));
    }
    // After the active timeline, so that a plan which is archived meanwhile is still found.
    readArchived(store.loadTimeline());
    UserLayouts layouts = archived.copy();
    active.forEach((plan, metadata) -> layouts.addPlan(plan, metadata, store.getConfig()));
    return layouts;
  }

  private void readArchived(Timeline current) {
    if (current.start().equals(lastStart)) {
      return;
    }
    new ArchivedTimeline(store)
        .forEachSince(
            firstUnread,
            Set.of(Action.REPLACE_COMMIT),
            instant ->
                CompletedPlans.decodePlan(instant)
                    .ifPresent(plan ->
                        archived.addPlan(
                            plan,
                            DamagedMetadataException.decode(
                                store
                                    .getLayout()
                                    .getHistoryDirectory()
                                    .resolve(instant.time().value()),
                                instant.getMetadataBytes(),
                                CommitMetadata::decode),
                            store.getConfig())));
    lastStart = current.start();
    firstUnread =
        current.instants().stream().findFirst().map(TableInstant::time).orElse(firstUnread);
  }
}
