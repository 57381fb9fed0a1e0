package dev.giveway.internal.storage;

import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** What {@code Storage.open} returns for a store that reads from an offset. Used by one thread. */
public abstract class ReadOnlyChannel implements SeekableByteChannel {
  /** Where the next read starts. A subclass moves it past what it has read. */
  protected long position;

  @Override
  public final long position() {
    return position;
  }

  @Override
  public final SeekableByteChannel position(long offset) {
    if (offset < 0) {
      throw new IllegalArgumentException("Negative position " + offset);
    }
    position = offset;
    return this;
  }

  @Override
  public final int write(ByteBuffer source) {
    throw new NonWritableChannelException();
  }

  @Override
  public final SeekableByteChannel truncate(long size) {
    throw new NonWritableChannelException();
  }
}
