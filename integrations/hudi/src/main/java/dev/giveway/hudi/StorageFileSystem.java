package dev.giveway.hudi;

import static java.util.Objects.requireNonNull;

import dev.giveway.internal.Internal;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * One table's {@link Storage} as a Hadoop file system, for Hudi's Java client. So Hudi reaches S3
 * with no second client, and forks no {@code chmod} on local disk. Only Hadoop creates instances.
 */
@Internal
public final class StorageFileSystem extends FileSystem {
  private static final String MOUNT = "giveway.mount";
  private static final long BLOCK_BYTES = 128L << 20;
  private static final Map<String, Storage> MOUNTED = new ConcurrentHashMap<>();
  private static final AtomicLong MOUNTS = new AtomicLong();

  /** Makes a configuration reach the table through its storage, until the result is run. */
  static Runnable mount(Storage table, Configuration hadoop) {
    String id = Long.toString(MOUNTS.incrementAndGet());
    String scheme = new Path(table.location()).toUri().getScheme();
    MOUNTED.put(id, table);
    hadoop.set(MOUNT, id);
    hadoop.setClass("fs." + scheme + ".impl", StorageFileSystem.class, FileSystem.class);
    // Hudi has two file systems of its own on top, which would keep an earlier mount's settings.
    Stream.of(scheme, "hoodie-" + scheme, "inlinefs")
        .forEach(each -> hadoop.setBoolean("fs." + each + ".impl.disable.cache", true));
    hadoop.setClassLoader(StorageFileSystem.class.getClassLoader());
    return () -> MOUNTED.remove(id);
  }

  private Storage getStorage() {
    return requireNonNull(MOUNTED.get(getConf().get(MOUNT)), "The table is closed");
  }

  @Override
  public void initialize(URI name, Configuration hadoop) throws IOException {
    super.initialize(name, hadoop);
    setConf(hadoop);
  }

  @Override
  public URI getUri() {
    return new Path(getWorkingDirectory(), "/").toUri();
  }

  @Override
  public String getScheme() {
    return getUri().getScheme();
  }

  @Override
  public Path getWorkingDirectory() {
    return new Path(getStorage().location());
  }

  @Override
  public void setWorkingDirectory(Path directory) {
    throw new UnsupportedOperationException();
  }

  private StoragePath toTablePath(Path path) throws FileNotFoundException {
    String root = getWorkingDirectory().toUri().getPath().replaceFirst("/?$", "/");
    String full = path.toUri().getPath().replaceFirst("/?$", "/");
    if (!full.startsWith(root)) {
      throw new FileNotFoundException(path + " is outside the table");
    }
    return StoragePath.of(full.substring(root.length()).replaceFirst("/$", ""));
  }

  private FileStatus toHadoopStatus(
      StoragePath path, long bytes, long modified, boolean directory) {
    return new FileStatus(
        bytes,
        directory,
        1,
        BLOCK_BYTES,
        modified,
        new Path(getStorage().location() + "/" + path.value()));
  }

  private FileStatus toHadoopStatus(dev.giveway.storage.FileStatus found) {
    return toHadoopStatus(
        found.path(), found.bytes(), found.modified().toEpochMilli(), found.folder());
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    StoragePath file = toTablePath(path);
    Optional<FileStatus> found =
        file.isRoot() ? Optional.empty() : getStorage().stat(file).map(this::toHadoopStatus);
    if (found.isEmpty() && getStorage().names(file).isEmpty()) {
      throw new FileNotFoundException(path.toString());
    }
    return found.orElseGet(() -> toHadoopStatus(file, 0, 0, true));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return getStorage().list(toTablePath(path)).stream()
        .map(this::toHadoopStatus)
        .toArray(FileStatus[]::new);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferBytes) throws IOException {
    try {
      return new FSDataInputStream(new ChannelInput(getStorage().open(toTablePath(path))));
    } catch (MissingFileException e) {
      throw new FileNotFoundException(path.toString());
    }
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferBytes,
      short replication,
      long blockBytes,
      Progressable progress)
      throws IOException {
    StoragePath file = toTablePath(path);
    if (getStorage().stat(file).isPresent()) {
      if (!overwrite) {
        throw new FileAlreadyExistsException(path.toString());
      }
      getStorage().delete(file);
    }
    return new FSDataOutputStream(getStorage().create(file), null);
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferBytes, Progressable progress) {
    throw new UnsupportedOperationException(
        "Cannot append to " + path + ": table versions 8 and 9 never append");
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    // The bytes must be durable before the name that shows them.
    getStorage().sync(List.of(toTablePath(source)));
    return getStorage().move(toTablePath(source), toTablePath(target));
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    if (!exists(path)) {
      return false;
    } else if (getFileStatus(path).isFile()) {
      getStorage().delete(toTablePath(path));
    } else if (recursive || listStatus(path).length == 0) {
      getStorage().deleteFolder(toTablePath(path));
    } else {
      throw new IOException(path + " is not empty");
    }
    return true;
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    getStorage().createFolder(toTablePath(path));
    return true;
  }
}
