package dev.giveway.service;

import dev.giveway.GivewayException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** A directory that is a table, or has tables below it. */
record Warehouse(Storage storage) {
  private static final int MAX_DEPTH = 4;
  private static final int MAX_DIRECTORIES = 100_000;

  boolean isTable() {
    return isTable(StoragePath.ROOT);
  }

  /** On an object store a directory is only a prefix of object keys. */
  boolean isDirectory() {
    return storage
        .stat(StoragePath.ROOT)
        .map(FileStatus::folder)
        .orElseGet(() -> !storage.names(StoragePath.ROOT).isEmpty());
  }

  /** The tables' locations. It does not descend into tables or hidden directories. */
  List<String> findTableLocations() {
    List<String> locations = new ArrayList<>();
    List<StoragePath> level = List.of(StoragePath.ROOT);
    for (int depth = 0; depth <= MAX_DEPTH; depth++) {
      List<StoragePath> nextLevel = new ArrayList<>();
      for (StoragePath directory : level) {
        if (isTable(directory)) {
          locations.add(
              directory.isRoot() ? storage.location() : storage.location() + "/" + directory);
        } else if (depth < MAX_DEPTH) {
          nextLevel.addAll(listSubdirectories(directory));
        }
        if (nextLevel.size() > MAX_DIRECTORIES) {
          throw GivewayException.refused(
              storage.location()
                  + " has more than "
                  + MAX_DIRECTORIES
                  + "  directories at one depth. Name the tables, or a directory nearer to them.");
        }
      }
      level = nextLevel;
    }
    return locations;
  }

  private List<StoragePath> listSubdirectories(StoragePath directory) {
    try {
      return storage.list(directory).stream()
          .filter(FileStatus::folder)
          .map(FileStatus::path)
          .filter(path -> !path.name().startsWith(".") && !path.name().startsWith("_"))
          .toList();
    } catch (StorageException e) {
      return skipUnreadable(directory, e, List.of());
    }
  }

  private boolean isTable(StoragePath directory) {
    try {
      return Stream.of(TablePaths.PROPERTIES, TablePaths.PROPERTIES_BACKUP)
          .anyMatch(file -> storage.stat(directory.resolve(file.value())).isPresent());
    } catch (StorageException e) {
      return skipUnreadable(directory, e, false);
    }
  }

  /** An unreadable subdirectory must not fail the scan of its siblings. */
  private <T> T skipUnreadable(StoragePath directory, StorageException failure, T fallback) {
    if (directory.isRoot()) {
      throw failure;
    }
    LoggerFactory.getLogger(Warehouse.class)
        .debug("Skipping unreadable directory {} of {}", directory, storage.location(), failure);
    return fallback;
  }
}
