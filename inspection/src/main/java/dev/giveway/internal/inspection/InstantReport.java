package dev.giveway.internal.inspection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.giveway.format.CancelRequest;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.util.Fields;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The output of {@code show}. An empty component is omitted from the JSON.
 *
 * @param declared the file groups of a write that has not completed
 * @param content the decoded Avro record of an action that has no component here
 */
@JsonInclude(JsonInclude.Include.NON_ABSENT)
public record InstantReport(
    @JsonIgnore InstantDetails details,
    @JsonUnwrapped TimelineEntry entry,
    String summary,
    Optional<PlanReport> plan,
    Optional<AbortReport> abort,
    Optional<CommitReport> commit,
    Optional<List<FileGroup>> declared,
    Optional<DeletionReport> rollback,
    Optional<DeletionReport> clean,
    List<Overlap> overlaps,
    Optional<Object> content,
    Optional<Savepoint> savepoint) {
  private static final String AVRO_MAGIC = "Obj";

  /** A rollback or clean. It has {@code filesToDelete} while pending, then {@code deletedFiles}. */
  public record DeletionReport(
      List<String> targets,
      Optional<String> reason,
      @JsonInclude(JsonInclude.Include.NON_ABSENT) Optional<List<String>> filesToDelete,
      @JsonInclude(JsonInclude.Include.NON_ABSENT) Optional<List<String>> deletedFiles) {}

  /** The savepoint of a commit, and the files that it retains. */
  public record Savepoint(State state, List<StoragePath> files) {}

  private record Found(InstantDetails details, Supplier<Optional<Object>> content) {}

  /** Finds an active or archived instant, or else the rollback of the write at {@code time}. */
  public static Optional<InstantReport> find(Table table, InstantTime time) {
    Timeline timeline = table.timeline();
    Optional<TableInstant> savepoint =
        timeline.instants().stream()
            .filter(
                instant -> instant.time().equals(time) && instant.action().equals(Action.SAVEPOINT))
            .findFirst();
    return timeline
        .find(time)
        .or(() -> table.store().loadAbortedTimeline().find(time))
        .map(instant -> inspectActive(table, instant))
        .or(() ->
            openHistory(table)
                .flatMap(history -> history.findInstant(time))
                .map(instant -> inspectArchived(table, instant)))
        .or(() -> savepoint.map(instant -> inspectActive(table, instant)))
        .or(() -> findRollbackOf(table, timeline, time))
        .map(found -> create(table, timeline, found, savepoint));
  }

  private static InstantReport create(
      Table table, Timeline timeline, Found found, Optional<TableInstant> savepoint) {
    InstantDetails instant = found.details();
    boolean completed = instant.state() == State.COMPLETED;
    boolean pending = instant.state().isPending();
    boolean unknownAction =
        instant.corruptFiles().isEmpty()
            && Stream.of(instant.plan(), instant.abort(), instant.commit(), instant.deletion())
                .allMatch(Optional::isEmpty);
    Optional<Object> content = unknownAction ? found.content().get() : Optional.empty();
    Optional<DeletionReport> deletion =
        instant
            .deletion()
            .map(metadata ->
                new DeletionReport(
                    metadata.targets(),
                    metadata.cause().map(CancelRequest::reason),
                    pending ? Optional.of(metadata.files()) : Optional.empty(),
                    pending ? Optional.empty() : Optional.of(metadata.files())));
    List<Overlap> overlaps = Overlap.findAll(table, timeline, instant);
    return new InstantReport(
        instant,
        TimelineEntry.of(instant, new InflightTimes(table).findInflightTime(instant)),
        instant.formatSummary(),
        instant.plan().map(plan -> PlanReport.of(table, timeline, instant, overlaps)),
        instant.abort().map(AbortReport::of),
        instant.commit().filter(commit -> completed).map(CommitReport::of),
        instant
            .commit()
            .filter(commit -> !completed)
            .map(commit -> FileGroup.of(commit.stats().stream().map(WriteStat::group).toList())),
        instant.action().equals(Action.ROLLBACK) ? deletion : Optional.empty(),
        instant.action().equals(Action.CLEAN) ? deletion : Optional.empty(),
        overlaps,
        content,
        savepoint.map(savepointInstant -> readSavepoint(table, savepointInstant)));
  }

  private static Savepoint readSavepoint(Table table, TableInstant savepoint) {
    return new Savepoint(
        savepoint.state(),
        savepoint.isPending()
            ? List.of()
            : table.store().getInstantReader().readSavepoint(savepoint));
  }

  /** Returns empty if Giveway cannot read the archived timeline of this table version. */
  public static Optional<ArchivedTimeline> openHistory(Table table) {
    return table.config().getLayout().hasReadableHistory()
        ? Optional.of(new ArchivedTimeline(table.store()))
        : Optional.empty();
  }

  private static Optional<Found> findRollbackOf(Table table, Timeline timeline, InstantTime write) {
    Predicate<Found> targetsWrite =
        found ->
            found
                .details()
                .deletion()
                .filter(deletion -> deletion.targets().contains(write.value()))
                .isPresent();
    return timeline.instants().stream()
        .filter(
            instant -> instant.action().equals(Action.ROLLBACK) && instant.time().isAfter(write))
        .map(instant -> inspectActive(table, instant))
        .filter(targetsWrite)
        .findFirst()
        .or(() ->
            openHistory(table).stream()
                .flatMap(
                    history -> history.readInstantsSince(write, Set.of(Action.ROLLBACK)).stream())
                .map(instant -> inspectArchived(table, instant))
                .filter(targetsWrite)
                .findFirst());
  }

  private static Found inspectActive(Table table, TableInstant instant) {
    StoragePath path =
        (instant.isPending()
                ? instant.file(State.REQUESTED).orElse(instant.latestFile())
                : instant.latestFile())
            .path();
    return new Found(
        new InstantInspector(table).inspect(instant),
        () -> table.storage().read(path).flatMap(content -> decodeAvro(path, content)));
  }

  private static Found inspectArchived(Table table, ArchivedInstant instant) {
    return new Found(
        new InstantInspector(table).inspect(instant),
        () ->
            decodeAvro(
                table.config().getLayout().getHistoryDirectory(), instant.getMetadataBytes()));
  }

  private static Optional<Object> decodeAvro(StoragePath path, byte[] content) {
    return new String(content, 0, Math.min(content.length, AVRO_MAGIC.length()), UTF_8)
            .equals(AVRO_MAGIC)
        ? DamagedMetadataException.decode(path, content, Fields::ofAvro).getRawValue()
        : Optional.empty();
  }
}
