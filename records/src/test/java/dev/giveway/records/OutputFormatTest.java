package dev.giveway.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.files.BaseFile;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Receipt;
import dev.giveway.table.TableDefinition;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The codec and the statistics of the base files that writers create. */
class OutputFormatTest {
  @TempDir Path directory;

  @Test
  void settingChoosesTheCodecAndLaterWritesInheritIt() {
    TestTable test = new TestTable(directory, TestTable.BY_CITY);
    test.writer.insert(TestTable.createTrips("a 1 ams x", "b 1 ams x"));
    assertThat(listCodecs(test, "ams")).containsExactly("ZSTD");

    test.table.configure(Map.of("parquet.codec", "Snappy"));
    test.writer.insert(TestTable.createTrips("c 1 ber x"));
    test.table.configure(Map.of("parquet.codec", "inherit"));
    test.writer.upsert(TestTable.createTrips("a 2 ams y", "d 1 cph x"));
    try (Stager stager =
        test.writer.stage(Operation.INSERT, TestTable.TRIPS, StoragePath.of(".hoodie/staged"))) {
      stager.add(TestTable.createRow(TestTable.TRIPS, "e", 1L, "dub", "x", false));
      test.writer.commit(stager.flush(), new Receipt("test", 1));
    }

    assertThat(List.of("ams", "ber", "cph", "dub"))
        .allSatisfy(city -> assertThat(listCodecs(test, city)).containsExactly("SNAPPY"));
    assertThat(test.readColumns("id", "v")).containsExactly("a y", "b x", "c x", "d x", "e x");
    assertThatThrownBy(() -> test.table.configure(Map.of("parquet.codec", "lzo")))
        .hasMessageContainingAll("parquet.codec", "'lzo'");
  }

  @Test
  void corruptLatestFileIsSkippedForAnEarlierOne() {
    TestTable test = new TestTable(directory, TestTable.BY_CITY);
    test.table.configure(Map.of("parquet.codec", "gzip"));
    test.writer.insert(TestTable.createTrips("a 1 ams x"));
    test.table.configure(Map.of("parquet.codec", ""));
    test.commitForeign("ber", new byte[20], null);
    test.writer.insert(TestTable.createTrips("c 1 cph x"));
    assertThat(listCodecs(test, "cph")).containsExactly("GZIP");
  }

  @Test
  void writersInheritColumnBloomFilters() throws IOException {
    TestTable test = new TestTable(directory, TestTable.BY_CITY);
    ByteArrayOutputStream foreign = new ByteArrayOutputStream();
    MessageType schema = MessageTypeParser.parseMessageType("message m { optional binary v; }");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(ParquetFiles.toOutputFile(foreign))
            .withConf(ParquetFiles.createConfiguration())
            .withCodecFactory(ParquetFiles.createCodecFactory())
            .withType(schema)
            .withBloomFilterEnabled("v", true)
            .build()) {
      writer.write(new SimpleGroup(schema).append("v", "x"));
    }
    test.commitForeign("ams", foreign.toByteArray(), null);

    test.writer.insert(TestTable.createTrips("a 1 ber x", "b 1 ber y"));
    test.writer.upsert(TestTable.createTrips("a 2 ber z"));
    try (Stager stager =
        test.writer.stage(Operation.INSERT, TestTable.TRIPS, StoragePath.of(".hoodie/staged"))) {
      stager.add(TestTable.createRow(TestTable.TRIPS, "c", 1L, "ber", "x", false));
      test.writer.commit(stager.flush(), new Receipt("test", 1));
    }

    assertThat(test.table.snapshot().files("ber"))
        .hasSize(2)
        .allSatisfy(file ->
            assertThat(readFooter(test, file).getRow_groups().get(0).getColumns())
                .filteredOn(chunk -> chunk.getMeta_data().isSetBloom_filter_offset())
                .flatExtracting(chunk -> chunk.getMeta_data().getPath_in_schema())
                .containsExactly("v"));
  }

  @Test
  void onlyAChunkWithNanLacksBounds() {
    Schema schema =
        TestTable.parseSchema("id:'string'", "x:?'double'", "y:'float'", "text:'string'");
    TestTable test = new TestTable(directory, TableDefinition.keyedBy("id").withSchema(schema));
    test.writer.insert(
        Input.of(
            List.of(
                TestTable.createRow(schema, "a", Double.NaN, 1f, "y".repeat(5000)),
                TestTable.createRow(schema, "b", 2d, 2f, "z".repeat(5000)),
                TestTable.createRow(schema, "c", null, 3f, "z".repeat(5000)))));

    FileMetaData footer = readFooter(test, test.table.snapshot().files().get(0));
    List<ColumnChunk> chunks = footer.getRow_groups().get(0).getColumns();
    assertThat(footer.getColumn_orders()).allMatch(ColumnOrder::isSetTYPE_ORDER);
    assertThat(chunks)
        .filteredOn(chunk -> !chunk.getMeta_data().getStatistics().isSetMax_value())
        .singleElement()
        .satisfies(chunk -> {
          assertThat(chunk.getMeta_data().getPath_in_schema()).containsExactly("x");
          assertThat(chunk.getMeta_data().getStatistics().getNull_count()).isEqualTo(1);
          assertThat(chunk.isSetColumn_index_offset()).isFalse();
        });
    assertThat(test.readColumns("id", "x")).containsExactly("a NaN", "b 2.0", "c null");
  }

  private static List<String> listCodecs(TestTable test, String partition) {
    return test.table.snapshot().files(partition).stream()
        .flatMap(file -> readFooter(test, file).getRow_groups().get(0).getColumns().stream())
        .map(chunk -> chunk.getMeta_data().getCodec().name())
        .distinct()
        .toList();
  }

  private static FileMetaData readFooter(TestTable test, BaseFile file) {
    return ParquetFiles.readRawFooter(test.storage, file.path(), file.bytes());
  }
}
