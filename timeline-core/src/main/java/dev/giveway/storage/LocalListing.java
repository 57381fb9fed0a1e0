package dev.giveway.storage;

import dev.giveway.internal.storage.HiddenFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Lists and describes local files. */
final class LocalListing {
  private LocalListing() {}

  /** The names in a directory, but for the hidden ones. */
  static List<String> listNames(Path directory) throws IOException {
    List<String> names = new ArrayList<>();
    for (Path entry : LocalDirectories.listEntries(directory)) {
      String name = LocalNames.getName(entry);
      if (!HiddenFiles.isHidden(name)) {
        names.add(name);
      }
    }
    return names;
  }

  /** Describes those of a directory's children that still exist. */
  static List<FileStatus> readStatus(StoragePath directory, Path path, List<String> names) {
    List<FileStatus> children = new ArrayList<>(names.size());
    for (String name : names) {
      readStatus(directory.resolve(name), path.resolve(name)).ifPresent(children::add);
    }
    return children;
  }

  static Optional<FileStatus> readStatus(StoragePath file, Path path) {
    return LocalStorage.callIfPresent(
            "look up", path, () -> Files.readAttributes(path, BasicFileAttributes.class))
        .map(found ->
            new FileStatus(
                file, found.size(), found.lastModifiedTime().toInstant(), found.isDirectory()));
  }
}
