package dev.giveway.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.giveway.Environment;
import dev.giveway.clustering.Clustering;
import dev.giveway.clustering.ClusteringAttempt;
import dev.giveway.clustering.Rewriter;
import dev.giveway.internal.journal.JournalReader;
import dev.giveway.lock.LockProvider;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.service.Server;
import dev.giveway.service.Trips;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Operation;
import dev.giveway.table.Outcome;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import dev.giveway.timeline.InstantTime;
import java.io.IOException;
import java.net.Socket;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DashboardTest {
  private static final String TOKEN = "correct-horse-battery";

  @TempDir Path directory;
  private Table table;
  private Dashboard page;

  private record HttpResult(int status, String headers, String body) {
    JsonNode json() throws IOException {
      assertThat(status).as(body).isEqualTo(200);
      return new ObjectMapper().readTree(body);
    }
  }

  @BeforeEach
  void create() {
    table = Trips.create(Table.builder(directory.resolve("trips").toString()));
    Trips.writeFiles(table, "ams", 3);
  }

  @AfterEach
  void close() {
    if (page != null) {
      page.close();
    }
    table.close();
  }

  private void bind(Map<String, String> variables) {
    page = Dashboard.bind(new WebSettings("127.0.0.1", 0, List.of("Lake.example"), variables));
  }

  private void show() {
    bind(Map.of());
    page.show(table);
  }

  private HttpResult sendRequest(String request, String... headers) throws IOException {
    try (Socket socket = new Socket(page.uri().getHost(), page.uri().getPort())) {
      socket
          .getOutputStream()
          .write(
              (request + " HTTP/1.0\r\n" + String.join("\r\n", headers) + "\r\n\r\n")
                  .getBytes(UTF_8));
      String[] parts =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      return new HttpResult(Integer.parseInt(parts[0].substring(9, 12)), parts[0], parts[1]);
    }
  }

  private HttpResult get(String target) throws IOException {
    HttpResult answer = sendRequest("GET " + target, "Host: localhost");
    return answer.status() == 202 ? get(target) : answer;
  }

  private HttpResult callApi(String name, String more) throws IOException {
    return get(
        "/api/" + name + "?table=" + URLEncoder.encode(table.storage().location(), UTF_8) + more);
  }

  private double getMetric(String name) throws IOException {
    String body = get("/metrics").body();
    while (!body.matches("(?s).*giveway_table_readable\\S* 1.0.*")) {
      body = get("/metrics").body();
    }
    Matcher line = Pattern.compile("(?m)^giveway_" + name + "\\S* (\\S+)$").matcher(body);
    assertThat(line.find()).as(body).isTrue();
    return Double.parseDouble(line.group(1));
  }

  private InstantTime createConflictingWrite() {
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      Trips.upsert(table, "ams0", 7);
      assertThatThrownBy(() -> write.declarePartitions(List.of("ams")))
          .isInstanceOf(ConflictException.class);
      write.abandon();
      return write.instant();
    }
  }

  private Outcome.Aborted createCancelledPlan() {
    Clustering clustering = Clustering.on(table);
    try (ClusteringAttempt attempt =
        clustering.begin(clustering.newPlan().schedule().orElseThrow())) {
      attempt.rewrite(Rewriter.parquet());
      Trips.upsert(table, "ams1", 8);
      return (Outcome.Aborted) attempt.finish();
    }
  }

  @Test
  void itAnswersOnlyToItsOwnNames() throws IOException {
    show();
    for (String host : List.of("localhost:80", "127.0.0.1", "[::1]:8080", "LAKE.example")) {
      assertThat(sendRequest("GET /", "Host: " + host).status()).as(host).isEqualTo(200);
    }
    for (String header :
        List.of("Host: other.example", "Host: 127.0.0.1.other.example", "Accept: */*")) {
      assertThat(sendRequest("GET /api/overview", header).status()).as(header).isEqualTo(403);
    }
  }

  @Test
  void aTokenGuardsAllButTheProbe() throws IOException {
    bind(Map.of(WebSettings.TOKEN_VARIABLE, TOKEN + "\n"));
    assertThat(get("/health").status()).isEqualTo(503);
    page.show(table);
    assertThat(get("/health").body()).isEqualTo("{\"status\":\"up\"}");
    for (String path : List.of("/", "/metrics", "/api/overview")) {
      for (String wrong : List.of("", "Bearer", "Bearer " + TOKEN + "s", "Basic !", TOKEN)) {
        assertThat(
                sendRequest("GET " + path, "Host: localhost", "Authorization: " + wrong).status())
            .isEqualTo(401);
      }
      for (String right :
          List.of(
              "Bearer " + TOKEN,
              "Basic " + Base64.getEncoder().encodeToString(("me:" + TOKEN).getBytes(UTF_8)))) {
        HttpResult answer =
            sendRequest("GET " + path, "Host: localhost", "Authorization: " + right);
        assertThat(answer.status()).isEqualTo(200);
        assertThat(answer.toString()).doesNotContain(TOKEN);
      }
    }
  }

  @Test
  void unsafeSettingsAreRejectedBeforeAnyPortIsTaken() {
    assertThatThrownBy(() -> new WebSettings("0.0.0.0", 0, List.of(), Map.of()))
        .hasMessageContaining("needs a token");
    assertThatThrownBy(() ->
            new WebSettings(
                "127.0.0.1", 0, List.of(), Map.of(WebSettings.TOKEN_VARIABLE, "hunter2")))
        .hasMessageContaining("16 to")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> new WebSettings("127.0.0.1", 0, List.of("lake:80"), Map.of()))
        .hasMessageContaining("no port");
  }

  @Test
  void itServesItsOwnFilesAndTablesAndChangesNothing() throws IOException {
    show();
    long slot = new JournalReader(table.storage()).findLastSlot();
    assertThat(get("/").headers()).contains("default-src 'none'").doesNotContain("unsafe");
    assertThat(sendRequest("POST /", "Host: localhost").status()).isEqualTo(405);
    assertThat(get("/Dashboard.class").status()).isEqualTo(404);
    assertThat(get("/api/timeline?table=" + directory).status()).isEqualTo(404);
    assertThat(callApi("instant", "&time=soon").status()).isEqualTo(400);
    assertThat(callApi("instant", "&time=1").status()).isEqualTo(404);
    assertThat(callApi("sizes", "").json().at("/partitions/0/files").asInt()).isEqualTo(3);
    assertThat(callApi("findings", "").json()).isEmpty();
    assertThat(getMetric("pending_instants")).isZero();
    assertThat(new JournalReader(table.storage()).findLastSlot()).isEqualTo(slot);
  }

  @Test
  void barsLinkPlansAndLostWritesToTheWritersThatWon() throws IOException {
    Outcome.Aborted plan = createCancelledPlan();
    InstantTime loser = createConflictingWrite();
    show();
    Map<String, JsonNode> bars =
        callApi("timeline", "")
            .json()
            .get("bars")
            .valueStream()
            .collect(Collectors.toMap(bar -> bar.get("time").asText(), bar -> bar));
    assertThat(bars.get(plan.time().value()).get("cancelledBy").asText())
        .isEqualTo(plan.requestedBy().value());
    assertThat(bars.get(bars.get(loser.value()).get("lostTo").asText()).get("state").asText())
        .isEqualTo("COMPLETED");
  }

  @Test
  void metricsCountEachThingOnceEvenIfItWasArchivedUnseen() throws IOException {
    table.configure(
        Map.of(
            "archive.keep",
            "1",
            "housekeeping.min-age",
            "0",
            "retention",
            "1commits",
            "abort.grace",
            "0"));
    createCancelledPlan();
    Environment.system().sleep(Duration.ofMillis(50));
    show();
    assertThat(getMetric("cancellations_total")).isZero();
    InstantTime plan = createCancelledPlan().time();
    long wasted =
        table
            .store()
            .getInstantReader()
            .readAbortRecord(table.timeline().find(plan).orElseThrow())
            .orElseThrow()
            .deletedBytes();
    createConflictingWrite();
    for (int round = 1; round <= 2; round++) {
      IntStream.range(0, 4).forEach(fare -> Trips.upsert(table, "ams2", fare));
      Maintenance.on(table).run();
      assertThat(table.timeline().find(plan)).isEmpty();
      assertThat(getMetric("commits_total\\{kind=\"write\"")).isEqualTo(2 + 4 * round);
      assertThat(getMetric("cancellations_total")).isEqualTo(1);
      assertThat(getMetric("conflicts_total")).isEqualTo(1);
      assertThat(getMetric("wasted_bytes_total")).isPositive().isEqualTo(wasted);
    }
    assertThat(callApi("timeline", "").body()).doesNotContain(plan.value());
    assertThat(callApi("timeline", "&history").json().get("bars").findValuesAsText("time"))
        .contains(plan.value());
  }

  @Test
  void metricsShowAnotherProcesssLockWaitAndPendingAge() throws IOException {
    show();
    CompletableFuture<Write> waiting;
    try (Table other = Table.open(table.storage().location())) {
      try (LockProvider.Lease held =
          table.store().getTransactionManager().acquireLock(Duration.ofSeconds(30))) {
        waiting = CompletableFuture.supplyAsync(() -> other.beginWrite(Operation.UPSERT));
        Environment.system().sleep(Duration.ofMillis(500));
      }
      try (Write write = waiting.join()) {
        assertThat(getMetric("lock_wait_seconds_count")).isEqualTo(1);
        assertThat(getMetric("lock_wait_seconds_sum")).isPositive();
        assertThat(getMetric("oldest_pending_age_seconds")).isPositive();
      }
    }
    assertThat(getMetric("oldest_pending_age_seconds")).isZero();
  }

  @Test
  void aServersJobsAttemptsAndQueuesAreShown() throws IOException {
    Jobs.on(table).create("merge", Map.of());
    bind(Map.of());
    try (Server server = Server.builder().serve(table).listen(page).build()) {
      page.show(server.view());
      assertThat(server.runOnce(() -> false)).isEmpty();
      assertThat(callApi("jobs", "").json().at("/0/name").asText()).isEqualTo("merge");
      assertThat(callApi("attempts", "&job=merge").json().at("/0/outcome").asText())
          .isEqualTo("COMPLETED");
      assertThat(getMetric("attempts_total\\{outcome=\"completed\"")).isEqualTo(1);
      assertThat(getMetric("commits_total\\{kind=\"service\"")).isEqualTo(1);
      assertThat(getMetric("queue_depth")).isZero();
    }
  }
}
