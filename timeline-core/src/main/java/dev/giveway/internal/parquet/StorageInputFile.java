package dev.giveway.internal.parquet;

import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** Throws storage failures as {@link StorageException}, so that none is reported as corruption. */
record StorageInputFile(Storage storage, StoragePath path, long bytes) implements InputFile {
  @Override
  public long getLength() {
    return bytes;
  }

  @Override
  public SeekableInputStream newStream() {
    return new ChannelStream(storage.open(path));
  }

  @Override
  public String toString() {
    return path.toString();
  }

  private final class ChannelStream extends SeekableInputStream {
    private final SeekableByteChannel channel;
    private long position;

    ChannelStream(SeekableByteChannel channel) {
      this.channel = channel;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long target) throws IOException {
      if (target < 0) {
        throw new EOFException("it has the negative offset " + target);
      }
      try {
        channel.position(target);
      } catch (IOException e) {
        throw toStorageException(e);
      }
      position = target;
    }

    @Override
    public int read(ByteBuffer target) {
      try {
        int count = channel.read(target);
        position += Math.max(0, count);
        return count;
      } catch (IOException e) {
        throw toStorageException(e);
      }
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      return read(ByteBuffer.wrap(target, offset, length));
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public void readFully(ByteBuffer target) throws IOException {
      while (target.hasRemaining()) {
        if (read(target) < 0) {
          throw new EOFException("it is truncated: " + target.remaining() + " more bytes expected");
        }
      }
    }

    @Override
    public void readFully(byte[] target) throws IOException {
      readFully(ByteBuffer.wrap(target));
    }

    @Override
    public void readFully(byte[] target, int offset, int length) throws IOException {
      readFully(ByteBuffer.wrap(target, offset, length));
    }

    @Override
    public void close() {
      try {
        channel.close();
      } catch (IOException e) {
        throw toStorageException(e);
      }
    }

    private StorageException toStorageException(IOException cause) {
      return new StorageException("Reading " + path + " failed: " + cause, cause);
    }
  }
}
