package dev.giveway.internal.parquet.read;

import dev.giveway.internal.parquet.ParquetFiles;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** Streams a chunk from bytes that were fetched before, or from storage a window at a time. */
public final class ChunkInputStream extends InputStream {
  private static final int WINDOW_BYTES = 32 * 1024;
  private static final int COMPARED_BYTES = 256 * 1024;

  /** Some bytes of a file, which are never overwritten. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Window(long offset, byte[] bytes) {
    public static final Window EMPTY = new Window(0, new byte[0]);

    /** Reads from the start of the first chunk to the end of the last. */
    public static Window readChunks(List<InputChunk> chunks) {
      InputChunk first = chunks.get(0);
      byte[] bytes = new byte[(int) (chunks.get(chunks.size() - 1).end - first.start)];
      try (SeekableInputStream in = first.file.open()) {
        in.seek(first.start);
        in.readFully(bytes);
        return new Window(first.start, bytes);
      } catch (IOException e) {
        throw ParquetFiles.toReadFailure(first.file.path(), e);
      }
    }
  }

  private final InputChunk chunk;
  private Window window;
  private long position;
  private @Nullable SeekableInputStream file;

  ChunkInputStream(InputChunk chunk, Window fetched) {
    this.chunk = chunk;
    window = fetched;
    position = chunk.start;
  }

  /** Compares two chunks of one length. */
  static boolean areEqual(
      InputChunk one, InputChunk other, Window fetched, Runnable cancellationCheck) {
    try (ChunkInputStream firstStream = new ChunkInputStream(one, fetched);
        ChunkInputStream secondStream = new ChunkInputStream(other, fetched)) {
      while (firstStream.position < one.end) {
        cancellationCheck.run();
        int length = (int) Math.min(COMPARED_BYTES, one.end - firstStream.position);
        if (!firstStream.readBuffer(length).equals(secondStream.readBuffer(length))) {
          return false;
        }
      }
      return true;
    } catch (IOException e) {
      throw ParquetFiles.toReadFailure(one.file.path(), e);
    }
  }

  long getPosition() {
    return position;
  }

  /** Moves forward to an offset in the file. */
  void skipTo(long offset) {
    position = Math.max(position, offset);
  }

  /** The next bytes, in a buffer with an array that the caller may keep. */
  ByteBuffer readBuffer(int length) throws IOException {
    int at = advance(length);
    return ByteBuffer.wrap(window.bytes, at, length).slice();
  }

  @Override
  public int read() throws IOException {
    int at = advance(1);
    return window.bytes[at] & 0xff;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    int at = advance(length);
    System.arraycopy(window.bytes, at, target, offset, length);
    return length;
  }

  /** Buffers and consumes the next {@code length} bytes, and returns their offset in the window. */
  private int advance(int length) throws IOException {
    if (length < 0 || length > chunk.end - position) {
      throw new EOFException(
          "the column "
              + chunk.getQuotedName()
              + " is truncated: cannot read "
              + length
              + " bytes at offset "
              + position);
    }
    long bufferedBytes = window.offset + window.bytes.length - position;
    if (bufferedBytes < length) {
      int kept = (int) Math.max(0, bufferedBytes);
      byte[] bytes = new byte[(int) Math.min(chunk.end - position, (long) length + WINDOW_BYTES)];
      System.arraycopy(window.bytes, window.bytes.length - kept, bytes, 0, kept);
      if (file == null) {
        file = chunk.file.open();
      }
      file.seek(position + kept);
      file.readFully(bytes, kept, bytes.length - kept);
      window = new Window(position, bytes);
    }
    position += length;
    return (int) (position - length - window.offset);
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw ParquetFiles.toReadFailure(chunk.file.path(), e);
    }
  }
}
