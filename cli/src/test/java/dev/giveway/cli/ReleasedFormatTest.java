package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.testkit.SampleTables;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A table that the first release wrote, with a job, events, history and two pending plans. */
class ReleasedFormatTest extends CliScenario {
  private static final String ABORTED = "20270104145104964";
  private static final String CANCELLED = "20270104145116728";
  private static final List<String> ROWS =
      List.of(
          "{\"id\":\"a\",\"city\":\"ams\",\"fare\":3}",
          "{\"id\":\"b\",\"city\":\"ams\",\"fare\":2}",
          "{\"id\":\"c\",\"city\":\"sfo\",\"fare\":7}",
          "{\"id\":\"d\",\"city\":\"sfo\",\"fare\":5}",
          "{\"id\":\"e\",\"city\":\"ams\",\"fare\":6}");

  @BeforeEach
  void unpackTable() {
    table = SampleTables.unpackTable("format-1", dir);
  }

  @Test
  void everythingThatItStoredIsRead() {
    assertThat(runText("read", table).lines()).containsExactlyInAnyOrderElementsOf(ROWS);
    assertThat(runJson("timeline", table, "--history")).hasSize(14);
    assertThat(runText("show", table, ABORTED)).contains("ABORTED", "20270104145106068");
    assertThat(runText("show", table, CANCELLED)).contains("20270104145117889");
    assertThat(runText("job", "show", table, "tidy")).contains("fare", "15m");
    assertThat(runText("job", "attempts", table, "tidy")).contains("20270104145109577");
    assertThat(runText("events", table).lines()).hasSizeGreaterThanOrEqualTo(44);
  }

  @Test
  void itsJobAndItsPlansResume() {
    runText("job", "run", table, "tidy");
    runText("serve", table, "--once");
    runText("maintain", table);

    assertThat(getState(CANCELLED)).isEqualTo("ABORTED");
    assertThat(runText("files", table).lines().filter(line -> line.contains(".parquet")))
        .hasSize(2);
    assertThat(runText("read", table).lines()).containsExactlyInAnyOrderElementsOf(ROWS);
  }
}
