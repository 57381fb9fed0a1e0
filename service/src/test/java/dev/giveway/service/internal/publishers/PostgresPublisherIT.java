package dev.giveway.service.internal.publishers;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.service.ServerSettings;
import dev.giveway.service.ServiceScenario;
import dev.giveway.service.Trips;
import dev.giveway.service.events.Event;
import dev.giveway.service.events.EventBatch;
import dev.giveway.service.events.Publisher;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The JDBC publisher on a real PostgreSQL. Each test has its own schema and a role of that name.
 */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PostgresPublisherIT extends ServiceScenario {
  private final String url =
      "jdbc:postgresql://%s:%s/%s"
          .formatted(getVariable("PGHOST"), getVariable("PGPORT"), getVariable("PGDATABASE"));
  private final String role = "giveway_" + UUID.randomUUID().toString().replace("-", "");
  private final String password = UUID.randomUUID().toString();
  private final String eventTable = role + ".giveway_events";
  private Connection admin;

  @BeforeEach
  void createRole() throws SQLException {
    admin = DriverManager.getConnection(url, getVariable("PGUSER"), getVariable("PGPASSWORD"));
    execute(
        "CREATE ROLE %1$s LOGIN PASSWORD '"
            + password
            + "'; CREATE SCHEMA %1$s; GRANT ALL ON SCHEMA %1$s TO %1$s");
    Trips.writeFiles(table, "ams", 3);
  }

  @AfterEach
  void dropRole() throws SQLException {
    try (Connection connection = admin) {
      execute("DROP SCHEMA %1$s CASCADE; DROP ROLE %1$s");
    }
  }

  @Test
  void serverCreatesTheTableAndStoresEveryEventOnce() throws Exception {
    jobs.create("job", Map.of());
    jobs.alter("job", parseSettings("partitions=ams,'); DROP TABLE x; --東京"));
    Map<String, String> serverSettings =
        getSettings().entrySet().stream()
            .collect(
                Collectors.toMap(entry -> "publisher.db." + entry.getKey(), Map.Entry::getValue));
    assertThat(
            newServerBuilder(clock)
                .settings(ServerSettings.of(serverSettings, Map.of("SECRET", password)))
                .build()
                .runOnce(() -> false))
        .isEmpty();
    assertThat(query("body")).isEqualTo(log.after(0).map(Event::toJson).toList());

    EventBatch batch = collectBatch();
    createPublisher().publish(batch);
    assertThat(query("body::jsonb ->> 'id'"))
        .isEqualTo(batch.events().stream().map(Event::id).toList());
    assertThat(query("event_type")).contains("job.altered", "attempt.completed");
  }

  @Test
  void serversThatStartTogetherAllDeliver() throws Exception {
    List<Event> events = collectBatch().events();
    CyclicBarrier start = new CyclicBarrier(events.size());
    List<Callable<Boolean>> deliveries = new ArrayList<>();
    for (Event event : events) {
      Publisher publisher = createPublisher();
      deliveries.add(() -> {
        start.await();
        publisher.publish(new EventBatch(event.id(), event.table(), List.of(event)));
        return true;
      });
    }
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      for (Future<Boolean> delivery : threads.invokeAll(deliveries)) {
        delivery.get();
      }
    }
    assertThat(query("id")).hasSameSizeAs(events);
  }

  @Test
  void roleThatMayNotCreateTablesUsesOneAndAMissingGrantIsNamed() throws Exception {
    EventBatch batch = collectBatch();
    createPublisher().publish(batch);
    execute(
        "ALTER TABLE %2$s OWNER TO CURRENT_USER; TRUNCATE %2$s; REVOKE CREATE ON SCHEMA %1$s FROM %1$s");
    assertThatThrownBy(() -> createPublisher().publish(batch))
        .hasMessageContaining("permission denied for table giveway_events");

    execute("GRANT SELECT, INSERT, DELETE ON %2$s TO %1$s");
    createPublisher().publish(batch);
    assertThat(query("id")).hasSameSizeAs(batch.events());
  }

  @Test
  void failedBatchChangesNoRow() throws Exception {
    EventBatch batch = collectBatch();
    createPublisher().publish(batch);
    execute("ALTER TABLE %2$s ADD CONSTRAINT early CHECK (sequence_number < 3) NOT VALID");
    assertThatThrownBy(() -> createPublisher().publish(batch)).hasMessageContaining("early");
    assertThat(query("id")).hasSameSizeAs(batch.events());
  }

  @Test
  void commitThatGetsNoReplyTimesOut() throws Exception {
    EventBatch batch = collectBatch();
    createPublisher().publish(batch);
    execute(
        "CREATE FUNCTION %1$s.block() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';"
            + " CREATE CONSTRAINT TRIGGER block AFTER INSERT ON %2$s INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION %1$s.block();"
            + " SELECT pg_advisory_lock(1)");
    try {
      assertThatThrownBy(() -> createPublisher("timeout=1s").publish(batch))
          .hasMessageContaining("I/O error");
    } finally {
      execute("SELECT pg_advisory_unlock(1)");
    }
  }

  @Test
  void wrongPasswordIsReportedAndNotPrinted() throws Exception {
    execute("ALTER ROLE %1$s PASSWORD 'other'");
    assertThatThrownBy(() -> createPublisher().publish(collectBatch()))
        .hasMessageContaining("password authentication failed")
        .hasMessageNotContaining(password);
  }

  private static String getVariable(String name) {
    return requireNonNull(
        System.getenv(name), name + " is not set. Run Maven under pg_virtualenv.");
  }

  private Map<String, String> getSettings(String... overrides) {
    Map<String, String> values =
        new HashMap<>(
            parseSettings("type=jdbc", "url=" + url, "user=" + role, "password-env=SECRET"));
    values.putAll(parseSettings(overrides));
    return values;
  }

  private Publisher createPublisher(String... overrides) {
    return Publishers.createSubscription("db", getSettings(overrides), Map.of("SECRET", password))
        .publisher();
  }

  private EventBatch collectBatch() {
    log.collect();
    return new EventBatch("batch", storage.location(), log.after(0).toList());
  }

  /** In {@code sql}, {@code %1$s} is the role and its schema, and {@code %2$s} the event table. */
  private void execute(String sql) throws SQLException {
    try (Statement statement = admin.createStatement()) {
      statement.execute(sql.formatted(role, eventTable));
    }
  }

  private List<String> query(String expression) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Statement statement = admin.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT " + expression + " FROM " + eventTable + " ORDER BY sequence_number")) {
      while (rows.next()) {
        values.add(rows.getString(1));
      }
    }
    return values;
  }
}
