package dev.giveway.storage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.giveway.GivewayException;
import dev.giveway.internal.storage.HiddenFiles;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table on a local file system that has hard links and atomic renames. It loads no Hadoop class,
 * but deletes the checksum files that would fail Hadoop's reads of a changed file.
 */
public final class LocalStorage implements Storage {
  private static final int BUFFER_BYTES = 64 * 1024;
  private static final Pattern DISK_FULL =
      Pattern.compile("(No space left on device|Dis[ck] quota exceeded)$");

  private final Path root;
  private final LocalDirectories directories;

  /** The root need not exist yet. */
  public LocalStorage(Path root) {
    this.root = root.toAbsolutePath().normalize();
    LocalNames.requireEncodable(this.root.toString());
    this.directories = new LocalDirectories(this.root);
  }

  @Override
  public String location() {
    return "file:" + root;
  }

  @Override
  public Optional<byte[]> read(StoragePath file) {
    Path path = resolvePath(file);
    return callIfPresent("read", path, () -> Files.readAllBytes(path));
  }

  @Override
  public SeekableByteChannel open(StoragePath file) {
    Path path = resolvePath(file);
    return callIfPresent("open", path, () -> Files.newByteChannel(path))
        .orElseThrow(() -> new MissingFileException(file));
  }

  @Override
  public Optional<FileStatus> stat(StoragePath file) {
    return LocalListing.readStatus(file, resolvePath(file));
  }

  @Override
  public List<FileStatus> list(StoragePath directory) {
    return LocalListing.readStatus(directory, resolvePath(directory), names(directory));
  }

  @Override
  public List<String> names(StoragePath directory) {
    Path path = resolvePath(directory);
    return callIfPresent("list", path, () -> LocalListing.listNames(path)).orElse(List.of());
  }

  @Override
  public void put(StoragePath file, byte[] content) {
    Path path = resolvePath(file);
    runWrite(
        "write",
        path,
        () -> (content.length == 0 && createEmpty(path)) || replaceFile(path, content));
  }

  private static boolean createEmpty(Path path) throws IOException {
    try {
      Files.createFile(path);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }

  private static boolean replaceFile(Path path, byte[] content) throws IOException {
    Path temporary = path.resolveSibling(HiddenFiles.newTemporaryName());
    try {
      Files.write(temporary, content, CREATE_NEW, WRITE);
      deleteChecksum(path);
      Files.move(temporary, path, ATOMIC_MOVE);
      return true;
    } catch (IOException e) {
      deleteTemporaryFile(temporary);
      throw e;
    }
  }

  @Override
  public boolean createIfAbsent(StoragePath file, byte[] content) {
    return syncThenCreate(List.of(), file, content);
  }

  @Override
  public boolean syncThenCreate(Collection<StoragePath> synced, StoragePath file, byte[] content) {
    Path path = resolvePath(file);
    List<Path> others = resolvePath(synced);
    return runWrite("create", path, () -> createByLink(path, content, others));
  }

  /**
   * A hard link is the only call that both fails on an existing name and publishes a complete file.
   */
  private boolean createByLink(Path path, byte[] content, List<Path> synced) throws IOException {
    Path temporary = path.resolveSibling(HiddenFiles.newTemporaryName());
    try {
      Files.write(temporary, content, CREATE_NEW, WRITE);
      List<Path> bytes = new ArrayList<>(synced);
      bytes.add(temporary);
      directories.syncPaths(synced, bytes);
      Files.createLink(path, temporary);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } finally {
      deleteTemporaryFile(temporary);
    }
  }

  @Override
  public OutputStream create(StoragePath file) {
    Path path = resolvePath(file);
    return new BufferedOutputStream(
        runWrite("create", path, () -> Files.newOutputStream(path, CREATE_NEW, WRITE)),
        BUFFER_BYTES);
  }

  @Override
  public boolean move(StoragePath source, StoragePath target) {
    Path from = resolvePath(source);
    Path to = resolvePath(target);
    return runWrite("move " + from + " to", to, () -> renameFile(from, to));
  }

  private static boolean renameFile(Path from, Path to) throws IOException {
    try {
      deleteChecksum(to);
      Files.move(from, to, ATOMIC_MOVE);
    } catch (NoSuchFileException e) {
      if (Files.notExists(from, LinkOption.NOFOLLOW_LINKS)) {
        return false;
      }
      throw e;
    }
    deleteChecksum(from);
    return true;
  }

  @Override
  public void delete(StoragePath file) {
    Path path = resolvePath(file);
    try {
      deleteChecksum(path);
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw toStorageException("delete", path, e);
    }
  }

  @Override
  public void deleteFolder(StoragePath directory) {
    if (directory.isRoot()) {
      throw GivewayException.refused("The root directory of " + location() + " cannot be deleted.");
    }
    Path path = resolvePath(directory);
    try {
      directories.deleteTree(path);
    } catch (IOException e) {
      throw toStorageException("delete", path, e);
    }
  }

  @Override
  public int sweepTemporaries(StoragePath directory, Instant before) {
    return deleteTemporaryFiles(resolvePath(directory), before);
  }

  /** Follows no symbolic link, so it stays inside the table. */
  private static int deleteTemporaryFiles(Path directory, Instant before) {
    int deletedCount = 0;
    for (Path entry :
        callIfPresent("list", directory, () -> LocalDirectories.listEntries(directory))
            .orElse(List.of())) {
      if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
        deletedCount += deleteTemporaryFiles(entry, before);
      } else if (HiddenFiles.isTemporary(entry.getFileName().toString())
          && callIfPresent(
                  "delete",
                  entry,
                  () ->
                      Files.getLastModifiedTime(entry).toInstant().isBefore(before)
                          && Files.deleteIfExists(entry))
              .orElse(false)) {
        deletedCount++;
      }
    }
    return deletedCount;
  }

  @Override
  public Optional<DiskSpace> getDiskSpace() {
    File directory = root.toFile();
    return Optional.of(new DiskSpace(directory.getTotalSpace(), directory.getUsableSpace()))
        .filter(space -> space.totalBytes() > 0);
  }

  @Override
  public void sync(Collection<StoragePath> files) {
    sync(files, files);
  }

  @Override
  public void syncNames(Collection<StoragePath> files) {
    sync(files, List.of());
  }

  private void sync(Collection<StoragePath> names, Collection<StoragePath> bytes) {
    try {
      directories.syncPaths(resolvePath(names), resolvePath(bytes));
    } catch (IOException e) {
      throw toStorageException("sync files in", root, e);
    }
  }

  private List<Path> resolvePath(Collection<StoragePath> paths) {
    return paths.stream().map(this::resolvePath).toList();
  }

  private Path resolvePath(StoragePath path) {
    return LocalNames.resolvePath(root, path.value());
  }

  /** Looks first, because a checksum is rare and a failed delete costs an exception. */
  private static void deleteChecksum(Path file) throws IOException {
    Path checksum = file.resolveSibling(HiddenFiles.getChecksumName(file.getFileName().toString()));
    if (Files.exists(checksum)) {
      Files.deleteIfExists(checksum);
    }
  }

  private static void deleteTemporaryFile(Path temporary) {
    try {
      Files.deleteIfExists(temporary);
    } catch (IOException e) {
      // A remaining temporary file is hidden, and this failure must not mask the write's result.
    }
  }

  private <T> T runWrite(String action, Path file, LocalDirectories.Step<T> step) {
    try {
      return directories.withParentOf(file, step);
    } catch (IOException e) {
      // Java reports no errno, only its text.
      Matcher full = DISK_FULL.matcher(String.valueOf(e.getMessage()));
      throw full.find()
          ? new StorageFullException(
              "Could not "
                  + action
                  + " "
                  + file
                  + ": "
                  + full.group()
                  + ". `giveway maintain` works on a full disk.",
              e)
          : toStorageException(action, file, e);
    }
  }

  static <T> Optional<T> callIfPresent(String action, Path path, LocalDirectories.Step<T> step) {
    try {
      return Optional.of(step.run());
    } catch (NoSuchFileException | NotDirectoryException e) {
      return Optional.empty();
    } catch (IOException e) {
      for (Path above = path.getParent(); above != null; above = above.getParent()) {
        if (Files.isRegularFile(above)) {
          return Optional.empty();
        }
      }
      throw toStorageException(action, path, e);
    }
  }

  private static StorageException toStorageException(String action, Path path, IOException cause) {
    String reason = cause instanceof AccessDeniedException ? "permission denied" : cause.toString();
    if (cause instanceof FileSystemException refusal && refusal.getReason() != null) {
      reason = refusal.getReason();
    }
    return new StorageException("Could not " + action + " " + path + ": " + reason + ".", cause);
  }
}
