package dev.giveway.testkit;

import dev.giveway.storage.DiskSpace;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageFullException;
import dev.giveway.storage.StoragePath;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** A store on a disk of fixed size. As on a real one, an empty file takes no space. */
public final class LimitedStorage implements Storage {
  private final Storage delegate;
  private final long totalBytes;
  private long usedBytes;
  private long foreignBytes;

  /** The delegate must be empty, and be changed only through this object. */
  public LimitedStorage(Storage delegate, long totalBytes) {
    this.delegate = delegate;
    this.totalBytes = totalBytes;
  }

  /** Lets files outside the table take all the space but {@code availableBytes}. */
  public synchronized void fill(long availableBytes) {
    foreignBytes = totalBytes - usedBytes - availableBytes;
  }

  /** Undoes {@link #fill}. */
  public synchronized void deleteForeignFiles() {
    foreignBytes = 0;
  }

  @Override
  public synchronized Optional<DiskSpace> getDiskSpace() {
    return Optional.of(new DiskSpace(totalBytes, totalBytes - usedBytes - foreignBytes));
  }

  @Override
  public String location() {
    return delegate.location();
  }

  @Override
  public Optional<byte[]> read(StoragePath file) {
    return delegate.read(file);
  }

  @Override
  public SeekableByteChannel open(StoragePath file) {
    return delegate.open(file);
  }

  @Override
  public Optional<FileStatus> stat(StoragePath file) {
    return delegate.stat(file);
  }

  @Override
  public List<FileStatus> list(StoragePath directory) {
    return delegate.list(directory);
  }

  @Override
  public List<String> names(StoragePath directory) {
    return delegate.names(directory);
  }

  @Override
  public synchronized void put(StoragePath file, byte[] content) {
    requireSpace(file, content);
    usedBytes += content.length - getBytes(file);
    delegate.put(file, content);
  }

  @Override
  public synchronized boolean createIfAbsent(StoragePath file, byte[] content) {
    requireSpace(file, content);
    boolean created = delegate.createIfAbsent(file, content);
    usedBytes += created ? content.length : 0;
    return created;
  }

  @Override
  public OutputStream create(StoragePath file) {
    return new ByteArrayOutputStream() {
      @Override
      public void close() {
        put(file, toByteArray());
      }
    };
  }

  @Override
  public synchronized boolean move(StoragePath source, StoragePath target) {
    long replacedBytes = getBytes(target);
    boolean moved = delegate.move(source, target);
    usedBytes -= moved ? replacedBytes : 0;
    return moved;
  }

  @Override
  public synchronized void delete(StoragePath file) {
    usedBytes -= getBytes(file);
    delegate.delete(file);
  }

  @Override
  public synchronized void deleteFolder(StoragePath directory) {
    usedBytes -= sumBytes(directory);
    delegate.deleteFolder(directory);
  }

  @Override
  public void sync(Collection<StoragePath> files) {
    delegate.sync(files);
  }

  private long getBytes(StoragePath file) {
    return delegate.stat(file).map(FileStatus::bytes).orElse(0L);
  }

  private long sumBytes(StoragePath directory) {
    return delegate.list(directory).stream()
        .mapToLong(child -> child.folder() ? sumBytes(child.path()) : child.bytes())
        .sum();
  }

  private void requireSpace(StoragePath file, byte[] content) {
    if (content.length > totalBytes - usedBytes - foreignBytes) {
      throw new StorageFullException(
          "Could not write " + file + ": No space left on device.", null);
    }
  }
}
