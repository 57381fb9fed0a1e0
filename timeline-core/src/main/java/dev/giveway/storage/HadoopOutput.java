package dev.giveway.storage;

import java.io.FileNotFoundException;
import java.io.FilterOutputStream;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.ipc.RemoteException;

/**
 * Puts an HDFS file on the data nodes' disks as it closes, since that cannot be asked for later.
 */
final class HadoopOutput extends FilterOutputStream {
  private final FSDataOutputStream file;
  private boolean closed;

  HadoopOutput(FSDataOutputStream file) {
    super(file);
    this.file = file;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    file.write(bytes, offset, length);
  }

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    // A broken stream throws one exception object from every call, which try-with-resources
    // cannot take: neither here nor in the caller.
    try {
      try {
        if (file.getPos() > 0) {
          file.hsync();
        }
      } finally {
        file.close();
      }
    } catch (IOException e) {
      // An hsync leaves the name node's error wrapped.
      IOException cause = e instanceof RemoteException remote ? remote.unwrapRemoteException() : e;
      IOException fresh =
          cause instanceof FileNotFoundException
              ? new FileNotFoundException(e.getMessage())
              : new IOException(e.getMessage());
      fresh.initCause(e);
      throw fresh;
    }
  }
}
