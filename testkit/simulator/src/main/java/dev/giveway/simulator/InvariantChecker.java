package dev.giveway.simulator;

import dev.giveway.GivewayException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.RollbackPlan;
import dev.giveway.lock.LockTimeoutException;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ConflictException;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds the reference model of the rows, and checks the guarantees after every change to the store.
 * A write takes effect in the model when its completed file appears.
 */
final class InvariantChecker {
  private static final Pattern WRITE_BEGUN =
      Pattern.compile("\\.heartbeat/(\\d+).*\\1\\.(?:replace)?commit\\.requested");

  final HudiView hudi = new HudiView();

  private final SimulationContext context;
  private final List<Map<String, String>> models = new ArrayList<>(List.of(Map.of()));
  private final Map<String, Change> intents = new HashMap<>();
  private final Set<String> published = new HashSet<>();
  private final Set<String> archived = new HashSet<>();
  private final Set<String> neverToComplete = new TreeSet<>();
  private final Set<String> cancelledPlans = new TreeSet<>();
  private final Map<String, Duration> abortedAt = new HashMap<>();
  private final Map<String, String> rollbacks = new HashMap<>();
  private final Map<String, Duration> lastBeats = new HashMap<>();
  private final Set<String> lapsed = new HashSet<>();
  private final Set<StoragePath> lateOrphanFiles = new HashSet<>();
  private final Map<StoragePath, List<Map.Entry<String, String>>> contents = new HashMap<>();

  InvariantChecker(SimulationContext context) {
    this.context = context;
  }

  /** Fails the simulation, even if the code under test catches what this throws. */
  void require(boolean condition, Supplier<String> violation) {
    if (!condition) {
      AssertionError failure = new AssertionError(violation.get());
      context.scheduler.fail(failure);
      throw failure;
    }
  }

  /** A journal entry has won its slot. */
  void onJournalEntry(String entry, @Nullable Change intent) {
    Matcher begun = WRITE_BEGUN.matcher(entry);
    if (intent != null && begun.find()) {
      intents.put(begun.group(1), intent);
    }
  }

  void onFileWritten(StoragePath path, byte[] content) {
    String name = path.name();
    if (path.value().startsWith(TablePaths.HEARTBEATS.value())) {
      recordHeartbeatExpiry(name);
      lastBeats.put(name, now());
    } else if (name.endsWith(".cancel")
        || (name.endsWith(".aborted") && path.value().startsWith(HudiView.TIMELINE))) {
      String time = name.substring(0, 17);
      expectNeverCompleted(time);
      if (name.endsWith(".aborted")) {
        abortedAt.putIfAbsent(time, now());
      }
    } else if (path.value().startsWith(TablePaths.CANCELLED.value())) {
      cancelledPlans.add(name.substring(0, 17));
    } else if (name.endsWith(".rollback.requested")) {
      String target = RollbackPlan.decodePlan(content).target().value();
      require(
          rollbacks.computeIfAbsent(target, key -> name).equals(name),
          () -> "P2: " + target + " has a second rollback");
    }
    HudiView.findCommitTime(path).ifPresent(this::onCommitPublished);
    if (hudi.onFileWritten(path, content)) {
      recordIfLate(path);
      checkRows();
    }
  }

  void onFileDeleted(StoragePath path) {
    HudiView.findCommitTime(path).ifPresent(archived::add);
    if (hudi.onFileDeleted(path)) {
      checkRows();
    }
  }

  private void onCommitPublished(String time) {
    require(
        !neverToComplete.contains(time),
        () -> "P2: " + time + " completed after it was cancelled or reported as failed");
    require(
        !archived.contains(time), () -> "P1: " + time + " was published again after its archival");
    Change change = intents.get(time);
    if (published.add(time) && change != null) {
      Map<String, String> next = new TreeMap<>(getExpectedRows());
      change.applyTo(next);
      models.add(next);
    }
  }

  /**
   * The design's one limit: a file written after the grace period stays until the next maintenance.
   */
  private void recordIfLate(StoragePath path) {
    HudiView.DataFile file = hudi.files.get(path.value());
    Duration aborted = file == null ? null : abortedAt.get(file.time());
    if (aborted != null
        && now().minus(aborted).compareTo(FaultConfig.GRACE.minus(context.faultConfig.maxSkew()))
            >= 0) {
      lateOrphanFiles.add(path);
    }
  }

  private void checkRows() {
    Map<String, String> seen =
        collectRows(
            hudi.listVisibleFiles().stream().map(HudiView.DataFile::path).toList(),
            file -> contents.computeIfAbsent(file, key -> context.format.read(context.disk, key)));
    require(
        seen.equals(getExpectedRows()) || showsLateOrphanFile(),
        () -> "P1: Hudi reads " + seen + ", but the commits made " + getExpectedRows());
  }

  private boolean showsLateOrphanFile() {
    return hudi.listVisibleFiles().stream().anyMatch(file -> lateOrphanFiles.contains(file.path()));
  }

  /** The rows of some files, with a duplicate key's values joined so that it matches no model. */
  Map<String, String> collectRows(
      List<StoragePath> files, Function<StoragePath, List<Map.Entry<String, String>>> reader) {
    Map<String, String> rows = new TreeMap<>();
    files.forEach(file ->
        reader
            .apply(file)
            .forEach(row ->
                rows.merge(
                    file.parent() + "/" + row.getKey(), row.getValue(), (a, b) -> a + "+" + b)));
    return rows;
  }

  Map<String, String> getExpectedRows() {
    return models.get(models.size() - 1);
  }

  /** How many writes have taken effect. */
  int getVersion() {
    return models.size() - 1;
  }

  /**
   * Giveway's reader, which began at a version, must have seen the table as it was at some moment
   * since.
   */
  void checkRead(int versionAtStart, Map<String, String> rows) {
    require(
        models.subList(versionAtStart, models.size()).contains(rows),
        () ->
            "P1: Giveway read "
                + rows
                + ", which the table has not held since "
                + models.get(versionAtStart));
  }

  void onCommitAcknowledged(InstantTime time) {
    require(
        published.contains(time.value()),
        () -> "P1: " + time + " was acknowledged but is not on the timeline");
  }

  /** A write or plan was reported as failed or cancelled. */
  void expectNeverCompleted(String time) {
    require(
        !published.contains(time),
        () -> "P2: " + time + " completed, and is also cancelled or reported as failed");
    neverToComplete.add(time);
  }

  void onWriteFailed(InstantTime time, GivewayException cause, boolean declared) {
    expectNeverCompleted(time.value());
    recordHeartbeatExpiry(time.value());
    boolean byWriter =
        cause instanceof ConflictException conflict
            && !conflict.rival().equals(time)
            && intents.containsKey(conflict.rival().value());
    boolean byFault =
        cause instanceof StorageException
            || cause instanceof LockTimeoutException
            || isClockRejection(cause);
    // Hudi's archiver does not keep what a pending writer has yet to see.
    boolean excused =
        byWriter || byFault || lapsed.contains(time.value()) || context.faultConfig.hudiWriters();
    require(
        !declared || excused,
        () -> "P3: a table service failed a declared write: " + cause.getMessage());
  }

  static boolean isClockRejection(GivewayException failure) {
    return String.valueOf(failure.getMessage()).contains("d ahead of the storage's");
  }

  private void recordHeartbeatExpiry(String time) {
    Duration last = lastBeats.get(time);
    if (last != null
        && now().minus(last).compareTo(FaultConfig.HEARTBEAT.minus(context.faultConfig.maxSkew()))
            >= 0) {
      lapsed.add(time);
    }
  }

  Set<String> getCancelledPlans() {
    return cancelledPlans;
  }

  boolean wasPublished(String time) {
    return published.contains(time);
  }

  int getArchivedCount() {
    return archived.size();
  }

  private Duration now() {
    return context.scheduler.elapsed();
  }
}
