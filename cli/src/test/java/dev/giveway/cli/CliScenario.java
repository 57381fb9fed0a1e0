package dev.giveway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.giveway.Environment;
import dev.giveway.internal.commands.SignalHandler;
import dev.giveway.internal.commands.output.Console;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Runs commands in this process, on tables in a temporary directory. */
abstract class CliScenario {
  static final String FIELDS =
      """
      {"name":"id","type":["null","string"]},{"name":"ts","type":"long"},
      {"name":"fare","type":["null","double"],"default":null},{"name":"city","type":"string"}\
      """;

  @TempDir Path dir;
  Path table;

  record CommandResult(int exitCode, String out, String err) {
    CommandResult assertExitCode(int expected) {
      assertThat(exitCode).as("exit code, with%n%s%s", out, err).isEqualTo(expected);
      return this;
    }

    /** Fails unless the output is exactly one JSON value. */
    JsonNode parseOutput() {
      assertThat(out).isNotBlank();
      return parseJson(out);
    }
  }

  static JsonNode parseJson(String text) {
    try {
      return new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .readTree(text);
    } catch (IOException e) {
      throw new AssertionError(text, e);
    }
  }

  static CommandResult run(Object... arguments) {
    return run(new SignalHandler(_ -> {}), new ByteArrayOutputStream(), arguments);
  }

  static CommandResult run(SignalHandler stop, OutputStream out, Object... arguments) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int exit =
        Main.createRunner()
            .run(
                Stream.of(arguments).map(Object::toString).toList(),
                out,
                new Console(err, false),
                stop);
    return new CommandResult(
        exit,
        out instanceof ByteArrayOutputStream bytes ? bytes.toString(UTF_8) : "",
        err.toString(UTF_8));
  }

  /** The JSON of a command that must succeed. */
  static JsonNode runJson(Object... arguments) {
    return run(Stream.concat(Stream.of("--json"), Stream.of(arguments)).toArray())
        .assertExitCode(0)
        .parseOutput();
  }

  /** The text output of a command that must succeed. */
  static String runText(Object... arguments) {
    return run(arguments).assertExitCode(0).out();
  }

  static List<String> getColumn(JsonNode objects, String field) {
    return objects.valueStream().map(object -> object.get(field).asText()).toList();
  }

  Path writeFile(String name, String content) {
    return writeBytes(dir.resolve(name), content.getBytes(UTF_8));
  }

  static Path writeBytes(Path file, byte[] content) {
    try {
      Files.createDirectories(file.getParent());
      return Files.write(file, content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path writeSchema(String fields) {
    return writeFile(
        "trip.avsc", "{\"type\":\"record\",\"name\":\"trip\",\"fields\":[" + fields + "]}");
  }

  Path writeTrips(String city, long ts, int first, int count) {
    return writeFile(
        "trips.jsonl",
        IntStream.range(first, first + count)
            .mapToObj(i ->
                "{\"id\":\"k"
                    + i
                    + "\",\"ts\":"
                    + ts
                    + ",\"fare\":"
                    + (i * 7 % 10)
                    + ".5,\"city\":\""
                    + city
                    + "\"}\n")
            .collect(Collectors.joining()));
  }

  /** Creates a table with 12 rows in 3 files of the partition ams. */
  void createTrips(String name) {
    table = dir.resolve(name);
    runJson(
        "create",
        table,
        "--key",
        "id",
        "--partition-by",
        "city",
        "--order-by",
        "ts",
        "--schema",
        writeSchema(FIELDS));
    runJson("ingest", table, writeTrips("ams", 1, 0, 12), "--max-file-rows", 4);
  }

  String schedulePlan(Object... options) {
    return runJson(
            Stream.concat(Stream.of("cluster", table, "--schedule-only"), Stream.of(options))
                .toArray())
        .at("/plans/0/time")
        .asText();
  }

  JsonNode getTimelineEntry(String time) {
    return runJson("timeline", table)
        .valueStream()
        .filter(entry -> entry.get("time").asText().equals(time))
        .findFirst()
        .orElseThrow();
  }

  String getState(String time) {
    return getTimelineEntry(time).get("state").asText();
  }

  /** The content hash of every file below the temporary directory. */
  Map<Path, Integer> hashFiles() {
    Map<Path, Integer> files = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(dir)) {
      for (Path path : paths.toList()) {
        files.put(path, Files.isDirectory(path) ? 0 : Arrays.hashCode(Files.readAllBytes(path)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  List<Path> listDataFiles(String time) {
    return hashFiles().keySet().stream()
        .filter(path -> path.toString().endsWith(time + ".parquet"))
        .toList();
  }

  Path findTimelineFile(String pattern) {
    return hashFiles().keySet().stream()
        .filter(path ->
            path.getParent().equals(table.resolve(".hoodie/timeline"))
                && path.getFileName().toString().matches(pattern))
        .findFirst()
        .orElseThrow();
  }

  /**
   * Checks that a command, with and without --json, names the cause, exits 2 and changes nothing.
   */
  void assertRejected(String cause, Object... arguments) {
    Map<Path, Integer> before = hashFiles();
    CommandResult plain = run(arguments).assertExitCode(2);
    assertThat(plain.out()).isEmpty();
    assertThat(plain.err()).startsWith("error: ").contains(cause).hasLineCount(1);
    JsonNode error =
        run(Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray())
            .assertExitCode(2)
            .parseOutput()
            .get("error");
    assertThat(error.get("code").asText()).isEqualTo("REFUSED");
    assertThat(error.get("message").asText()).contains(cause);
    assertThat(hashFiles()).isEqualTo(before);
  }

  static void waitUntil(BooleanSupplier condition) {
    for (int i = 0; i < 3000 && !condition.getAsBoolean(); i++) {
      Environment.system().sleep(Duration.ofMillis(20));
    }
    assertThat(condition.getAsBoolean()).isTrue();
  }
}
