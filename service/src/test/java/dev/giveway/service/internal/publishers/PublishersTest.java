package dev.giveway.service.internal.publishers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import com.sun.net.httpserver.HttpServer;
import dev.giveway.service.ServiceScenario;
import dev.giveway.service.events.Event;
import dev.giveway.service.events.EventBatch;
import dev.giveway.service.events.EventType;
import dev.giveway.service.events.Publisher;
import dev.giveway.timeline.InstantTime;
import jakarta.jms.Connection;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.mail.internet.MimeMessage;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublishersTest extends ServiceScenario {
  private static final String SECRET = "s3cr3t-value";
  private static final String REASON = "'); DROP TABLE x; --\r\nBcc: \"é\"";

  @TempDir Path dir;

  private final EventBatch batch =
      new EventBatch("a-1-2", "file:/trips", List.of(createEvent(1), createEvent(2)));

  private static Event createEvent(int number) {
    return new Event(
        "a-" + number,
        number,
        "file:/trips",
        Instant.EPOCH,
        "cancel",
        EventType.CANCEL_REQUESTED,
        Optional.of(InstantTime.of("20270601000000000")),
        Optional.empty(),
        Map.of("reason", REASON));
  }

  private static Publisher createPublisher(String... assignments) {
    return Publishers.createSubscription(
            "out",
            parseSettings(assignments),
            Map.of("SECRET", SECRET, "BAD_URL", "jdbc:sqlite:/no/" + SECRET + "/x.db"))
        .publisher();
  }

  @Test
  void filePublisherWritesWholeLinesAfterATruncatedOne() throws Exception {
    Path file = Files.writeString(dir.resolve("events.jsonl"), "{\"id\":\"cut");
    createPublisher("type=file", "path=" + file).publish(batch);
    assertThat(Files.readAllLines(file))
        .containsExactly("{\"id\":\"cut", createEvent(1).toJson(), createEvent(2).toJson());
    assertThat(createEvent(1).toJson())
        .contains(
            "\"type\":\"cancel.requested\"",
            "\"instant\":\"20270601000000000\"",
            "\"time\":\"1970-01-01T00:00:00Z\"");
  }

  @Test
  void aWebhookAcknowledgesOnlyWith2xx() throws Exception {
    Deque<Integer> answers = new ArrayDeque<>(List.of(503, 302, 204));
    List<String> requests = new CopyOnWriteArrayList<>();
    HttpServer http = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    http.createContext(
        "/hook",
        exchange -> {
          requests.add(
              exchange.getRequestHeaders().getFirst("Authorization")
                  + exchange.getRequestHeaders().getFirst("Idempotency-Key")
                  + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.getResponseHeaders().add("Location", "/hook");
          exchange.sendResponseHeaders(answers.remove(), -1);
          exchange.close();
        });
    http.start();
    try {
      Publisher webhook =
          createPublisher(
              "type=webhook",
              "url=http://127.0.0.1:" + http.getAddress().getPort() + "/hook",
              "token-env=SECRET");
      assertThatThrownBy(() -> webhook.publish(batch)).hasMessageContaining("503");
      assertThatThrownBy(() -> webhook.publish(batch)).hasMessageContaining("302");
      webhook.publish(batch);
    } finally {
      http.stop(0);
    }
    assertThat(requests).hasSize(3).containsOnly("Bearer " + SECRET + "a-1-2" + batch.toJson());
  }

  @Test
  void aDatabaseKeepsOneRowForAnEventThatComesTwice() throws Exception {
    String url = "jdbc:sqlite:" + dir.resolve("events.db");
    Publisher jdbc = createPublisher("type=jdbc", "url=" + url);
    jdbc.publish(batch);
    jdbc.publish(batch);
    List<String> bodies = new ArrayList<>();
    try (java.sql.Connection connection = DriverManager.getConnection(url);
        ResultSet rows =
            connection
                .createStatement()
                .executeQuery("SELECT body FROM giveway_events ORDER BY sequence_number")) {
      while (rows.next()) {
        bodies.add(rows.getString(1));
      }
    }
    assertThat(bodies).containsExactly(createEvent(1).toJson(), createEvent(2).toJson());
  }

  @Test
  void aBrokerGetsAMessageForEachEvent() throws Exception {
    BrokerService broker = new BrokerService();
    broker.setBrokerName("test");
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.setUseShutdownHook(false);
    broker.setDataDirectoryFile(dir.toFile());
    TransportConnector connector = broker.addConnector("tcp://127.0.0.1:0");
    broker.start();
    String url = "tcp://127.0.0.1:" + connector.getConnectUri().getPort();
    try (Connection connection = new ActiveMQConnectionFactory(url).createConnection()) {
      createPublisher(
              "type=jms",
              "url=" + url,
              "queue=events",
              "context-factory=org.apache.activemq.jndi.ActiveMQInitialContextFactory")
          .publish(batch);
      connection.start();
      Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      MessageConsumer consumer =
          session.createConsumer(session.createQueue("events"), "type = 'cancel.requested'");
      for (Event event : batch.events()) {
        assertThat(consumer.receive(60_000).getBody(String.class)).isEqualTo(event.toJson());
      }
    } finally {
      broker.stop();
    }
  }

  @Test
  void mailIsSentWithALoginAndNeverInTheClearUnasked() throws Exception {
    GreenMail smtp =
        new GreenMail(
            new ServerSetup(0, "127.0.0.1", ServerSetup.PROTOCOL_SMTP)
                .dynamicPort()
                .startTlsEnabled(false));
    smtp.start();
    try {
      smtp.setUser("giveway@example.test", "giveway", SECRET);
      Function<String, Publisher> mail =
          tls ->
              createPublisher(
                  "type=email",
                  "host=127.0.0.1",
                  "port=" + smtp.getSmtp().getPort(),
                  tls,
                  "from=giveway@example.test",
                  "to=ops@example.test",
                  "user=giveway",
                  "password-env=SECRET");
      assertThatThrownBy(() -> mail.apply("tls=").publish(batch)).hasMessageContaining("STARTTLS");
      mail.apply("tls=off").publish(batch);
      MimeMessage[] received = smtp.getReceivedMessages();
      assertThat(received).hasSize(1);
      assertThat(received[0].getSubject())
          .isEqualTo("Giveway: cancel.requested and 1 more on file:/trips");
      assertThat(received[0].getContent().toString().strip())
          .hasLineCount(2)
          .contains("a-1", "a-2", "é");
    } finally {
      smtp.stop();
    }
  }

  @Test
  void secretsComeOnlyFromTheEnvironmentAndAreNeverShown() {
    for (String assignment :
        List.of(
            "token=" + SECRET,
            "token-env=" + SECRET,
            "url=https://me:" + SECRET + "@example.test/",
            "url=https://example.test/?token=" + SECRET,
            "timeout-env=SECRET")) {
      assertThatThrownBy(() -> createPublisher("type=webhook", assignment))
          .hasMessageContaining("cannot be used")
          .hasMessageNotContaining(SECRET)
          .hasNoCause();
    }
    assertThatThrownBy(() -> createPublisher("type=jdbc", "url-env=BAD_URL").publish(batch))
        .hasMessageContaining("***")
        .hasMessageNotContaining(SECRET)
        .hasNoCause();
  }

  @Test
  void settingsThatCannotWorkAreRejectedAtOnce() {
    assertThatThrownBy(() -> createPublisher("type=pigeon"))
        .hasMessageContaining("email, file, jdbc, jms, webhook");
    assertThatThrownBy(() -> createPublisher("type=file", "pth=x"))
        .hasMessageContaining("Did you mean path?");
    assertThatThrownBy(() -> createPublisher("type=file", "path=x", "types=instant.abort"))
        .hasMessageContaining("instant.aborted");
    assertThatThrownBy(
            () -> createPublisher("type=jdbc", "url=jdbc:sqlite::memory:", "table=x; DROP"))
        .hasMessageContaining("plain name");
    assertThatThrownBy(() -> createPublisher("type=jdbc", "url=jdbc:none:x"))
        .hasMessageContaining("GIVEWAY_CLASSPATH");
    assertThatThrownBy(() -> createPublisher("type=webhook", "url=file:///x"))
        .hasMessageContaining("http or https");
  }
}
