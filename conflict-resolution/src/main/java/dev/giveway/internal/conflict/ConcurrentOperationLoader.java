package dev.giveway.internal.conflict;

import dev.giveway.GivewayException;
import dev.giveway.files.FileGroupId;
import dev.giveway.format.CancelRequest;
import dev.giveway.format.Setting;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.rollback.OwnerLiveness;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Loads the {@link ConcurrentOperation}s on a timeline, and applies the decisions of {@link
 * ConflictResolver} to a transaction.
 */
public final class ConcurrentOperationLoader {
  private static final String WHOLE_PARTITIONS = "giveway.partitions";

  private static final Duration RESTORE_CHECK_TIME = Duration.ofSeconds(3);

  private final TableStore store;

  public ConcurrentOperationLoader(TableStore store) {
    this.store = store;
  }

  public List<ConcurrentOperation> loadCompleted(List<TableInstant> commits) {
    return commits.stream()
        .<ConcurrentOperation>map(commit ->
            new ConcurrentOperation.Completed(
                commit.time(), getWriteSet(store.getInstantReader().readCommit(commit))))
        .toList();
  }

  /**
   * The pending plans that are not cancelled. A cancelled one conflicts with nothing, and is not
   * read.
   */
  public List<ConcurrentOperation> loadPlans(Timeline timeline) {
    List<ConcurrentOperation> plans = new ArrayList<>();
    for (TableInstant instant : timeline.pending()) {
      if (!instant.isCancelled()) {
        store
            .getInstantReader()
            .readPlan(instant)
            .ifPresent(plan ->
                plans.add(
                    new ConcurrentOperation.Plan(
                        instant.time(),
                        WriteSet.ofGroups(plan.getFileGroups()),
                        getPriority(plan),
                        isCancellable(instant.time(), plan),
                        false)));
      }
    }
    return plans;
  }

  public List<ConcurrentOperation> loadWriters(Timeline timeline) {
    return timeline.pending().stream()
        .filter(instant -> isWriter(instant) && !instant.isCancelled())
        .<ConcurrentOperation>map(this::loadWriter)
        .toList();
  }

  /**
   * The SQL statements that have read the table's files and are about to write, and a restore that
   * has just completed: Hudi fails it if another commit precedes its last check.
   */
  private List<ConcurrentOperation> listStatements(Timeline timeline) {
    return Stream.concat(
            store.getWriterRegistry().listStatements(getStatementCutoff()).stream(),
            timeline.instants().stream().filter(this::isRecentRestore).map(TableInstant::time))
        .<ConcurrentOperation>map(id ->
            new ConcurrentOperation.Writer(
                id, WriteSet.NONE, WriteSet.TABLE, Priority.INGESTION, true))
        .toList();
  }

  /** A SQL statement that was registered before the result has expired. */
  public Instant getStatementCutoff() {
    return store.getEnvironment().now().minus(store.getSettings().get(Setting.HEARTBEAT_TIMEOUT));
  }

  private boolean isRecentRestore(TableInstant instant) {
    return instant.action().equals(Action.RESTORE)
        && instant
            .completionTime()
            .flatMap(time -> time.moment(store.getZone()))
            .filter(completed ->
                Duration.between(completed, store.getEnvironment().now())
                        .abs()
                        .compareTo(RESTORE_CHECK_TIME)
                    < 0)
            .isPresent();
  }

  /**
   * Resolves the conflicts of {@code writer}, and returns the plans that this cancelled.
   *
   * @param concurrentCommits the commits that the writer's snapshot lacks
   * @param createConflict creates the exception to throw if an operation conflicts with the writer
   */
  public List<InstantTime> cancelConflictingPlans(
      Transaction transaction,
      InstantTime writer,
      String operation,
      WriteSet writeSet,
      List<TableInstant> concurrentCommits,
      Function<ConcurrentOperation, GivewayException> createConflict) {
    Timeline timeline = transaction.getTimeline();
    List<ConcurrentOperation> others =
        Stream.concat(loadCompleted(concurrentCommits).stream(), loadPlans(timeline).stream())
            .toList();
    WriteResolution resolution =
        ConflictResolver.resolveWrite(Priority.INGESTION, writeSet, others);
    if (resolution instanceof WriteResolution.Conflict conflict) {
      throw createConflict.apply(conflict.operation());
    }
    List<InstantTime> plans = ((WriteResolution.Proceed) resolution).plansToCancel();
    String reason =
        "the " + operation.toLowerCase(Locale.ROOT) + " " + writer + " changes its file groups";
    plans.forEach(plan ->
        transaction.requestCancellation(
            timeline.find(plan).orElseThrow(),
            new CancelRequest(writer, store.getEnvironment().owner(), reason)));
    // Hudi can still run a plan whose cancel request another tool wrote, until it has a tombstone.
    timeline.instants().stream()
        .filter(TableInstant::isCancelled)
        .forEach(transaction::replaceWithTombstone);
    return plans;
  }

  /**
   * Resolves the conflicts of a plan that has written its files, and cancels it on a conflict.
   *
   * @param current the plan, if it can still complete
   * @param concurrentCommits supplies the commits since its inputs were selected
   */
  public PlanResolution resolvePlanConflicts(
      Transaction transaction,
      Optional<TableInstant> current,
      ClusteringPlanMetadata plan,
      Supplier<List<TableInstant>> concurrentCommits,
      boolean mayWait) {
    List<ConcurrentOperation> others =
        current.isEmpty()
            ? List.of()
            : Stream.of(
                    loadCompleted(concurrentCommits.get()),
                    loadWriters(transaction.getTimeline()),
                    listStatements(transaction.getTimeline()))
                .flatMap(List::stream)
                .toList();
    PlanResolution resolution =
        ConflictResolver.resolvePlan(
            getPriority(plan), WriteSet.ofGroups(plan.getFileGroups()), current.isEmpty(), others);
    if (resolution instanceof PlanResolution.Conflict conflict) {
      cancelOwnPlan(
          transaction, current.orElseThrow(), conflict.operation(), " changes its file groups");
    } else if (resolution instanceof PlanResolution.Wait wait && !mayWait) {
      cancelOwnPlan(
          transaction,
          current.orElseThrow(),
          wait.writer(),
          " may change its file groups, and the plan can wait no longer");
      return new PlanResolution.Conflict(wait.writer());
    }
    return resolution;
  }

  private void cancelOwnPlan(
      Transaction transaction,
      TableInstant current,
      ConcurrentOperation concurrent,
      String reason) {
    transaction.requestCancellation(
        current,
        new CancelRequest(
            concurrent.time(),
            store.getEnvironment().owner(),
            "the write " + concurrent.time() + reason));
  }

  public boolean isWriter(TableInstant instant) {
    Action action = instant.action();
    return action.writesData() && action.equals(action.completesAs()) && !store.isPlan(instant);
  }

  public boolean isCancellable(InstantTime time, ClusteringPlanMetadata plan) {
    boolean scheduledByHudi = !plan.extra().containsKey(CommitMetadata.OWNER);
    return !plan.resizesBuckets()
        && (plan.isMarkedCancellable()
            || (scheduledByHudi && store.getSettings().wasAdoptedWith(time)));
  }

  private static Priority getPriority(ClusteringPlanMetadata plan) {
    return new Priority(plan.getPriorityOrDefault(Priority.CLUSTERING.value()));
  }

  /** The content of the inflight file of a Giveway writer whose write set is {@code declared}. */
  public static CommitMetadata createDeclaration(
      String operation, WriteSet declared, String owner) {
    List<WriteStat> stats =
        Stream.concat(
                declared.groups().stream(),
                declared.partitions().stream().map(partition -> FileGroupId.of(partition, "")))
            .sorted()
            .map(WriteStat::ofDeclaredGroup)
            .toList();
    Map<String, String> extra = new TreeMap<>(Map.of(CommitMetadata.OWNER, owner));
    if (!declared.partitions().isEmpty()) {
      extra.put(WHOLE_PARTITIONS, "true");
    }
    return new CommitMetadata(operation, stats, Map.of(), extra);
  }

  /**
   * A Hudi writer's inflight file lists the file groups that it updates, but not the small files
   * that it appends to. So it may change any file group in the listed partitions, or in the whole
   * table if none is listed.
   */
  private ConcurrentOperation.Writer loadWriter(TableInstant instant) {
    OwnerLiveness liveness = OwnerLiveness.of(store, instant);
    boolean alive = liveness != OwnerLiveness.DEAD;
    Optional<CommitMetadata> declaration =
        alive ? store.getInstantReader().readDeclaration(instant) : Optional.empty();
    WriteSet declared =
        declaration.map(ConcurrentOperationLoader::getWriteSet).orElse(WriteSet.NONE);
    Set<String> named =
        declaration.stream()
            .flatMap(commit -> commit.stats().stream())
            .map(stat -> stat.group().partition())
            .collect(Collectors.toSet());
    boolean exact =
        declaration.filter(commit -> commit.extra().containsKey(CommitMetadata.OWNER)).isPresent();
    // A writer that takes no lock must not share the metadata table with a plan's commit either.
    boolean anywhere = named.isEmpty() || liveness == OwnerLiveness.UNMONITORED;
    WriteSet undeclared =
        exact ? WriteSet.NONE : anywhere ? WriteSet.TABLE : WriteSet.ofPartitions(named);
    return new ConcurrentOperation.Writer(
        instant.time(), declared, undeclared, Priority.INGESTION, alive);
  }

  public static WriteSet getWriteSet(CommitMetadata commit) {
    Set<FileGroupId> groups = new HashSet<>(commit.getReplacedGroups());
    Set<String> partitions = new HashSet<>();
    boolean replacesPartitions =
        Set.of("INSERT_OVERWRITE", "DELETE_PARTITION", "BUCKET_RESCALE")
            .contains(commit.operation());
    if (replacesPartitions) {
      partitions.addAll(commit.replaced().keySet());
    }
    for (WriteStat stat : commit.stats()) {
      boolean wholePartition = stat.group().fileId().isEmpty();
      if (replacesPartitions || (wholePartition && commit.extra().containsKey(WHOLE_PARTITIONS))) {
        partitions.add(stat.group().partition());
      } else if (!wholePartition) {
        groups.add(stat.group());
      }
    }
    return new WriteSet(groups, partitions, commit.operation().equals("INSERT_OVERWRITE_TABLE"));
  }
}
