package dev.giveway.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.storage.DiskSpace;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StorageFullException;
import dev.giveway.storage.StoragePath;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One process's view of the shared store. Every call is a step at which it can fail, stall or die.
 */
final class FaultyStorage implements Storage {
  private final SimulationContext context;
  private final Storage disk;
  private final SimulatedProcess process;

  FaultyStorage(SimulationContext context, SimulatedProcess process) {
    this.context = context;
    this.disk = context.disk;
    this.process = process;
  }

  @Override
  public String location() {
    return disk.location();
  }

  @Override
  public Optional<byte[]> read(StoragePath file) {
    return runStep("read", file, false, () -> disk.read(file));
  }

  @Override
  public SeekableByteChannel open(StoragePath file) {
    return runStep("open", file, false, () -> disk.open(file));
  }

  @Override
  public Optional<FileStatus> stat(StoragePath file) {
    return runStep("stat", file, false, () -> disk.stat(file));
  }

  @Override
  public List<FileStatus> list(StoragePath directory) {
    return listNonAtomically(directory, () -> disk.list(directory), child -> child.path().name());
  }

  @Override
  public List<String> names(StoragePath directory) {
    return listNonAtomically(directory, () -> disk.names(directory), name -> name);
  }

  /** A name that is created or deleted during a listing may or may not be in it. */
  private <T> List<T> listNonAtomically(
      StoragePath directory, Supplier<List<T>> listing, Function<T, String> name) {
    List<T> first = runStep("list", directory, false, listing);
    long changes = context.changes;
    context.openListings++;
    context.maybeSwitch();
    context.openListings--;
    if (context.changes == changes) {
      return first;
    }
    Map<String, T> seen = new TreeMap<>();
    first.forEach(child -> seen.put(name.apply(child), child));
    Map<String, T> result = new TreeMap<>();
    for (T child : listing.get()) {
      if (seen.remove(name.apply(child)) != null || context.random.nextBoolean()) {
        result.put(name.apply(child), child);
      }
    }
    seen.values().stream()
        .filter(deleted -> context.random.nextBoolean())
        .forEach(deleted -> result.put(name.apply(deleted), deleted));
    return List.copyOf(result.values());
  }

  @Override
  public void put(StoragePath file, byte[] content) {
    runStep("put", file, true, () -> write(file, content));
  }

  @Override
  public boolean createIfAbsent(StoragePath file, byte[] content) {
    Change intent = process.intent;
    return runStep(
        "createIfAbsent",
        file,
        true,
        () -> {
          boolean created = disk.createIfAbsent(file, content);
          if (created) {
            context.checker.onJournalEntry(new String(content, UTF_8), intent);
          }
          return created;
        });
  }

  @Override
  public OutputStream create(StoragePath file) {
    return new ByteArrayOutputStream() {
      private boolean closed;

      @Override
      public void close() {
        if (!closed) {
          closed = true;
          put(file, toByteArray());
        }
      }
    };
  }

  @Override
  public boolean move(StoragePath source, StoragePath target) {
    boolean inTwoSteps = context.faultConfig.objectStore();
    boolean copied =
        runStep(
            "move",
            target,
            true,
            () ->
                disk.read(source)
                    .map(content -> {
                      if (!inTwoSteps) {
                        disk.delete(source);
                      }
                      return write(target, content);
                    })
                    .orElse(false));
    if (copied && inTwoSteps) {
      delete(source);
    }
    return copied;
  }

  @Override
  public void delete(StoragePath file) {
    runStep(
        "delete",
        file,
        true,
        () -> {
          disk.delete(file);
          context.checker.onFileDeleted(file);
          return true;
        });
  }

  @Override
  public void deleteFolder(StoragePath directory) {
    runStep(
        "deleteFolder",
        directory,
        true,
        () -> {
          disk.deleteFolder(directory);
          return true;
        });
  }

  @Override
  public Optional<DiskSpace> getDiskSpace() {
    return disk.getDiskSpace();
  }

  @Override
  public void sync(Collection<StoragePath> files) {
    runStep("sync", StoragePath.ROOT, false, () -> true);
  }

  private boolean write(StoragePath file, byte[] content) {
    disk.put(file, content);
    context.checker.onFileWritten(file, content);
    return true;
  }

  private <T> T runStep(String operation, StoragePath path, boolean change, Supplier<T> call) {
    process.requireAlive();
    context.maybeSwitch();
    Fault fault = context.nextFault(process, operation, path, change);
    switch (fault) {
      case FAIL_BEFORE -> throw createInjectedFailure(operation, path);
      case CRASH_BEFORE -> throw process.kill();
      case STALL_BEFORE, STALL_THEN_CRASH -> process.stall(context.pickStallDuration());
      case CLOCK_JUMP -> process.setClockSkew(context.pickClockSkew());
      case CLOCK_FAR_AHEAD -> process.setClockSkew(Duration.ofDays(30));
      case DISK_FULL -> context.fillDisk();
      case APPLY_LATE -> {
        if (change) {
          context.scheduler.scheduleAfter(context.pickStallDuration(), () -> applyLate(call));
        }
        throw createInjectedFailure(operation, path);
      }
      default -> {}
    }
    T result = apply(change, call);
    switch (fault) {
      case FAIL_AFTER -> throw createInjectedFailure(operation, path);
      case CRASH_AFTER, STALL_THEN_CRASH -> throw process.kill();
      case STALL_AFTER -> process.stall(context.pickStallDuration());
      default -> {}
    }
    return result;
  }

  private void applyLate(Supplier<?> call) {
    try {
      apply(true, call);
    } catch (StorageFullException e) {
      // The caller has already been told that it failed.
    }
  }

  private <T> T apply(boolean change, Supplier<T> call) {
    context.changes += change ? 1 : 0;
    return call.get();
  }

  private static StorageException createInjectedFailure(String operation, StoragePath path) {
    return new StorageException("Injected fault in " + operation + " " + path, null);
  }
}
