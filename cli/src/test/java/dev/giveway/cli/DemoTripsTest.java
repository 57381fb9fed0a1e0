package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.giveway.table.Table;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemoTripsTest extends CliScenario {
  @ParameterizedTest
  @CsvSource({"insert,doubled", "upsert,not the newest", "delete,lacks 1 row"})
  void theModelDetectsIncorrectRows(String operation, String complaint) {
    table = dir.resolve("demo");
    try (Table demo = Table.create(table.toString(), DemoTrips.DEFINITION)) {
      DemoTrips trips = new DemoTrips(demo);
      trips.upsert(List.of("ams"), 0, 3);
      assertThat(trips.verifyRows()).isEqualTo(3);
      ObjectNode row = (ObjectNode) runJson("read", table).get(0);
      runJson(
          "ingest",
          table,
          writeFile("row.jsonl", (operation.equals("upsert") ? row.put("ts", 9) : row).toString()),
          "--op",
          operation);
      assertThatThrownBy(trips::verifyRows).hasMessageContaining(complaint);
    }
  }
}
