package dev.giveway.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.table.Table;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.SampleTables;
import dev.giveway.timeline.InstantTime;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads and changes tables that Apache Hudi wrote. */
class HudiTablesTest {
  @TempDir Path directory;

  private Table openTable(String name) {
    return Table.builder(SampleTables.unpackTable(name, directory).toString())
        .environment(ManualEnvironment.startNow())
        .open();
  }

  @ParameterizedTest
  @ValueSource(strings = {"a_cow_v9_nomdt", "b_cow_v9_mdt", "c_cow_v6", "e_cow_v8_crashed"})
  void readsTheRowsThatHudiReported(String name) {
    try (Table table = openTable(name)) {
      JsonNode expected = SampleTables.readExpectations(name);
      List<String> keys = TestTable.readColumns(table, "id");
      assertThat(keys)
          .hasSize(expected.get("snapshotRowCount").asInt())
          .isEqualTo(TestTable.readColumns(table, MetaColumns.RECORD_KEY));
      assertThat(Set.copyOf(keys)).hasSize(expected.get("distinctKeyCount").asInt());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a_cow_v9_nomdt", "e_cow_v8_crashed"})
  void anUpsertCancelsThePendingPlanOfAnAdoptedTable(String name) {
    try (Table table = openTable(name)) {
      List<GenericRecord> rows = TableReader.on(table).rows().toList();
      rows.forEach(row -> row.put("fare", 123.25));
      assertThatThrownBy(() -> TableWriter.on(table).upsert(Input.of(rows)))
          .hasMessageContaining("adopt");
      InstantTime plan = table.timeline().pending().get(0).time();
      table.adopt();

      WriteResult result = TableWriter.on(table).upsert(Input.of(rows));

      assertThat(result.cancelledPlans()).containsExactly(plan);
      assertThat(result.updated()).isEqualTo(rows.size());
      assertThat(TableReader.on(table).rows()).containsExactlyInAnyOrderElementsOf(rows);
    }
  }

  @Test
  void logFilesAreRejectedRatherThanLeftOut() {
    try (Table table = openTable("d_mor_v9")) {
      assertThatThrownBy(() -> TableReader.on(table)).hasMessageContaining("merge-on-read");
    }
  }
}
