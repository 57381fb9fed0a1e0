package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.giveway.testkit.SampleTables;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DoctorTest extends CliScenario {
  @Test
  void aHealthyTableHasNoFindings() {
    createTrips("trips");
    assertThat(runJson("doctor", table).get("findings")).isEmpty();
    assertThat(runText("doctor", table)).hasLineCount(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a_cow_v9_nomdt", "b_cow_v9_mdt", "e_cow_v8_crashed"})
  void suggestedCommandsRepairATableThatIsNotAdopted(String name) {
    table = SampleTables.unpackTable(name, dir);
    JsonNode rows = runJson("read", table);
    Map<Path, Integer> before = hashFiles();
    JsonNode findings =
        run("doctor", table, "--fix", "--json").assertExitCode(1).parseOutput().get("findings");
    assertThat(hashFiles()).isEqualTo(before);
    assertThat(getColumn(findings, "kind")).contains("DEAD_PLAN");

    for (String fix : getColumn(findings, "fix")) {
      for (String command : fix.split(" && ")) {
        runText((Object[]) command.substring("giveway ".length()).split(" "));
      }
    }
    assertThat(runJson("doctor", table).get("findings")).isEmpty();
    assertThat(runJson("read", table)).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource({"c_cow_v6,version 6", "d_mor_v9,run_compaction"})
  void unsupportedRepairsReferToHudi(String name, String fix) {
    assertThat(run("doctor", SampleTables.unpackTable(name, dir)).assertExitCode(1).out())
        .contains(fix);
  }

  @Test
  void fixReportsRepairedAndRemainingFindings() {
    createTrips("my trips");
    runJson("cancel", table, schedulePlan());
    writeBytes(table.resolve("ams/copy-0_0-0-0_20990101000000000.parquet"), new byte[1]);
    assertThat(run("doctor", table, "--fix").assertExitCode(1).out())
        .contains(
            "Mended: The clustering",
            "Fix:    mv -i '" + table + "/ams/copy-0_",
            "Left for you: 1 finding.");
  }
}
