package dev.giveway.records.internal.input;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Lists the data files of a directory that Spark, Hive or a similar engine exported. */
final class InputDirectory {
  /** The log in which a Structured Streaming file sink records the files that it committed. */
  private static final String SINK_LOG = "_spark_metadata";

  private static final int MAX_DEPTH = 32;

  private InputDirectory() {}

  /** Whether an engine has marked {@code directory} as the top of an export. */
  static boolean isExportRoot(Path directory) {
    return Files.exists(directory.resolve("_SUCCESS")) || Files.exists(directory.resolve(SINK_LOG));
  }

  /** The data files below {@code directory}, relative to it and sorted by name at each level. */
  static List<Path> listDataFiles(Path directory) {
    try {
      List<Path> files = new ArrayList<>();
      collectFiles(directory, 0, files);
      Path root = directory.toRealPath();
      while (!isExportRoot(root) && PathValues.isPartitionDirectory(root)) {
        root = root.resolve("..").normalize();
      }
      requireNoTable(root);
      return removeUncommitted(root, files).stream().map(directory::relativize).toList();
    } catch (IOException | UncheckedIOException e) {
      throw InputPart.createRejection(directory.toString(), InputFiles.describeReadFailure(e));
    }
  }

  private static void collectFiles(Path directory, int depth, List<Path> files) throws IOException {
    if (depth > MAX_DEPTH) {
      throw new FileSystemLoopException(
          "directories are nested more than " + MAX_DEPTH + " deep; look for a symbolic link loop");
    }
    requireNoTable(directory);
    List<Path> nested = new ArrayList<>();
    for (Path child : listChildren(directory)) {
      String name = getName(child);
      if (isHidden(name)) {
        continue;
      }
      int fileCount = nested.size();
      if (!Files.isDirectory(child)) {
        nested.add(child);
        continue;
      }
      collectFiles(child, depth + 1, nested);
      if (nested.size() > fileCount && !PathValues.isPartitionDirectory(child)) {
        throw InputPart.createRejection(
            child.toString(),
            "this subdirectory is not named column=value, so its files may not belong to the export. Pass it as an input of its own, or move it");
      }
    }
    // A sink's root can itself be a partition directory of the input.
    files.addAll(depth == 0 ? nested : removeUncommitted(directory, nested));
  }

  private static void requireNoTable(Path directory) {
    for (String marker : List.of(".hoodie", ".hoodie_partition_metadata", "_delta_log")) {
      if (Files.exists(directory.resolve(marker))) {
        throw InputPart.createRejection(
            directory.toString(),
            "it contains %s, so it belongs to a table, whose files include replaced rows. Export the table's rows first"
                .formatted(marker));
      }
    }
  }

  /** Spark's rule, which keeps the directories of a partition column such as {@code _day}. */
  private static boolean isHidden(String name) {
    return name.startsWith(".")
        || (name.startsWith("_") && !name.contains("="))
        || name.endsWith("._COPYING_");
  }

  /** A streaming sink leaves the files of failed batches beside those of their retries. */
  private static List<Path> removeUncommitted(Path root, List<Path> files) throws IOException {
    if (!Files.isDirectory(root.resolve(SINK_LOG))) {
      return files;
    }
    ObjectMapper json = new ObjectMapper();
    Set<String> committedNames = new HashSet<>();
    for (Path batch : listChildren(root.resolve(SINK_LOG))) {
      if (!getName(batch).matches("\\d+(\\.compact)?")) {
        continue;
      }
      List<String> lines = Files.readAllLines(batch);
      if (lines.isEmpty() || !lines.get(0).equals("v1")) {
        throw new IOException(batch + " is not a sink log of version v1");
      }
      for (String line : lines.subList(1, lines.size())) {
        JsonNode entry = json.readTree(line);
        // The log has absolute paths and the directory may have moved, but each name has a UUID.
        String path = entry.path("path").asText();
        committedNames.add(path.substring(path.lastIndexOf('/') + 1));
      }
    }
    return files.stream().filter(file -> committedNames.contains(getName(file))).toList();
  }

  private static List<Path> listChildren(Path directory) throws IOException {
    try (Stream<Path> children = Files.list(directory)) {
      return children.sorted().toList();
    }
  }

  static String getName(Path path) {
    Path name = path.getFileName();
    return name == null ? "" : name.toString();
  }
}
