package dev.giveway.testkit.stock;

import java.io.IOException;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * Hadoop's local file system, checksum files included, with {@link Gate}s and without its forks.
 */
public final class GatedFileSystem extends LocalFileSystem {
  public GatedFileSystem() {
    super(
        new RawLocalFileSystem() {
          @Override
          public void setPermission(Path path, FsPermission permission) {}
        });
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    return new FSDataOutputStream(
        super.create(path, permission, overwrite, bufferSize, replication, blockSize, progress),
        null) {
      @Override
      public void close() throws IOException {
        super.close();
        Gate.blockIfClosed(path.toString());
      }
    };
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    boolean renamed = super.rename(source, target);
    Gate.blockIfClosed(target.toString());
    return renamed;
  }
}
