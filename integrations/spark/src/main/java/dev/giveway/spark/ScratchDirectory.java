package dev.giveway.spark;

import dev.giveway.GivewayException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** The output directory of one task attempt, which is invisible to the table's readers. */
record ScratchDirectory(InstantTime plan, long attempt) {
  static StoragePath directoryOf(InstantTime plan) {
    return TablePaths.SCRATCH.resolve(plan.value());
  }

  /** A failure is only logged, so that it does not mask the rewrite's outcome. */
  static void deleteQuietly(Storage table, StoragePath directory) {
    try {
      table.deleteFolder(directory);
    } catch (GivewayException e) {
      LoggerFactory.getLogger(ScratchDirectory.class)
          .warn("Left {} for maintenance to delete: {}", directory, e.getMessage());
    }
  }

  StoragePath directory() {
    return directoryOf(plan).resolve(Long.toString(attempt));
  }

  StoragePath getStagedPath(StoragePath file) {
    return directory().resolve(file.name() + ".part");
  }

  /** Returns a view of {@code table} that creates files here, and rejects every other change. */
  Storage redirectWrites(Storage table) {
    return new RedirectingStorage(table, this);
  }

  private record RedirectingStorage(Storage table, ScratchDirectory scratch) implements Storage {
    @Override
    public OutputStream create(StoragePath file) {
      return table.create(scratch.getStagedPath(file));
    }

    @Override
    public String location() {
      return table.location();
    }

    @Override
    public Optional<byte[]> read(StoragePath file) {
      return table.read(file);
    }

    @Override
    public SeekableByteChannel open(StoragePath file) {
      return table.open(file);
    }

    @Override
    public Optional<FileStatus> stat(StoragePath file) {
      return table.stat(file);
    }

    @Override
    public List<FileStatus> list(StoragePath directory) {
      return table.list(directory);
    }

    @Override
    public void put(StoragePath file, byte[] content) {
      throw createUnsupportedException();
    }

    @Override
    public boolean createIfAbsent(StoragePath file, byte[] content) {
      throw createUnsupportedException();
    }

    @Override
    public boolean move(StoragePath source, StoragePath target) {
      throw createUnsupportedException();
    }

    @Override
    public void delete(StoragePath file) {
      throw createUnsupportedException();
    }

    @Override
    public void deleteFolder(StoragePath directory) {
      throw createUnsupportedException();
    }

    @Override
    public void sync(Collection<StoragePath> files) {
      table.sync(files.stream().map(scratch::getStagedPath).toList());
    }

    private static UnsupportedOperationException createUnsupportedException() {
      return new UnsupportedOperationException(
          "An executor can only create data files; the driver makes every other change.");
    }
  }
}
