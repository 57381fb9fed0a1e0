package dev.giveway.benchmarks.adapters;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * Hadoop's local file system without its forks of {@code chmod} and its checksum files, which cost
 * the peers more than their own work does.
 */
public final class PlainFileSystem extends LocalFileSystem {
  public PlainFileSystem() {
    super(new Raw());
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }

  /** Hadoop's settings: the defaults, or those that choose this class. */
  static Configuration configuration(boolean tuned) {
    Configuration configuration = new Configuration();
    if (tuned) {
      configuration.set("fs.file.impl", PlainFileSystem.class.getName());
      configuration.set("fs.AbstractFileSystem.file.impl", Context.class.getName());
    }
    return configuration;
  }

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    return fs.open(file, bufferSize);
  }

  @Override
  public FSDataOutputStream create(
      Path file,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    return fs.create(file, permission, overwrite, bufferSize, replication, blockSize, progress);
  }

  @Override
  public FileStatus getFileStatus(Path file) throws IOException {
    return fs.getFileStatus(file);
  }

  @Override
  public FileStatus[] listStatus(Path directory) throws IOException {
    return fs.listStatus(directory);
  }

  @Override
  public boolean exists(Path file) throws IOException {
    return fs.exists(file);
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    return fs.rename(source, target);
  }

  @Override
  public boolean delete(Path file, boolean recursive) throws IOException {
    return fs.delete(file, recursive);
  }

  private static final class Raw extends RawLocalFileSystem {
    @Override
    public void setPermission(Path file, FsPermission permission) {}

    @Override
    public FileStatus getFileLinkStatus(Path file) throws IOException {
      return getFileStatus(file);
    }
  }

  /** The same for Hadoop's {@code FileContext}, through which Delta commits. */
  public static final class Context extends DelegateToFileSystem {
    public Context(URI uri, Configuration configuration) throws IOException, URISyntaxException {
      super(uri, new Raw(), configuration, "file", false);
    }

    /** Hadoop looks and then renames, so two writers could both take one name. */
    @Override
    public void renameInternal(Path source, Path target, boolean overwrite) throws IOException {
      if (overwrite) {
        super.renameInternal(source, target, true);
        return;
      }
      try {
        Files.createLink(local(target), local(source));
      } catch (java.nio.file.FileAlreadyExistsException e) {
        throw new FileAlreadyExistsException(e.toString());
      }
      Files.delete(local(source));
    }

    private static java.nio.file.Path local(Path path) {
      return java.nio.file.Path.of(path.toUri().getPath());
    }
  }
}
