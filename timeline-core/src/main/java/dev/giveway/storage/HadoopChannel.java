package dev.giveway.storage;

import dev.giveway.internal.storage.ReadOnlyChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;

/** An open HDFS file as a read-only channel, for one thread at a time. */
final class HadoopChannel extends ReadOnlyChannel {
  private final HdfsDataInputStream in;
  private boolean open = true;

  HadoopChannel(HdfsDataInputStream in) {
    this.in = in;
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    if (position >= size()) {
      return -1;
    } else if (!target.hasRemaining()) {
      return 0;
    }
    in.seek(position);
    int count = in.read(target);
    position += Math.max(0, count);
    return count;
  }

  @Override
  public long size() throws IOException {
    if (!open) {
      throw new ClosedChannelException();
    }
    return in.getVisibleLength();
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() throws IOException {
    open = false;
    in.close();
  }
}
