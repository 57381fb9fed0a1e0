package dev.giveway.internal.inspection;

import dev.giveway.format.Settings;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Outcome;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.Timeline;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The table state that commands report and that the API does not expose. */
public final class TableInspector {
  private final Table table;
  private final TableStore store;
  private final InstantInspector instants;

  /** An instant whose metadata is read only when {@code details} is called. */
  public record LazyInstant(
      InstantTime time, Action action, State state, Supplier<InstantDetails> details) {}

  public TableInspector(Table table) {
    this.table = table;
    this.store = table.store();
    this.instants = new InstantInspector(table);
  }

  /** Whether a local directory is the root of a Hudi table. */
  public static boolean isTableDirectory(Path directory) {
    return Files.exists(directory.resolve(TablePaths.PROPERTIES.value()));
  }

  /** Reloads the table's properties and settings. */
  public void refresh() {
    store.refresh();
  }

  /** Rejects a table that Giveway can only read. */
  public void requireChangeable() {
    store.requireChangeable();
  }

  /** The properties for a Hudi job that ignores {@code hoodie.properties}, including secrets. */
  public Map<String, String> getHudiJobProperties(Settings settings) {
    store.requireAdopted();
    return HudiWriterProperties.getJobProperties(table.config(), settings);
  }

  public boolean isHeartbeatAlive(InstantTime time) {
    return store.getHeartbeats().isAlive(time);
  }

  public Optional<AbortReport> findAbort(InstantTime time) {
    return table
        .timeline()
        .find(time)
        .flatMap(store.getInstantReader()::readAbortRecord)
        .map(AbortReport::of);
  }

  /** Returns empty if {@code time} is not a readable commit on {@code timeline}. */
  public Optional<CommitReport> findCommit(Timeline timeline, InstantTime time) {
    return timeline
        .find(time)
        .flatMap(instant -> instants.inspect(instant).commit())
        .map(CommitReport::of);
  }

  /** Returns empty while the plan is pending. */
  public Optional<Outcome> findOutcome(InstantTime plan) {
    return ClusteringPlans.on(table).findOutcome(plan);
  }

  /** The aborted instants that have left the active timeline. */
  public Timeline loadAbortedTimeline() {
    return store.loadAbortedTimeline();
  }

  public List<LazyInstant> listInstants(Timeline timeline) {
    return timeline.instants().stream()
        .map(instant ->
            new LazyInstant(
                instant.time(), instant.action(), instant.state(), () -> instants.inspect(instant)))
        .toList();
  }

  /** Lists Hudi's archived timeline, without the instants' metadata. */
  public List<LazyInstant> listArchivedInstants() {
    return toLazyInstants(new ArchivedTimeline(store).readInstants());
  }

  /** Lists the archived instants of {@code actions} from {@code since}, with their metadata. */
  public List<LazyInstant> listArchivedInstants(InstantTime since, Set<Action> actions) {
    return toLazyInstants(new ArchivedTimeline(store).readInstantsSince(since, actions));
  }

  private List<LazyInstant> toLazyInstants(List<ArchivedInstant> archived) {
    return archived.stream()
        .map(instant ->
            new LazyInstant(
                instant.time(), instant.action(), State.COMPLETED, () -> instants.inspect(instant)))
        .toList();
  }
}
