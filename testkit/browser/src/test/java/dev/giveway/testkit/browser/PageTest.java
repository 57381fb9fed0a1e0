package dev.giveway.testkit.browser;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.giveway.Environment;
import dev.giveway.cli.Main;
import dev.giveway.clustering.Clustering;
import dev.giveway.service.Server;
import dev.giveway.service.admission.Admission;
import dev.giveway.service.admission.Coordinator;
import dev.giveway.service.jobs.Jobs;
import dev.giveway.service.web.Dashboard;
import dev.giveway.service.web.WebSettings;
import dev.giveway.table.Table;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.testkit.SampleTables;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Leaves its screenshots in {@code target/screenshots}. */
class PageTest {
  private static final String MARKUP =
      "<img src=x onerror=alert(1)><b id=bold>\"late\" & '</b></script>";

  private static Browser browser;
  @TempDir Path directory;

  @BeforeAll
  static void start() {
    browser = new Browser();
  }

  @AfterAll
  static void stop() {
    browser.close();
  }

  private JsonNode demo(String name) throws IOException {
    try (ChildJvm demo =
        ChildJvm.start(Main.class, "demo", directory.resolve(name).toString(), "--json")) {
      return new ObjectMapper().readTree(demo.readLine());
    }
  }

  private static Dashboard page() {
    return Dashboard.bind(new WebSettings("127.0.0.1", 0, List.of(), Map.of()));
  }

  @Test
  void uiDrawsTheDemosCancellationAndKeepsMarkupAsText() throws IOException {
    JsonNode demo = demo("trips");
    String plan = demo.get("abortedPlan").asText();
    try (ChildJvm ui = ChildJvm.start(Main.class, "ui", demo.get("table").asText(), "--json");
        Table table = Table.open(demo.get("table").asText())) {
      browser.open(new ObjectMapper().readTree(ui.readLine()).get("url").asText());
      assertThat(
              browser.<String>with(
                  ".arrow[data-to='" + plan + "']", arrow -> arrow.getDomAttribute("data-from")))
          .isEqualTo(demo.get("cancelledBy").asText());
      browser.resize(1300, 1500);
      browser.takeScreenshot("#picture", "cancellation");
      browser.resize(1440, 1600);
      browser.click(".bar[data-time='" + plan + "']");
      browser.awaitText("#details", "changes its file groups");
      browser.awaitText("#clustered", "After: 1 file");
      browser.awaitText("#findings", "Nothing is stuck");
      browser.takeScreenshot("body", "light");
      browser.setColorScheme("dark");
      browser.takeScreenshot("body", "dark");

      InstantTime next = Clustering.on(table).newPlan().schedule().orElseThrow().time();
      table.cancel(next, MARKUP);
      browser.click("#instants a[href*='" + next + "']");
      browser.awaitText("#details", MARKUP);
      assertThat(browser.countElements("main img, #bold, main script")).isZero();
      browser.resize(420, 2400);
      browser.takeScreenshot("body", "narrow");
      assertThat(browser.leave()).isEmpty();
    }
  }

  @Test
  void aServerShowsTablesJobsAttemptsAndQueues() throws IOException {
    String trips = demo("trips").get("table").asText();
    SampleTables.unpackTable("e_cow_v8_crashed", directory);
    Coordinator coordinator = Coordinator.inProcess();
    try (Dashboard page = page();
        Table table = Table.open(trips);
        Admission queues = new Admission(coordinator, Environment.system());
        Server server =
            Server.builder()
                .serve(directory.toString())
                .coordinator(coordinator)
                .listen(page)
                .build()) {
      Jobs.on(table).create("sorted", Map.of("sort", "fare"));
      queues.configure(Map.of("small.limit", "0"));
      page.show(server.view());
      server.start();
      browser.open(page.uri());
      browser.awaitText("#findings", "giveway");
      browser.awaitText("#queues", "sorted");
      browser.takeScreenshot("body", "findings");
      browser.click("nav a[href*='trips']");
      queues.configure(Map.of("small.limit", "1"));
      browser.awaitText("#attempts", "completed");
      browser.resize(1440, 2000);
      browser.takeScreenshot("body", "server");
      // A table that the server has yet to open is not found.
      assertThat(browser.leave()).allMatch(error -> error.contains("404"));
    }
  }

  private boolean followsDrag(int pixels) {
    browser.awaitDrawing();
    int left = browser.with(".bar.chosen", bar -> bar.getRect().x);
    browser.drag("#chart", pixels);
    browser.awaitDrawing();
    int moved = browser.with(".bar.chosen", bar -> bar.getRect().x) - left;
    return Math.abs(moved - pixels) <= 2;
  }

  @Test
  void tenThousandInstantsAreDrawnWithFewShapes() throws IOException {
    JsonNode demo = demo("trips");
    try (Dashboard page = page();
        Table table = Table.open(demo.get("table").asText())) {
      TableInstant first = table.timeline().commits().get(0);
      byte[] commit = table.storage().read(first.latestFile().path()).orElseThrow();
      Instant end = first.time().moment(ZoneOffset.UTC).orElseThrow();
      for (int i = table.timeline().instants().size(); i < 10_000; i++) {
        Instant start = end.minusSeconds(60L * i);
        Files.write(
            directory.resolve(
                "trips/.hoodie/timeline/"
                    + InstantTime.at(start, ZoneOffset.UTC)
                    + "_"
                    + InstantTime.at(start.plusSeconds(20 + i % 70), ZoneOffset.UTC)
                    + ".commit"),
            commit);
      }
      page.show(table);
      browser.open(page.uri());
      browser.awaitText("#count", "10,000 instants");
      browser.click("#all");
      browser.awaitText("#instants", "And 9,8");
      assertThat(browser.countElements(".bar")).isBetween(100, 2000);
      browser.takeScreenshot("#timeline", "large");
      browser.click("#earlier");
      browser.awaitText("#details", demo.get("abortedPlan").asText());
      // The page redraws by itself, so a measurement can be overtaken and is then taken again.
      browser.with("#chart", chart -> followsDrag(100) && followsDrag(-100));
      assertThat(browser.leave()).isEmpty();
    }
  }
}
