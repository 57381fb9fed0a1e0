package dev.giveway.internal.service;

import dev.giveway.format.CancelRequest;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.format.Settings;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.internal.timeline.TransactionManager;
import dev.giveway.internal.util.Json;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/**
 * The service's only access to a table below the API: transactions on its job and event files, and
 * the table state from which it derives them. Thread-safe.
 */
public final class ServiceStore {
  private final TableStore store;

  public ServiceStore(TableStore store) {
    this.store = store;
  }

  /** See {@link TransactionManager#runTransaction(String, Function)}. */
  public <T> T runTransaction(String subject, Function<Transaction, T> body) {
    return store.getTransactionManager().runTransaction(subject, body);
  }

  /** Reads a JSON file that the service can recreate. A corrupt one is logged, and is absent. */
  public <T> Optional<T> readIfIntact(StoragePath path, Class<T> type) {
    Function<byte[], T> decoder = content -> Json.decode(content, type);
    try {
      return store
          .getStorage()
          .read(path)
          .map(content -> DamagedMetadataException.decode(path, content, decoder));
    } catch (DamagedMetadataException e) {
      LoggerFactory.getLogger(ServiceStore.class)
          .warn("{} of {} is corrupt, and will be recreated.", path, store.getStorage().location());
      return Optional.empty();
    }
  }

  /** Rejects a table that this process may not change. */
  public void requireChangeable() {
    store.requireChangeable();
  }

  /** Applies the last journal entry, in case its process died before doing so. */
  public void replayPendingEntry() {
    store.getJournal().replayPendingEntry();
  }

  /** Reads the table's properties and settings again. Every transaction does so. */
  public void refresh() {
    store.refresh();
  }

  /** The settings as of the last refresh. */
  public Settings getCachedSettings() {
    return store.getSettings();
  }

  public boolean isDiskFull() {
    return store.getEmergencySpace().isDiskFull();
  }

  public boolean hasLiveHeartbeat(InstantTime time) {
    return store.getHeartbeats().isAlive(time);
  }

  public boolean isArchived(InstantTime time) {
    return new ArchivedTimeline(store).findInstant(time).isPresent();
  }

  public List<TableInstant> listArchivedAborts() {
    return store.loadAbortedTimeline().instants();
  }

  public Optional<CancelRequest> readCancelRequest(TableInstant instant) {
    return store.getInstantReader().readCancelRequest(instant);
  }
}
