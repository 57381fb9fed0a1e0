package dev.giveway.table;

import dev.giveway.Environment;
import dev.giveway.Progress;
import dev.giveway.format.CancelRequest;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.Internal;
import dev.giveway.internal.service.ServiceStore;
import dev.giveway.internal.table.TableContext;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.util.PostCommit;
import dev.giveway.lock.LockChoice;
import dev.giveway.lock.LockProvider;
import dev.giveway.storage.Storage;
import dev.giveway.storage.Storages;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.Timeline;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A Hudi table. Any table can be read; Giveway changes only one that it created or adopted. An
 * instance is thread-safe and holds no lock while idle, so keep one and share it.
 *
 * <pre>{@code
 * try (Write write = table.beginWrite(Operation.UPSERT)) {
 *   write.declare(groups);
 *   write.add(files);
 *   write.commit();
 * }
 * }</pre>
 */
public final class Table implements AutoCloseable {
  private final TableStore store;
  private final ConfiguredLockProvider locks;
  private final boolean ownsStorage;

  private final TableContext context;

  private Table(
      TableStore store,
      ConfiguredLockProvider locks,
      boolean ownsStorage,
      Housekeeping housekeeping) {
    this.context = TableContext.of(store, () -> housekeeping.run(this));
    this.store = store;
    this.locks = locks;
    this.ownsStorage = ownsStorage;
  }

  /** Opens the table at a path or URI. */
  public static Table open(String location) {
    return builder(location).open();
  }

  /** Creates a table in a new or empty directory. */
  public static Table create(String location, TableDefinition definition) {
    return builder(location).create(definition);
  }

  public static Builder builder(String location) {
    return new Builder(Storages.open(location), true);
  }

  /** Builds on storage that the caller configured, and that the caller closes. */
  public static Builder builder(Storage storage) {
    return new Builder(storage, false);
  }

  /** Where an engine reads and writes the table's data files. */
  public Storage storage() {
    return store.getStorage();
  }

  /** The table's {@code hoodie.properties}, as last read. */
  public TableConfig config() {
    return store.getConfig();
  }

  /** The clock, randomness and timers that this instance uses. */
  public Environment environment() {
    return store.getEnvironment();
  }

  /** The time zone of the table's instant times. */
  public ZoneId zone() {
    return store.getZone();
  }

  /** Lists the active timeline. It takes no lock and needs no write access. */
  public Timeline timeline() {
    return store.loadTimeline();
  }

  /** The table as it is now. It takes no lock and needs no write access. */
  public Snapshot snapshot() {
    return Snapshot.latest(store);
  }

  /** Lists the live files. Unlike a snapshot, this works while an ordinary commit is corrupt. */
  public LiveFiles liveFiles() {
    return Snapshot.liveFiles(store);
  }

  /** Starts a write: its instant goes inflight, and its heartbeat runs until it is closed. */
  public Write beginWrite(Operation operation) {
    return Write.begin(context, operation);
  }

  /**
   * Whether a write has committed under this receipt; see {@link Write#once}. True is final, also
   * after archival. False can be out of date at once.
   */
  public boolean hasCommitted(Receipt receipt) {
    store.getJournal().replayPendingEntry();
    return receipt.isRecorded(storage());
  }

  /**
   * Whether the write or plan {@code instant} committed, also after archival. Call it after a
   * {@link dev.giveway.journal.CommitUnknownException}. It takes no lock, but applies a journal
   * entry that a dead process left.
   *
   * @throws dev.giveway.GivewayException if the table has no record of {@code instant}
   */
  public CommitStatus getCommitStatus(InstantTime instant) {
    return new CommitStatusResolver(store, instant).resolveStatus();
  }

  /** Rejects {@code partitions} early if a commit would, because one is nested in another. */
  public void requirePartitions(Set<String> partitions) {
    context.partitionMetadata().listMissing(partitions);
  }

  /**
   * Cancels a cancellable plan. Once this returns the plan never completes; its executor, {@link
   * #abort} or maintenance rolls it back.
   *
   * @return the effective request; a repeated call returns the first one
   */
  public CancelRequest cancel(InstantTime plan, String reason) {
    return new CancellationManager(context).cancelPlan(plan, reason);
  }

  /**
   * Cancels a plan, cancellable or not, a dead write, or the last commit if a wrong clock has dated
   * it far in the future, then rolls it back and aborts it. If the plan's executor is alive, this
   * waits for it to do so or to die.
   */
  public Outcome.Aborted abort(InstantTime instant, String reason, Progress progress) {
    return new CancellationManager(context).abortInstant(instant, reason, progress);
  }

  /**
   * Lets Giveway change this table, and makes its pending plans cancellable. Stop its jobs first.
   *
   * @param zone the zone that its writers run in, if it keeps local times
   * @return false if there was nothing to do
   */
  public boolean adopt(ZoneId zone) {
    return new TableAdoption(context).adoptTable(zone);
  }

  /** Adopts the table in this process's zone, and rejects one whose instants show another zone. */
  public boolean adopt() {
    return new TableAdoption(context).adoptInOwnZone();
  }

  /**
   * Adopts the table as {@link #adopt()} or {@link #adopt(ZoneId)} does, but servers do not manage
   * it until one of those is called. It does not affect a table that is already adopted.
   */
  @Internal
  public boolean adoptForRepair(Optional<ZoneId> zone) {
    TableAdoption adoption = new TableAdoption(context, true);
    return zone.map(adoption::adoptTable).orElseGet(adoption::adoptInOwnZone);
  }

  /**
   * Finishes all aborts and removes Giveway's properties from the table. Stop its jobs first.
   *
   * @return false if there was nothing to do
   */
  public boolean release() {
    return new TableAdoption(context).releaseTable(Recovery.on(this));
  }

  /** The table's Giveway settings, reloaded from storage. */
  public Settings settings() {
    store.refresh();
    return store.getSettings();
  }

  /** Changes settings by key, all or none. An empty value restores the default. */
  public Settings configure(Map<String, String> changes) {
    UnaryOperator<Settings> apply =
        settings -> {
          for (Map.Entry<String, String> change : changes.entrySet()) {
            settings = settings.with(Setting.named(change.getKey()), change.getValue());
          }
          return settings;
        };
    store.getTransactionManager().changeSettings(apply);
    return settings();
  }

  /** What the service module needs beyond this API. */
  @Internal
  public ServiceStore serviceStore() {
    return new ServiceStore(store());
  }

  /** The layer below this API. It is for Giveway's own modules, and changes without notice. */
  @Internal
  public TableStore store() {
    return store;
  }

  /** The collaborators behind this API. It changes without notice, like {@link #store}. */
  @Internal
  public TableContext context() {
    return context;
  }

  /**
   * Finishes any housekeeping that is due or running, and closes what the table opened. A failure
   * is logged and not thrown, since it could be mistaken for a failed commit.
   */
  @Override
  public void close() {
    PostCommit.runLoggingFailure(
        "Closing " + storage().location(),
        () -> {
          try (Storage owned = ownsStorage ? store.getStorage() : null;
              locks) {
            context.maintenanceScheduler().awaitCompletion();
          }
        });
  }

  /** The provider on the class path; without one, it logs a warning once. */
  private static Housekeeping loadInstalledHousekeeping() {
    AtomicBoolean warned = new AtomicBoolean();
    return table ->
        ServiceLoader.load(Housekeeping.class, Housekeeping.class.getClassLoader())
            .findFirst()
            .ifPresentOrElse(
                found -> found.run(table),
                () -> {
                  if (!warned.getAndSet(true)) {
                    LoggerFactory.getLogger(Table.class)
                        .warn(
                            "giveway-maintenance is not on the class path, so {} grows until `giveway maintain` is run.",
                            table.storage().location());
                  }
                });
  }

  /** Configures a table's environment, lock and automatic maintenance. */
  public static final class Builder {
    private final Storage storage;
    private final boolean ownsStorage;
    private Environment environment = Environment.system();
    private @Nullable LockProvider lock;
    private Housekeeping housekeeping = loadInstalledHousekeeping();

    private Builder(Storage storage, boolean ownsStorage) {
      this.storage = storage;
      this.ownsStorage = ownsStorage;
    }

    /** Replaces the clock, randomness and timers. */
    public Builder environment(Environment environment) {
      this.environment = environment;
      return this;
    }

    /**
     * Supplies the lock of a table whose {@code lock.provider} is {@code custom}, which {@link
     * #create} then records. Changes to any other table are refused. The caller closes the
     * provider.
     */
    public Builder lock(LockProvider lock) {
      this.lock = lock;
      return this;
    }

    /**
     * Replaces the background maintenance; {@link Housekeeping#NONE} turns it off in this process.
     */
    public Builder housekeeping(Housekeeping housekeeping) {
      this.housekeeping = housekeeping;
      return this;
    }

    public Table open() {
      ConfiguredLockProvider locks = new ConfiguredLockProvider(storage, environment, lock);
      return new Table(
          runClosingOnFailure(() -> new TableStore(storage, environment, locks)),
          locks,
          ownsStorage,
          housekeeping);
    }

    public Table create(TableDefinition definition) {
      return runClosingOnFailure(() -> {
        TableAdoption.createTable(storage, environment, definition);
        Table table = open();
        if (lock != null) {
          table.configure(Map.of(Setting.LOCK_PROVIDER.key(), LockChoice.CUSTOM.value()));
        }
        return table;
      });
    }

    private <T> T runClosingOnFailure(Supplier<T> step) {
      try {
        return step.get();
      } catch (RuntimeException | Error e) {
        if (ownsStorage) {
          storage.close();
        }
        throw e;
      }
    }
  }
}
