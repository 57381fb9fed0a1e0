package dev.giveway.internal.parquet.util;

import dev.giveway.storage.StorageException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;

/**
 * An append-only temporary file that cannot outlive its process. On Unix it is unlinked as it is
 * opened, so the kernel frees it even after SIGKILL, and no process has to guess whether another's
 * files are still in use. Thread-safe.
 */
public final class SpillFile implements AutoCloseable {
  /** The JDK copies each transfer through a direct buffer, which the thread then keeps. */
  private static final int MAX_TRANSFER_BYTES = 1 << 20;

  private final Path directory;
  private final FileChannel channel;
  private final AtomicLong size = new AtomicLong();

  /** Creates the file, and {@code directory} if it is missing. */
  public SpillFile(Path directory) {
    this.directory = directory;
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
      channel =
          FileChannel.open(
              Files.createTempFile(directory, "giveway-", ".spill"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw wrapFailure(e);
    }
  }

  /** Appends the remaining bytes of {@code source}, and returns their offset in the file. */
  public long append(ByteBuffer source) {
    long start = size.getAndAdd(source.remaining());
    try {
      for (long offset = start; source.hasRemaining(); ) {
        int count = channel.write(sliceTransfer(source), offset);
        source.position(source.position() + count);
        offset += count;
      }
    } catch (IOException e) {
      throw wrapFailure(e);
    }
    return start;
  }

  /** Fills {@code target} with the bytes from the offset {@code start} on. */
  public void readFully(long start, ByteBuffer target) {
    try {
      for (long offset = start; target.hasRemaining(); ) {
        int count = channel.read(sliceTransfer(target), offset);
        if (count < 0) {
          throw new EOFException("No bytes at offset " + offset);
        }
        target.position(target.position() + count);
        offset += count;
      }
    } catch (IOException e) {
      throw wrapFailure(e);
    }
  }

  private static ByteBuffer sliceTransfer(ByteBuffer buffer) {
    return buffer.slice(buffer.position(), Math.min(buffer.remaining(), MAX_TRANSFER_BYTES));
  }

  private StorageException wrapFailure(IOException cause) {
    return new StorageException(
        "Cannot spill to a temporary file in %s: %s. Free space there, or set java.io.tmpdir or the spill directory to another directory."
            .formatted(directory, cause),
        cause);
  }

  /** Frees the file. A failure is only logged, since it can follow a successful commit. */
  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      LoggerFactory.getLogger(SpillFile.class)
          .warn("Could not close a temporary file in {}", directory, e);
    }
  }
}
