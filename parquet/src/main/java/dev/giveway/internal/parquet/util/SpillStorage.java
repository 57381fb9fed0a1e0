package dev.giveway.internal.parquet.util;

import static java.util.Objects.requireNonNull;

import dev.giveway.internal.storage.ReadOnlyChannel;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Temporary Parquet files, kept as extents of one {@link SpillFile}. A file can be created, and
 * opened once its stream is closed; all are freed together by {@link #close}. Thread-safe.
 */
public final class SpillStorage implements Storage {
  private static final int BUFFER_BYTES = 64 * 1024;

  /** Where a run of one file's bytes lies in the spill file. */
  private record Extent(long spillOffset, int length) {}

  /** A complete file, with each extent under its offset in that file. */
  private record Content(NavigableMap<Long, Extent> extents, long size) {}

  private final String location;
  private final SpillFile spill;
  private final Map<StoragePath, Content> files = new ConcurrentHashMap<>();

  public SpillStorage(Path directory) {
    this.location = directory.toUri().toString();
    this.spill = new SpillFile(directory);
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public OutputStream create(StoragePath file) {
    return new BufferedOutputStream(new ExtentOutput(file), BUFFER_BYTES);
  }

  @Override
  public SeekableByteChannel open(StoragePath file) {
    Content content = files.get(file);
    if (content == null) {
      throw new MissingFileException(file);
    }
    return new ExtentChannel(content);
  }

  @Override
  public Optional<FileStatus> stat(StoragePath file) {
    return Optional.ofNullable(files.get(file))
        .map(content -> new FileStatus(file, content.size, Instant.EPOCH, false));
  }

  @Override
  public void sync(Collection<StoragePath> paths) {}

  @Override
  public void close() {
    spill.close();
  }

  @Override
  public Optional<byte[]> read(StoragePath file) {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<FileStatus> list(StoragePath directory) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void put(StoragePath file, byte[] content) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean createIfAbsent(StoragePath file, byte[] content) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean move(StoragePath source, StoragePath target) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void delete(StoragePath file) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void deleteFolder(StoragePath directory) {
    throw new UnsupportedOperationException();
  }

  private final class ExtentOutput extends OutputStream {
    private final StoragePath path;
    private final NavigableMap<Long, Extent> extents = new TreeMap<>();
    private long size;

    ExtentOutput(StoragePath path) {
      this.path = path;
    }

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      extents.put(size, new Extent(spill.append(ByteBuffer.wrap(bytes, offset, length)), length));
      size += length;
    }

    @Override
    public void close() {
      files.put(path, new Content(extents, size));
    }
  }

  private final class ExtentChannel extends ReadOnlyChannel {
    private final Content content;
    private boolean open = true;

    ExtentChannel(Content content) {
      this.content = content;
    }

    @Override
    public int read(ByteBuffer target) {
      if (position >= content.size) {
        return -1;
      }
      Map.Entry<Long, Extent> entry = requireNonNull(content.extents.floorEntry(position));
      long skipped = position - entry.getKey();
      int count = (int) Math.min(target.remaining(), entry.getValue().length - skipped);
      spill.readFully(
          entry.getValue().spillOffset + skipped, target.slice(target.position(), count));
      target.position(target.position() + count);
      position += count;
      return count;
    }

    @Override
    public long size() {
      return content.size;
    }

    @Override
    public boolean isOpen() {
      return open;
    }

    @Override
    public void close() {
      open = false;
    }
  }
}
