package dev.giveway.maintenance;

import dev.giveway.Environment;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.TextRows;
import dev.giveway.testkit.MemoryStorage;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;

/**
 * A store with only the guarantees of {@link Storage}: a power failure loses the bytes of any
 * unsynced file, and in each directory any suffix of the unsynced changes.
 */
final class VolatileDisk implements Storage {
  /** Ends the calling process, whose later calls all fail too. */
  static final class Halt extends Error {
    private static final long serialVersionUID = 1;
  }

  private static final class Bytes {
    final byte[] content;
    boolean synced;

    Bytes(byte[] content, boolean synced) {
      this.content = content;
      this.synced = synced;
    }
  }

  /** Binds a name to some bytes, or deletes it, and removes the source name. */
  private static final class Change {
    final StoragePath source;
    final StoragePath name;
    final Bytes bytes;
    boolean synced;

    Change(StoragePath source, StoragePath name, Bytes bytes) {
      this.source = source;
      this.name = name;
      this.bytes = bytes;
    }

    void applyTo(Map<StoragePath, Bytes> files) {
      files.remove(source);
      files.compute(name, (unused, old) -> bytes);
    }
  }

  private final MemoryStorage live;
  private final Map<StoragePath, Bytes> files = new HashMap<>();
  private final List<Change> changes = new ArrayList<>();
  private int changesLeft = Integer.MAX_VALUE;

  VolatileDisk(Environment environment) {

    this.live = new MemoryStorage(environment);
  }

  /** Lets this many more calls change or sync something, and halts the rest. */
  void haltAfter(int calls) {
    changesLeft = calls;
  }

  /** A state that a power failure now could leave. */
  Storage simulatePowerFailure(Random random, Environment rebooted) {
    Map<StoragePath, Bytes> kept = new TreeMap<>();
    Map<StoragePath, Integer> lastKept = new HashMap<>();
    for (int i = 0; i < changes.size(); i++) {
      if (changes.get(i).synced || random.nextInt(3) == 0) {
        lastKept.put(changes.get(i).name.parent(), i);
      }
    }
    for (int i = 0; i < changes.size(); i++) {
      if (i <= lastKept.getOrDefault(changes.get(i).name.parent(), -1)) {
        changes.get(i).applyTo(kept);
      }
    }
    Storage disk = new MemoryStorage(rebooted);
    kept.forEach((name, bytes) -> disk.put(name, bytes.synced ? bytes.content : new byte[0]));
    return disk;
  }

  private void countCall() {
    if (changesLeft <= 0) {
      throw new Halt();
    }
    changesLeft--;
  }

  private void recordChange(StoragePath source, StoragePath name, Bytes bytes) {
    Change change = new Change(source, name, bytes);
    change.applyTo(files);
    changes.add(change);
  }

  @Override
  public void put(StoragePath file, byte[] content) {
    countCall();
    live.put(file, content);
    recordChange(file, file, new Bytes(content, false));
  }

  @Override
  public boolean createIfAbsent(StoragePath file, byte[] content) {
    countCall();
    boolean created = live.createIfAbsent(file, content);
    if (created) {
      recordChange(file, file, new Bytes(content, true));
    }
    return created;
  }

  @Override
  public OutputStream create(StoragePath file) {
    throw new UnsupportedOperationException("The test puts its data files whole");
  }

  @Override
  public boolean move(StoragePath source, StoragePath target) {
    countCall();
    boolean moved = live.move(source, target);
    if (moved) {
      recordChange(source, target, files.get(source));
    }
    return moved;
  }

  @Override
  public void delete(StoragePath file) {
    countCall();
    live.delete(file);
    recordChange(file, file, null);
  }

  @Override
  public void deleteFolder(StoragePath directory) {
    TextRows.listFilesRecursively(live, directory).forEach(file -> delete(StoragePath.of(file)));
    live.deleteFolder(directory);
  }

  @Override
  public void sync(Collection<StoragePath> names) {
    syncNames(names);
    names.stream().filter(files::containsKey).forEach(name -> files.get(name).synced = true);
  }

  @Override
  public void syncNames(Collection<StoragePath> names) {
    if (!names.isEmpty()) {
      countCall();
    }
    changes.forEach(change -> change.synced |= names.contains(change.name));
  }

  @Override
  public String location() {
    return live.location();
  }

  @Override
  public Optional<byte[]> read(StoragePath file) {
    return live.read(file);
  }

  @Override
  public SeekableByteChannel open(StoragePath file) {
    return live.open(file);
  }

  @Override
  public Optional<FileStatus> stat(StoragePath file) {
    return live.stat(file);
  }

  @Override
  public List<FileStatus> list(StoragePath directory) {
    return live.list(directory);
  }
}
