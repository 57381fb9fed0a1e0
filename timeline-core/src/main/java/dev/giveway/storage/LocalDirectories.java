package dev.giveway.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Creates, deletes and syncs the directories of a local table while other processes do the same.
 */
final class LocalDirectories {
  /** How often a step is repeated when another process keeps undoing it. */
  private static final int MAX_ATTEMPTS = 1000;

  private static final int MAX_REMEMBERED = 10_000;

  /**
   * Directories whose own name is known to be on stable storage. Any process may have made the
   * rest.
   */
  private final Set<Path> durable = ConcurrentHashMap.newKeySet();

  /** The depth of the deepest directory that was there before the table, where syncing stops. */
  private final AtomicInteger existingDepth;

  LocalDirectories(Path root) {
    existingDepth = new AtomicInteger(root.getNameCount());
  }

  /** A step that throws {@link NoSuchFileException} if its directory is missing. */
  interface Step<T> {
    T run() throws IOException;
  }

  /**
   * Runs a step that creates {@code file}. The parent directory is created only if the step fails
   * without it.
   */
  <T> T withParentOf(Path file, Step<T> step) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        if (attempt > 1) {
          createDirectory(getParent(file));
        }
        return step.run();
      } catch (NoSuchFileException e) {
        if (attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private void createDirectory(Path directory) throws IOException {
    if (Files.isDirectory(directory)) {
      return;
    }
    createDirectory(getParent(directory));
    durable.remove(directory);
    existingDepth.accumulateAndGet(directory.getNameCount() - 1, Math::min);
    try {
      Files.createDirectory(directory);
    } catch (FileAlreadyExistsException e) {
      // Another process created it. If it is not a directory, the next step fails.
    }
  }

  /** Deletes a tree. A symbolic link is deleted, never followed. */
  void deleteTree(Path path) throws IOException {
    durable.remove(path);
    for (int attempt = 1; ; attempt++) {
      try {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
          for (Path child : listEntries(path)) {
            deleteTree(child);
          }
        }
        Files.delete(path);
        return;
      } catch (NoSuchFileException e) {
        return;
      } catch (DirectoryNotEmptyException e) {
        if (attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /** Everything in a directory, hidden files included, with no call per entry. */
  static List<Path> listEntries(Path directory) throws IOException {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory)) {
      stream.forEach(entries::add);
    } catch (DirectoryIteratorException e) {
      throw requireNonNull(e.getCause());
    }
    return entries;
  }

  /**
   * Syncs the files in {@code bytes}, and once each the directories that hold {@code names} or a
   * new directory.
   */
  void syncPaths(Collection<Path> names, Collection<Path> bytes) throws IOException {
    Set<Path> directories = new LinkedHashSet<>();
    Set<Path> newlyDurable = new HashSet<>();
    for (Path file : names) {
      Path directory = getParent(file);
      while (!directories.contains(directory) && Files.notExists(directory)) {
        directory = getParent(directory);
      }
      directories.add(directory);
      for (; directory.getNameCount() > existingDepth.get(); directory = getParent(directory)) {
        if (!durable.contains(directory)) {
          newlyDurable.add(directory);
          directories.add(getParent(directory));
        }
      }
    }
    FileSyncer.syncPaths(Stream.concat(bytes.stream(), directories.stream()).distinct().toList());
    if (durable.size() > MAX_REMEMBERED) {
      durable.clear();
    }
    durable.addAll(newlyDurable);
  }

  private static Path getParent(Path path) {
    return requireNonNull(path.getParent());
  }
}
