package dev.giveway.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.records.JsonRows;
import dev.giveway.records.TableReader;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reads tables without naming Avro's classes, which the bundle has under other names. */
final class Tables {
  private Tables() {}

  /** The rows as sorted JSON, in which ' stands for a double quote. */
  static List<String> readRows(Table table) {
    Method write =
        Stream.of(JsonRows.class.getMethods())
            .filter(method -> method.getName().equals("write"))
            .findFirst()
            .orElseThrow();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (JsonRows json = JsonRows.to(out)) {
      Consumer<Object> print =
          row -> {
            try {
              write.invoke(json, row);
            } catch (ReflectiveOperationException e) {
              throw new AssertionError(e);
            }
          };
      TableReader.on(table).forEach(print);
    }
    return out.toString(UTF_8).replace('"', '\'').lines().sorted().toList();
  }

  static List<String> readRows(Path directory) {
    try (Table table = Table.open(directory.toString())) {
      return readRows(table);
    }
  }

  static List<StoragePath> listStagedFiles(Storage storage) {
    return listRecursively(storage, StagingArea.ROOT)
        .filter(path -> path.name().matches(".*\\.(rows|changes)"))
        .toList();
  }

  private static Stream<StoragePath> listRecursively(Storage storage, StoragePath directory) {
    return storage.list(directory).stream()
        .flatMap(entry ->
            entry.folder() ? listRecursively(storage, entry.path()) : Stream.of(entry.path()));
  }
}
