package dev.giveway.benchmarks;

import dev.giveway.storage.LocalStorage;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Copies and clears the benchmark's own directories. */
final class Directories {
  private Directories() {}

  /** Makes a directory exist with nothing in it. */
  static Path createEmptyDirectory(Path directory) throws IOException {
    new LocalStorage(directory.resolve(".."))
        .deleteFolder(StoragePath.of(directory.getFileName().toString()));
    return Files.createDirectories(directory);
  }

  /** Copies a tree. Parquet files are never changed in place, so they are only linked. */
  static void copyDirectory(Path source, Path target) throws IOException {
    try (Stream<Path> tree = Files.walk(source)) {
      for (Path file : tree.toList()) {
        Path copy = target.resolve(source.relativize(file));
        if (file.toString().endsWith(".parquet")) {
          Files.createLink(copy, file);
        } else {
          Files.copy(file, copy);
        }
      }
    }
  }
}
