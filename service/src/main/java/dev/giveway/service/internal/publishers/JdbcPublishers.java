package dev.giveway.service.internal.publishers;

import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.service.events.Event;
import dev.giveway.service.events.EventBatch;
import dev.giveway.service.events.Publisher;
import dev.giveway.service.publishers.PublisherFactory;
import dev.giveway.service.support.Values;
import dev.giveway.timeline.InstantTime;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Keeps one row for each event. A batch is one transaction, and sending it again adds no rows. */
public final class JdbcPublishers implements PublisherFactory {
  private static final Setting<String> TABLE =
      new Setting<>(
          "table", "giveway_events", JdbcPublishers::parseIdentifier, "The database's table.");

  @Override
  public String type() {
    return "jdbc";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(Publishers.URL, Publishers.USER, Publishers.PASSWORD, TABLE, Publishers.TIMEOUT);
  }

  @Override
  public Publisher create(Values values) {
    String url = Publishers.getRequired(values, Publishers.URL);
    try {
      DriverManager.getDriver(url);
    } catch (SQLException e) {
      throw GivewayException.refused(
          "No JDBC driver accepts its url. Name the driver's jar in GIVEWAY_CLASSPATH.");
    }
    Properties credentials = new Properties();
    Stream.of(Publishers.USER, Publishers.PASSWORD)
        .filter(setting -> !values.get(setting).isEmpty())
        .forEach(setting -> credentials.put(setting.key(), values.get(setting)));
    int timeoutSeconds = (int) Math.max(1, values.get(Publishers.TIMEOUT).toSeconds());
    return batch -> {
      try (Connection connection = DriverManager.getConnection(url, credentials)) {
        setNetworkTimeout(connection, timeoutSeconds);
        createIfMissing(connection, values.get(TABLE), timeoutSeconds);
        connection.setAutoCommit(false);
        insertBatch(connection, values.get(TABLE), timeoutSeconds, batch);
        connection.commit();
      }
    };
  }

  /** Probes first, so that a user without the CREATE privilege can use an existing table. */
  private static void createIfMissing(Connection connection, String table, int timeoutSeconds)
      throws SQLException {
    String probe = "SELECT id FROM " + table + " WHERE 1 = 0";
    if (tryExecute(connection, probe, timeoutSeconds).isEmpty()) {
      return;
    }
    Optional<SQLException> createFailure =
        tryExecute(
            connection,
            "CREATE TABLE "
                + table
                + " (id VARCHAR(64) PRIMARY KEY, table_location TEXT, sequence_number BIGINT, event_time VARCHAR(40),"
                + " event_type VARCHAR(40), instant VARCHAR(32), job VARCHAR(64), body TEXT)",
            timeoutSeconds);
    // Another server may have created it meanwhile.
    Optional<SQLException> readFailure =
        createFailure.flatMap(failure -> tryExecute(connection, probe, timeoutSeconds));
    if (readFailure.isPresent()) {
      throw new SQLException(
          "Cannot read the table %s (%s) or create it (%s)."
              .formatted(
                  table, readFailure.get().getMessage(), createFailure.orElseThrow().getMessage()));
    }
  }

  private static Optional<SQLException> tryExecute(
      Connection connection, String sql, int timeoutSeconds) {
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(timeoutSeconds);
      statement.execute(sql);
      return Optional.empty();
    } catch (SQLException e) {
      return Optional.of(e);
    }
  }

  /** Bounds what a statement's timeout does not: the commit, and a server that stops replying. */
  private static void setNetworkTimeout(Connection connection, int timeoutSeconds)
      throws SQLException {
    try {
      connection.setNetworkTimeout(
          Runnable::run,
          (int) Math.min(Integer.MAX_VALUE, 2 * TimeUnit.SECONDS.toMillis(timeoutSeconds)));
    } catch (SQLFeatureNotSupportedException e) {
      // Such a driver takes its timeouts from the URL.
    }
  }

  private static void insertBatch(
      Connection connection, String table, int timeoutSeconds, EventBatch batch)
      throws SQLException {
    try (PreparedStatement delete =
            connection.prepareStatement("DELETE FROM " + table + " WHERE id = ?");
        PreparedStatement insert =
            connection.prepareStatement(
                "INSERT INTO "
                    + table
                    + " (id, table_location, sequence_number, event_time, event_type, instant, job, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?)")) {
      for (Event event : batch.events()) {
        delete.setString(1, event.id());
        delete.addBatch();
        insert.setString(1, event.id());
        insert.setString(2, event.table());
        insert.setLong(3, event.sequence());
        insert.setString(4, event.time().toString());
        insert.setString(5, event.type().word());
        insert.setString(6, event.instant().map(InstantTime::value).orElse(null));
        insert.setString(7, event.job().orElse(null));
        insert.setString(8, event.toJson());
        insert.addBatch();
      }
      for (PreparedStatement statement : List.of(delete, insert)) {
        statement.setQueryTimeout(timeoutSeconds);
        statement.executeBatch();
      }
    }
  }

  private static String parseIdentifier(String text) {
    if (!text.matches("[A-Za-z]\\w{0,62}(\\.[A-Za-z]\\w{0,62})?")) {
      throw GivewayException.refused(
          "'" + text + "' is not a plain name such as events or ops.events.");
    }
    return text;
  }
}
