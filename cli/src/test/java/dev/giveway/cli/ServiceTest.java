package dev.giveway.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.giveway.internal.commands.SignalHandler;
import dev.giveway.storage.StorageException;
import dev.giveway.testkit.ChildJvm;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceTest extends CliScenario {
  private Object[] buildServeArguments(Object... more) {
    return Stream.concat(
            Stream.of("serve", table, "--coordinator", dir.resolve("queues")), Stream.of(more))
        .toArray();
  }

  @Test
  void aJobIsCreatedRunAndReported() throws IOException {
    createTrips("trips");
    runJson(
        "job", "create", table, "sorted", "sort=fare", "target-size=64MB", "retry.max-attempts=2");
    Path config =
        writeFile(
            "server.properties",
            "\uFEFFpublisher.log.type = file\r\n\r\npublisher.log.path="
                + dir.resolve("out.jsonl")
                + " \r\n");
    assertThat(runJson(buildServeArguments("--once", "--config", config)).get("attempts").asInt())
        .isEqualTo(1);
    assertThat(runJson("files", table)).hasSize(1);
    JsonNode attempts = runJson("job", "attempts", table, "sorted");
    assertThat(getColumn(attempts, "outcome")).containsExactly("COMPLETED");
    assertThat(getState(attempts.at("/0/plan").asText())).isEqualTo("COMPLETED");
    assertThat(Files.readAllLines(dir.resolve("out.jsonl")).stream().map(CliScenario::parseJson))
        .containsExactlyElementsOf(runJson("events", table));
    assertThat(getColumn(runJson("events", table, "--entity", "attempt"), "type"))
        .containsExactly("attempt.started", "attempt.completed");
    assertThat(runText(buildServeArguments("--once"))).contains("Nothing was due");
  }

  @Test
  void theShownCommandRecreatesTheJob() {
    createTrips("trips");
    runJson("job", "create", table, "job", "sort=fare,ts", "layout=zorder", "every=5m");
    JsonNode settings = runJson("job", "alter", table, "job", "priority=-2").get("settings");
    String command = runText("job", "show", table, "job", "--command").strip();
    runJson("job", "drop", table, "job");
    runJson(Stream.of(command.split(" ")).skip(1).toArray());
    assertThat(runJson("job", "show", table, "job").get("settings")).isEqualTo(settings);
  }

  @Test
  void badInputChangesNothing() {
    createTrips("trips");
    assertRejected("Did you mean sort?", "job", "create", table, "job", "srot=fare");
    assertRejected("nope", "job", "create", table, "job", "sort=nope");
    assertRejected("cannot name a job", "job", "create", table, "sort=fare");
    assertRejected("without columns", "job", "create", table, "job", "layout=zorder");
    assertRejected(
        "has no setting insist-after",
        "job",
        "create",
        table,
        "job",
        "kind=maintenance",
        "insist-after=2");
    assertRejected("needs a NAME", "job", "show", table);
    assertRejected("no job 'job'", "job", "pause", table, "job");
    assertRejected("Did you mean instant.aborted?", "events", table, "--type", "aborted");
    assertRejected(
        "Did you mean events.interval?", buildServeArguments("--set", "event.interval=1s"));
    assertRejected("does not exist", buildServeArguments("--config", dir.resolve("none")));
    assertRejected("is not a port", buildServeArguments("--port", 80800));
    assertRejected("needs --port", buildServeArguments("--allow-host", "lake.example"));
    assertRejected(
        "Write zookeeper://127.0.0.1:2181/x", "queue", "--coordinator", "127.0.0.1:2181/x");
    assertRejected("is a file", "queue", "--coordinator", writeFile("plain.txt", ""));
    assertRejected("needs a server and a path", "queue", "--coordinator", "zookeeper://");
    assertRejected(
        "small.limit", "queue", "--coordinator", dir.resolve("queues"), "small.limit=-1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"%s\"|the quotes around",
        "%s  # for audits|the comment after",
        "%s-Zürich|is not UTF-8",
        "~/%s|starts with ~"
      })
  void aMalformedSettingsFileIsRejected(String path, String cause) {
    createTrips("trips");
    String settings =
        "# Zürich\npublisher.log.type=file\npublisher.log.path="
            + path.formatted(dir.resolve("out"));
    assertRejected(
        cause,
        buildServeArguments(
            "--once",
            "--config",
            writeBytes(dir.resolve("server.properties"), settings.getBytes(ISO_8859_1))));
  }

  @Test
  void followContinuesWhenEventsCannotBeStored() {
    createTrips("trips");
    AtomicInteger tries = new AtomicInteger();
    String failing =
        HookedTables.registerHooks(
            table,
            storage ->
                storage.addBeforeHook((operation, path) -> {
                  if (path.value().contains("staging")
                      && operation.equals("put")
                      && tries.incrementAndGet() > 0) {
                    throw new StorageException("The disk is away.", null);
                  }
                }));
    SignalHandler stop = new SignalHandler(_ -> {});
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    CompletableFuture<CommandResult> following =
        CompletableFuture.supplyAsync(() -> run(stop, out, "events", failing, "--follow"));
    try {
      for (int ts = 2; ts < 4; ts++) {
        String commit = runJson("ingest", table, writeTrips("ams", ts, 0, 1)).get("time").asText();
        tries.set(0);
        waitUntil(() -> following.isDone() || tries.get() > 0);
        runJson("events", table);
        waitUntil(() -> following.isDone() || out.toString(UTF_8).contains(commit));
      }
    } finally {
      stop.requestStop(2);
    }
    assertThat(following.join().assertExitCode(0).err()).contains("The disk is away");
  }

  @Test
  void queueShowsAndConfiguresAServerThatSigtermThenStops() throws Exception {
    createTrips("trips");
    Path queues = dir.resolve("queues");
    runJson("job", "create", table, "job");
    runJson("queue", "--coordinator", queues, "small.limit=0");
    try (ChildJvm server =
        ChildJvm.start(
            Main.class,
            Stream.of(buildServeArguments()).map(Object::toString).toArray(String[]::new))) {
      waitUntil(() ->
          runJson("queue", "--coordinator", queues)
              .at("/queues/0/waiters/0/job")
              .asText()
              .equals("job"));
      runJson("queue", "--coordinator", queues, "small.limit=1");
      waitUntil(() ->
          getColumn(runJson("job", "attempts", table, "job"), "outcome").contains("COMPLETED"));
      ProcessHandle.of(server.pid()).orElseThrow().destroy();
      assertThat(server.readLine()).isEqualTo("Stopped after 1 attempt.");
    }
    assertThat(runJson("queue", "--coordinator", queues).at("/queues/0/holders")).isEmpty();
  }
}
