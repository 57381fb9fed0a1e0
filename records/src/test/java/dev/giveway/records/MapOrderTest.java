package dev.giveway.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Receipt;
import dev.giveway.table.TableDefinition;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MapOrderTest {
  private static final Schema SCHEMA =
      TestTable.parseSchema(
          "id:'string'",
          "m:?{'type':'array','items':{'type':'map','values':{'type':'array','items':'double'}}}");
  private static final String ROW = "{'id':'a','m':[{'z':[0.1],'b':[],'y':[],'a':[],'m':[]}]}";

  @TempDir Path directory;

  @Test
  void insertAndUpdateKeepTheOrderOfEntries() {
    TestTable t = createTable();
    t.writer.upsert(t.createJsonInput(ROW));
    assertThat(t.readLines()).containsExactly(ROW);

    String update = "{'id':'a','m':[{'m':[],'a':[],'y':[],'b':[],'z':[]}]}";
    t.writer.upsert(t.createJsonInput(update));
    assertThat(t.readLines()).containsExactly(update);
  }

  @ParameterizedTest
  @EnumSource(names = {"INSERT", "UPSERT"})
  void stagingKeepsTheOrderOfEntries(Operation operation) {
    TestTable source = createTable();
    source.writer.insert(source.createJsonInput(ROW));
    TestTable t = createTable();
    try (Stager stager = t.writer.stage(operation, SCHEMA, StoragePath.of(".hoodie/giveway/job"))) {
      TableReader.on(source.table).forEach(stager::add);
      t.writer.commit(stager.flush(), new Receipt("job", 1));
    }
    assertThat(t.readLines()).containsExactly(ROW);
  }

  private TestTable createTable() {
    return new TestTable(directory, TableDefinition.keyedBy("id").withSchema(SCHEMA));
  }
}
