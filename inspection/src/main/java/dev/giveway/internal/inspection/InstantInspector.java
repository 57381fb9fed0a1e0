package dev.giveway.internal.inspection;

import dev.giveway.format.CancelRequest;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.AbortRecord;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.InstantMetadataReader;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** Decodes instants for display. A corrupt file is recorded, and the other files are still read. */
public final class InstantInspector {
  private final TableStore store;
  private final ClusteringPlans plans;

  public InstantInspector(Table table) {
    this.store = table.store();
    this.plans = ClusteringPlans.on(table);
  }

  public InstantDetails inspect(TableInstant instant) {
    InstantMetadataReader reader = store.getInstantReader();
    CorruptFileCollector errors = new CorruptFileCollector();
    Optional<CommitMetadata> commit = errors.tryRead(() -> readCommit(instant));
    Optional<ClusteringPlanMetadata> plan = errors.tryRead(() -> reader.readPlan(instant));
    Optional<AbortRecord> abort = errors.tryRead(() -> reader.readAbortRecord(instant));
    Optional<CancelRequest> request = errors.tryRead(() -> reader.readCancelRequest(instant));
    for (InstantTime requester : instant.cancelRequests()) {
      // The reader ignores a corrupt request, since its file name alone cancels the plan.
      errors.tryRead(() ->
          readFile(
              TablePaths.getCancelRequestPath(instant.time(), requester),
              content -> CancelRequest.decode(requester, content)));
    }
    Optional<Deletion> deletion = errors.tryRead(() -> readDeletion(instant));
    boolean pending = instant.isPending();
    return new InstantDetails(
        instant.time(),
        instant.action(),
        instant.state(),
        instant.completionTime(),
        pending && instant.cancelRequested(),
        instant.latestFile().path().parent().equals(TablePaths.ABORTED_HISTORY),
        store.getZone(),
        getAge(instant.time()),
        pending ? store.getHeartbeats().findLastHeartbeat(instant.time()) : Optional.empty(),
        commit,
        toPlanDetails(instant.time(), plan),
        instant.isCancelled() ? request : Optional.empty(),
        abort,
        deletion,
        errors.getCorruptFiles());
  }

  /** Decodes an archived instant, from the metadata that was loaded with it. */
  public InstantDetails inspect(ArchivedInstant instant) {
    CorruptFileCollector errors = new CorruptFileCollector();
    Action action = instant.action();
    Optional<CommitMetadata> commit =
        action.writesData()
            ? errors.tryRead(
                () -> decodeArchived(instant.getMetadataBytes(), CommitMetadata::decode))
            : Optional.empty();
    Optional<ClusteringPlanMetadata> plan =
        action.completesAs().equals(Action.REPLACE_COMMIT)
            ? errors.tryRead(() ->
                decodeArchived(instant.getPlanBytes(), ClusteringPlanMetadata::decode)
                    .flatMap(found -> found))
            : Optional.empty();
    Optional<Deletion> deletion =
        isDeletionAction(action)
            ? errors.tryRead(() -> decodeArchived(instant.getMetadataBytes(), Deletion::decode))
            : Optional.empty();
    return new InstantDetails(
        instant.time(),
        action,
        State.COMPLETED,
        instant.completionTime(),
        false,
        true,
        store.getZone(),
        getAge(instant.time()),
        Optional.empty(),
        commit,
        toPlanDetails(instant.time(), plan),
        Optional.empty(),
        Optional.empty(),
        deletion,
        errors.getCorruptFiles());
  }

  private Optional<CommitMetadata> readCommit(TableInstant instant) {
    if (instant.isCommit()) {
      // Bypass the cache. A concurrently archived commit reads as empty.
      return readFile(instant.latestFile().path(), CommitMetadata::decode);
    }
    boolean writer =
        instant.action().writesData() && instant.action().equals(instant.action().completesAs());
    return writer ? store.getInstantReader().readDeclaration(instant) : Optional.empty();
  }

  private Optional<Deletion> readDeletion(TableInstant instant) {
    if (!isDeletionAction(instant.action())) {
      return Optional.empty();
    }
    Optional<Deletion> planned =
        instant.action().equals(Action.ROLLBACK)
            ? store.getInstantReader().readRollbackPlan(instant).map(Deletion::fromPlan)
            : store.getInstantReader().readCleanPlan(instant).map(Deletion::fromPlan);
    return instant.isPending() ? planned : readFile(instant.latestFile().path(), Deletion::decode);
  }

  private static boolean isDeletionAction(Action action) {
    return action.equals(Action.ROLLBACK) || action.equals(Action.CLEAN);
  }

  private Optional<InstantDetails.Plan> toPlanDetails(
      InstantTime time, Optional<ClusteringPlanMetadata> plan) {
    return plan.map(
        content -> new InstantDetails.Plan(content, plans.isCancellable(time, content)));
  }

  private Optional<Duration> getAge(InstantTime time) {
    return time.moment(store.getZone())
        .map(timestamp -> Duration.between(timestamp, store.getEnvironment().now()));
  }

  private <T> Optional<T> readFile(StoragePath path, Function<byte[], T> decoder) {
    return store
        .getStorage()
        .read(path)
        .map(content -> DamagedMetadataException.decode(path, content, decoder));
  }

  private <T> Optional<T> decodeArchived(byte[] content, Function<byte[], T> decoder) {
    return content.length == 0
        ? Optional.empty()
        : Optional.of(
            DamagedMetadataException.decode(
                store.getLayout().getHistoryDirectory(), content, decoder));
  }

  /** Collects the corrupt files of one instant, without duplicates. */
  private static final class CorruptFileCollector {
    private final Map<StoragePath, DamagedMetadataException> corruptFiles = new TreeMap<>();

    <T> Optional<T> tryRead(Supplier<Optional<T>> read) {
      try {
        return read.get();
      } catch (DamagedMetadataException e) {
        corruptFiles.putIfAbsent(e.path(), e);
        return Optional.empty();
      }
    }

    List<DamagedMetadataException> getCorruptFiles() {
      return List.copyOf(corruptFiles.values());
    }
  }
}
