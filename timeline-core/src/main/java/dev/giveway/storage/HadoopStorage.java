package dev.giveway.storage;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.storage.HiddenFiles;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.channels.SeekableByteChannel;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.HdfsClientConfigKeys.BlockWrite;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * A table on HDFS. It has a client of its own, so neither it nor the job around it can close the
 * other's. Renames use the form that throws, since the plain form's {@code false} has three
 * meanings.
 */
@Internal
public final class HadoopStorage implements Storage {
  private static final int BUFFER_BYTES = 64 * 1024;

  /** How often a step is repeated when another process keeps undoing it. */
  private static final int MAX_ATTEMPTS = 100;

  private static final int READ_ATTEMPTS = 3;
  private static final int SHORT_WAITS = 6;

  private final DistributedFileSystem hdfs = new DistributedFileSystem();
  private final Path root;

  private interface Call<T> {
    T run() throws IOException;
  }

  /** Opens an {@code hdfs:} URI. Without a host it means the configuration's default cluster. */
  public HadoopStorage(Configuration configuration, URI table) {
    URI cluster = table.getAuthority() == null ? FileSystem.getDefaultUri(configuration) : table;
    if (!"hdfs".equalsIgnoreCase(table.getScheme())) {
      throw GivewayException.refused(
          table
              + " is not on HDFS, the one Hadoop file system that Giveway trusts to create a file only if it is absent.");
    } else if (!"hdfs".equalsIgnoreCase(cluster.getScheme())) {
      throw GivewayException.refused(
          table + " names no cluster. Write hdfs://host:port/path, or set HADOOP_CONF_DIR.");
    }
    root = toHadoopPath(cluster.getAuthority(), "/" + table.getPath());
    try {
      hdfs.initialize(root.toUri(), withShortCloseDelay(configuration));
    } catch (IOException | IllegalArgumentException e) {
      throw toStorageException("connect to", root, e);
    }
  }

  /**
   * Closing a file races the data node's report of its block. Hadoop then waits 400 ms, doubling
   * each time, and here the table's lock is held meanwhile. Six shorter waits go in front of those.
   */
  static Configuration withShortCloseDelay(Configuration site) {
    String delay = BlockWrite.LOCATEFOLLOWINGBLOCK_INITIAL_DELAY_MS_KEY;
    String retries = BlockWrite.LOCATEFOLLOWINGBLOCK_RETRIES_KEY;
    Configuration own = new Configuration(site);
    own.setInt(
        delay,
        1
            + (site.getInt(delay, BlockWrite.LOCATEFOLLOWINGBLOCK_INITIAL_DELAY_MS_DEFAULT)
                >> SHORT_WAITS));
    own.setInt(
        retries,
        SHORT_WAITS + site.getInt(retries, BlockWrite.LOCATEFOLLOWINGBLOCK_RETRIES_DEFAULT));
    return own;
  }

  /** Opens a table with the settings on the class path and in {@code HADOOP_CONF_DIR}. */
  public static Storage withSiteSettings(URI table) {
    Configuration configuration = new Configuration();
    String directory = System.getenv("HADOOP_CONF_DIR");
    if (directory != null && !directory.isBlank()) {
      for (String file : List.of("core-site.xml", "hdfs-site.xml")) {
        configuration.addResource(new Path(new File(directory, file).toURI()));
      }
      // Hadoop reads the way to log in from a process-wide setting only.
      if ("kerberos".equalsIgnoreCase(configuration.getTrimmed("hadoop.security.authentication"))
          && !UserGroupInformation.isSecurityEnabled()) {
        UserGroupInformation.setConfiguration(configuration);
      }
    }
    return new HadoopStorage(configuration, table);
  }

  @Override
  public String location() {
    return root.toString().replaceFirst("/$", "");
  }

  @Override
  public Optional<byte[]> read(StoragePath file) {
    Path path = resolvePath(file);
    return callIfPresent("read", path, () -> readAll(path));
  }

  /** Replacing a file deletes the blocks that a reader is using, so the read is retried. */
  private byte[] readAll(Path path) throws IOException {
    for (int attempt = 1; ; attempt++) {
      InputStream in = hdfs.open(path);
      try (in) {
        return in.readAllBytes();
      } catch (IOException e) {
        if (attempt == READ_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  @Override
  public SeekableByteChannel open(StoragePath file) {
    Path path = resolvePath(file);
    return callIfPresent(
            "open", path, () -> new HadoopChannel((HdfsDataInputStream) hdfs.open(path)))
        .orElseThrow(() -> new MissingFileException(file));
  }

  @Override
  public Optional<FileStatus> stat(StoragePath file) {
    Path path = resolvePath(file);
    return callIfPresent("look up", path, () -> toFileStatus(file, hdfs.getFileStatus(path)));
  }

  @Override
  public List<FileStatus> list(StoragePath directory) {
    Path path = resolvePath(directory);
    return callIfPresent("list", path, () -> hdfs.listStatus(path)).stream()
        .flatMap(Arrays::stream)
        // The listing of a file holds the file itself.
        .filter(child -> child.getPath().depth() > path.depth())
        .filter(child -> !HiddenFiles.isHidden(child.getPath().getName()))
        .map(child -> toFileStatus(directory.resolve(child.getPath().getName()), child))
        .toList();
  }

  private static FileStatus toFileStatus(StoragePath path, org.apache.hadoop.fs.FileStatus status) {
    Instant modified = Instant.ofEpochMilli(status.getModificationTime());
    return new FileStatus(path, status.getLen(), modified, status.isDirectory());
  }

  @Override
  public void put(StoragePath file, byte[] content) {
    Path path = resolvePath(file);
    runWrite("write", path, () -> publishFile(path, content, Rename.OVERWRITE));
  }

  @Override
  public boolean createIfAbsent(StoragePath file, byte[] content) {
    Path path = resolvePath(file);
    return runWrite("create", path, () -> publishFile(path, content, Rename.NONE));
  }

  private boolean publishFile(Path path, byte[] content, Rename mode) throws IOException {
    Path temporary = new Path(path.getParent(), HiddenFiles.newTemporaryName());
    boolean published = false;
    try {
      try (OutputStream out = createNew(temporary)) {
        out.write(content);
      }
      hdfs.rename(temporary, path, mode);
      published = true;
    } catch (FileAlreadyExistsException e) {
      if (mode == Rename.OVERWRITE) {
        throw e;
      }
    } finally {
      if (!published) {
        deleteTemporaryFile(temporary);
      }
    }
    return published;
  }

  private void deleteTemporaryFile(Path temporary) {
    try {
      hdfs.delete(temporary, false);
    } catch (IOException e) {
      // A remaining temporary file is hidden, and this failure must not mask the write's result.
    }
  }

  @Override
  public OutputStream create(StoragePath file) {
    Path path = resolvePath(file);
    return runCall("create", path, () -> createNew(path));
  }

  /** Replicated even in an erasure-coded directory, since a striped file ignores hsync. */
  private OutputStream createNew(Path path) throws IOException {
    return new HadoopOutput(
        hdfs.create(
            path,
            FsPermission.getFileDefault(),
            EnumSet.of(CreateFlag.CREATE, CreateFlag.SYNC_BLOCK, CreateFlag.SHOULD_REPLICATE),
            BUFFER_BYTES,
            hdfs.getDefaultReplication(path),
            hdfs.getDefaultBlockSize(path),
            null));
  }

  @Override
  public boolean move(StoragePath source, StoragePath target) {
    Path from = resolvePath(source);
    Path to = resolvePath(target);
    return runWrite("move " + from + " to", to, () -> renameFile(from, to));
  }

  private boolean renameFile(Path from, Path to) throws IOException {
    try {
      hdfs.rename(from, to, Rename.OVERWRITE);
      return true;
    } catch (FileNotFoundException e) {
      if (hdfs.exists(from)) {
        hdfs.mkdirs(to.getParent());
        throw e;
      }
      return false;
    }
  }

  @Override
  public void delete(StoragePath file) {
    Path path = resolvePath(file);
    runCall("delete", path, () -> hdfs.delete(path, false));
  }

  @Override
  public void deleteFolder(StoragePath directory) {
    if (directory.isRoot()) {
      throw GivewayException.refused("The root directory of " + location() + " cannot be deleted.");
    }
    Path path = resolvePath(directory);
    runCall("delete", path, () -> hdfs.delete(path, true));
  }

  @Override
  public int sweepTemporaries(StoragePath directory, Instant before) {
    return deleteTemporaryFiles(resolvePath(directory), before);
  }

  private int deleteTemporaryFiles(Path directory, Instant before) {
    int deletedCount = 0;
    for (org.apache.hadoop.fs.FileStatus child :
        callIfPresent("list", directory, () -> List.of(hdfs.listStatus(directory)))
            .orElse(List.of())) {
      Path path = child.getPath();
      if (child.isDirectory()) {
        deletedCount += deleteTemporaryFiles(path, before);
      } else if (HiddenFiles.isTemporary(path.getName())
          && Instant.ofEpochMilli(child.getModificationTime()).isBefore(before)
          && runCall("delete", path, () -> hdfs.delete(path, false))) {
        deletedCount++;
      }
    }
    return deletedCount;
  }

  /** Bytes were synced as their file closed, and the name node logs a change before it answers. */
  @Override
  public void sync(Collection<StoragePath> files) {}

  @Override
  public void close() {
    try {
      hdfs.close();
    } catch (IOException e) {
      throw toStorageException("close", root, e);
    }
  }

  private Path resolvePath(StoragePath path) {
    return toHadoopPath(root.toUri().getAuthority(), root.toUri().getPath() + "/" + path.value());
  }

  private static Path toHadoopPath(String cluster, String path) {
    if (path.contains(":")) {
      throw GivewayException.refused("HDFS allows no ':' in a path, and '" + path + "' has one.");
    }
    return new Path("hdfs", cluster, path);
  }

  /**
   * Retries a change that failed on a missing directory, which another process may have just
   * deleted.
   */
  private static <T> T runWrite(String action, Path path, Call<T> change) {
    return runCall(
        action,
        path,
        () -> {
          for (int attempt = 1; ; attempt++) {
            try {
              return change.run();
            } catch (FileNotFoundException e) {
              if (attempt == MAX_ATTEMPTS) {
                throw e;
              }
            }
          }
        });
  }

  private static <T> Optional<T> callIfPresent(String action, Path path, Call<T> call) {
    try {
      return Optional.of(call.run());
    } catch (FileNotFoundException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw toStorageException(action, path, e);
    }
  }

  private static <T> T runCall(String action, Path path, Call<T> call) {
    try {
      return call.run();
    } catch (IOException e) {
      throw toStorageException(action, path, e);
    }
  }

  /** A remote error's message goes on with the server's stack trace. */
  private static StorageException toStorageException(String action, Path path, Exception cause) {
    String reason =
        Objects.toString(cause.getMessage(), cause.toString()).lines().findFirst().orElse("");
    return new StorageException("Could not " + action + " " + path + ": " + reason, cause);
  }
}
