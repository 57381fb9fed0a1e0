package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.giveway.testkit.SampleTables;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Hudi's Java client, on the Avro and Parquet releases that the command line ships. */
class HudiJavaClientTest extends CliScenario {
  private static final int COMMIT_COUNT = 10;

  @Test
  void updatesAndCompactsAMetadataTableWithStatisticsOfLogicalTypes() {
    table = SampleTables.unpackTable("b_cow_v9_mdt", dir);
    runJson("adopt", table, "--zone", "UTC");
    int rowCount = runJson("read", table).size();
    List<String> earlierCompactions = listMetadataCompactions();
    String fields =
        FIELDS
            + """
            ,{"name":"day","type":["null",{"type":"int","logicalType":"date"}],"default":null},
            {"name":"at","type":["null",{"type":"long","logicalType":"timestamp-micros"}],"default":null},
            {"name":"tip","type":["null",{"type":"bytes","logicalType":"decimal","precision":6,"scale":2}],"default":null}
            """;
    for (int index = 0; index < COMMIT_COUNT; index++) {
      String row =
          """
          {"id":"new%d","ts":1,"city":"ams","day":"2024-01-1%d","at":"2024-01-01T00:00:0%dZ","tip":1.2%d}
          """
              .formatted(index, index, index, index);
      runJson("ingest", table, writeFile("row.jsonl", row), "--schema", writeSchema(fields));
    }
    runJson("cluster", table, "--sort", "at");
    runJson("maintain", table);

    assertThat(listMetadataCompactions()).isNotEmpty().isNotEqualTo(earlierCompactions);
    assertThat(runJson("read", table)).hasSize(rowCount + COMMIT_COUNT);
    assertThat(runText("doctor", table)).contains("Nothing is stuck or damaged");
  }

  private List<String> listMetadataCompactions() {
    JsonNode timeline = runJson("timeline", table.resolve(".hoodie/metadata"));
    return timeline
        .valueStream()
        .filter(instant -> instant.get("action").asText().equals("commit"))
        .map(instant -> instant.get("time").asText())
        .toList();
  }
}
