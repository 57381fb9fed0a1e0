package dev.giveway.clustering;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.records.JsonRows;
import dev.giveway.records.TableReader;
import dev.giveway.records.columns.FileLayout;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import dev.giveway.table.Write;
import dev.giveway.testkit.MemoryStorage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Clustering keeps each column as its files had it, whoever wrote them. */
class ColumnTypesTest {
  private static final String INTS = "{'type':'array','items':'int'}";

  private final Storage storage = new MemoryStorage(Environment.system());

  private Table createTable(String columnType) {
    String schema =
        "{'type':'record','name':'row','fields':[{'name':'id','type':'int'},{'name':'c','type':"
            + columnType
            + "},{'name':'added','type':['null','int'],'default':null}]}";
    return Table.builder(storage)
        .create(
            TableDefinition.appendOnly()
                .withSchema(new Schema.Parser().parse(schema.replace('\'', '"'))));
  }

  private void commitFile(Table table, int id, String columns, Consumer<Group> fill)
      throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType(
            "message spark_schema { required int32 id; " + columns + "}");
    try (Write write = table.beginWrite(Operation.INSERT)) {
      StoragePath path = write.newFile("");
      try (ParquetWriter<Group> writer =
          ExampleParquetWriter.builder(ParquetFiles.toOutputFile(storage, path))
              .withConf(ParquetFiles.createConfiguration())
              .withCodecFactory(ParquetFiles.createCodecFactory())
              .withType(type)
              .build()) {
        Group row = new SimpleGroup(type).append("id", id);
        fill.accept(row);
        writer.write(row);
      }
      write.add(WrittenFile.created(path, storage.stat(path).orElseThrow().bytes(), 1));
      write.commit();
    }
  }

  private static List<String> readRows(Table table) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (JsonRows json = JsonRows.to(out)) {
      TableReader.on(table).forEach(json::write);
    }
    return out.toString(UTF_8).lines().sorted().toList();
  }

  /** How each live file stores the column. */
  private List<Type> readStoredTypes(Table table) {
    return table.snapshot().files().stream()
        .map(file -> FileLayout.of(storage, file.path(), file.bytes()).schema().getType("c"))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"5, 3", "11, 5", "13, 6", "18, 8", "38, 16"})
  void aFixedDecimalKeepsItsStorageAndItsExtremes(int precision, int size) throws IOException {
    Table table =
        createTable(
            "{'type':'fixed','name':'d','size':%d,'logicalType':'decimal','precision':%d,'scale':2}"
                .formatted(size, precision));
    BigInteger most = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
    for (BigInteger value : List.of(most, most.negate())) {
      commitFile(
          table,
          value.signum(),
          "required fixed_len_byte_array(%d) c (DECIMAL(%d,2));".formatted(size, precision),
          row -> row.append("c", Binary.fromConstantByteArray(value.toByteArray())));
    }
    Type before = readStoredTypes(table).get(0);

    Clustering.on(table).newPlan().sortBy("c").run();
    assertThat(readStoredTypes(table)).containsExactly(before);
    assertThat(readRows(table))
        .containsExactly(
            "{\"id\":-1,\"c\":-%s,\"added\":null}".formatted(new BigDecimal(most, 2)),
            "{\"id\":1,\"c\":%s,\"added\":null}".formatted(new BigDecimal(most, 2)));
  }

  @Test
  void listsOfTwoAndThreeLevelsAndAnAddedColumnMergeIntoTheSameRows() throws IOException {
    Table table = createTable(INTS);
    commitFile(
        table,
        1,
        "required group c (LIST) { repeated int32 array; }",
        row -> row.addGroup("c").append("array", 1).append("array", 2));
    commitFile(
        table,
        2,
        "required group c (LIST) { repeated group list { required int32 element; } } optional int32 added;",
        row -> row.append("added", 7).addGroup("c").addGroup("list").append("element", 3));

    Clustering.on(table).newPlan().run();
    assertThat(readStoredTypes(table)).hasSize(1);
    assertThat(readRows(table))
        .containsExactly(
            "{\"id\":1,\"c\":[1,2],\"added\":null}", "{\"id\":2,\"c\":[3],\"added\":7}");
  }

  @Test
  void int96AndInt64TimestampsAreSkippedAsIncompatible() throws IOException {
    Table table = createTable("{'type':'long','logicalType':'timestamp-micros'}");
    commitFile(table, 1, "required int96 c;", row -> row.add("c", new NanoTime(2_460_000, 1_000)));
    commitFile(table, 2, "required int96 c;", row -> row.add("c", new NanoTime(2_460_001, 2_000)));
    commitFile(table, 3, "required int64 c (TIMESTAMP(MICROS,true));", row -> row.append("c", 5L));
    List<String> before = readRows(table);

    assertThat(Clustering.on(table).newPlan().run().skipped())
        .map(Skipped::reason)
        .anyMatch(reason -> reason.matches("(?i)cannot be merged.*int96.*"));
    assertThat(readStoredTypes(table))
        .map(type -> type.asPrimitiveType().getPrimitiveTypeName().name())
        .containsExactlyInAnyOrder("INT96", "INT64");
    assertThat(readRows(table)).hasSize(3).isEqualTo(before);
  }
}
