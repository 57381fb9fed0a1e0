package dev.giveway.records.internal.batch;

import dev.giveway.internal.parquet.util.SpillFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Blocks of bytes, kept in memory up to a budget and in a local temporary file after that. One
 * thread adds blocks; afterwards any thread may read them.
 */
public final class SpillBuffer implements AutoCloseable {
  /** Reads a part of one block. */
  interface Block {
    byte[] read(int from, int to);
  }

  private final Path directory;
  private long remainingMemoryBytes;
  private @Nullable SpillFile file;

  SpillBuffer(Path directory, long memoryBudget) {
    this.directory = directory;
    this.remainingMemoryBytes = memoryBudget;
  }

  public static SpillBuffer inTemporaryDirectory(long memoryBudget) {
    return new SpillBuffer(Path.of(System.getProperty("java.io.tmpdir")), memoryBudget);
  }

  Block addBlock(byte[] bytes) {
    if (bytes.length <= remainingMemoryBytes) {
      remainingMemoryBytes -= bytes.length;
      return (from, to) -> Arrays.copyOfRange(bytes, from, to);
    }
    SpillFile spill = file == null ? new SpillFile(directory) : file;
    file = spill;
    long start = spill.append(ByteBuffer.wrap(bytes));
    return (from, to) -> {
      ByteBuffer part = ByteBuffer.allocate(to - from);
      spill.readFully(start + from, part);
      return part.array();
    };
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
  }
}
