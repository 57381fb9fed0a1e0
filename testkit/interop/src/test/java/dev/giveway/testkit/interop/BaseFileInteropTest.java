package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.clustering.Clustering;
import dev.giveway.files.BaseFile;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.records.Input;
import dev.giveway.records.TableWriter;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Operation;
import dev.giveway.table.Receipt;
import dev.giveway.table.Table;
import dev.giveway.testkit.SampleTables;
import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.SparkProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.hudi.common.bloom.BloomFilter;
import org.apache.hudi.common.bloom.BloomFilterFactory;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Giveway's base files keep a Hudi job's settings, and data skipping finds all their rows. */
class BaseFileInteropTest {
  private static final String KEY_FILTER = "org.apache.hudi.bloomfilter";
  private static final String KEY_FILTER_TYPE = "hoodie_bloom_filter_type_code";
  private static final Map<String, String> JOB =
      Map.of(
          "hoodie.table.name", "values",
          "hoodie.datasource.write.recordkey.field", "id",
          "hoodie.datasource.write.partitionpath.field", "part",
          "hoodie.datasource.write.operation", "bulk_insert");
  private static SparkProcess spark;

  @TempDir Path directory;

  @BeforeAll
  static void startSpark() {
    spark = SparkProcess.start();
  }

  @AfterAll
  static void stopSpark() {
    spark.close();
  }

  @Test
  void clusteringAFileWithNanKeepsEveryFilterResult() {
    SampleTables.unpackTable("nan-statistics", directory);
    Path path = directory.resolve("table");
    try (Table table = adopt(path)) {
      Clustering.on(table).newPlan().sortBy("id").run();
      assertThat(table.snapshot().files()).hasSize(1);
    }
    assertMatchCounts(path, Map.of("x = 3", 1, "x > 1e9", 1));
  }

  @Test
  void clusteringOnSparkKeepsTheCodecAndEveryFilterResult() throws IOException {
    writeWithHudi(
        Map.of("hoodie.parquet.compression.codec", "snappy"),
        """
        select /*+ repartition(2) */ id, 'a' as part, if(id = 0, double('NaN'), id) as x,
          x'90' as bytes from range(6)
        """);
    try (Table table = adopt(directory)) {
      String expected = describeFormat(table, table.snapshot().files().get(0));
      try (SparkSubmitProcess job =
          SparkSubmitProcess.command(Engine.SPARK_4_HUDI_1_2, "cluster", directory.toString())) {
        assertThat(job.awaitExit()).as(job.readOutput()).isZero();
      }
      assertThat(table.snapshot().files())
          .singleElement()
          .satisfies(file -> assertThat(describeFormat(table, file)).isEqualTo(expected));
    }
    assertMatchCounts(directory, Map.of("x = 3", 1, "x > 1e9", 1));
  }

  @Test
  void filtersFindEveryRowAfterClusteringAndWrites() {
    writeWithHudi(
        Map.of("hoodie.parquet.block.size", "1"),
        """
        select /*+ repartition(4) */ id, 'a' as part,
          case id when 0 then double('NaN') else id end as x,
          cast(case id when 1 then double('NaN') else id end as float) as f,
          case when id < 4 then double('-0.0') else -1d end as zero,
          cast(null as int) as absent,
          case id when 7 then '😀' else 'a' end as text,
          unhex(case when id < 4 then '7f' else '90' end) as bytes
        from range(8)
        """);
    try (Table table = adopt(directory)) {
      Clustering.on(table).newPlan().sortBy("id").run();
      assertThat(table.snapshot().files()).hasSize(1);
      assertMatchCounts(
          directory,
          Map.of(
              "x = 3", 1,
              "x != 0", 8,
              "f > 100", 1,
              "f < 3", 2,
              "zero = 0", 4,
              "absent is null", 8,
              "text = '😀'", 1));

      // One file per row, so the partition's range is merged from bounds in both orders.
      Schema schema = table.snapshot().schema().orElseThrow();
      TableWriter.on(table)
          .maxFileRows(1)
          .upsert(
              Input.of(
                  List.of(
                      buildRow(schema, 2, "a", 2.5, "a", 0x7f),
                      buildRow(schema, 10, "b", 10.5, "😀", 0x90),
                      buildRow(schema, 11, "b", 11.5, "\uFFFD", 0x7f),
                      buildRow(schema, 12, "c", 12.5, "z".repeat(5000), 0))));
      TableWriter.on(table)
          .insert(
              Input.of(
                  List.of(
                      buildRow(schema, 20, "d", 20.5, "a", 0),
                      buildRow(schema, 21, "d", Double.NaN, "a", 0))));
    }
    Map<String, Integer> expected =
        Map.of(
            "x = 2.5", 1,
            "x = 20.5", 1,
            "x > 100", 2,
            "text = '😀'", 2,
            "text = repeat('z', 5000)", 1);
    assertMatchCounts(directory, expected);
  }

  @Test
  void hudiIndexesTheFootersOfATableThatGivewayWrote() {
    writeWithHudi(
        Map.of("hoodie.metadata.enable", "false"),
        "select 0L as id, 'a' as part, 0.5d as x, 'a' as text, x'00' as bytes");
    try (Table table = adopt(directory)) {
      Schema schema = table.snapshot().schema().orElseThrow();
      TableWriter.on(table)
          .insert(
              Input.of(
                  List.of(
                      buildRow(schema, 1, "b", 1.5, "y".repeat(5000), 0),
                      buildRow(schema, 2, "b", 2.5, "z".repeat(5000), 0))));
      table.release();
    }
    writeWithHudi(Map.of(), "select 3L as id, 'a' as part, 0.5d as x, 'a' as text, x'00' as bytes");
    assertMatchCounts(directory, Map.of("x = 2.5", 1, "text = repeat('z', 5000)", 1));
  }

  @Test
  void everyWriterKeepsTheCodecAndBloomFiltersOfTheJob() {
    Map<String, String> options =
        Map.of(
            "hoodie.parquet.compression.codec", "snappy",
            "hoodie.index.bloom.num_entries", "100",
            "hoodie.index.bloom.fpp", "0.000001",
            "hoodie.bloom.index.filter.dynamic.max.entries", "300",
            "hoodie.metadata.index.bloom.filter.enable", "true",
            "hoodie.metadata.global.record.level.index.enable", "true",
            "hoodie.index.type", "BLOOM",
            "hoodie.bloom.index.use.metadata", "true");
    String rows =
        """
        select /*+ repartition(2) */ id, 'a' as part, if(id = 0, double('NaN'), id) as x,
          concat('t', id) as text, x'00' as bytes from range(700)
        """;
    writeWithHudi(options, rows);
    try (Table table = adopt(directory)) {
      String expected = describeFormat(table, table.snapshot().files().get(0));
      assertThat(expected).contains("SNAPPY", "DYNAMIC_V0");
      Schema schema = table.snapshot().schema().orElseThrow();

      Clustering.on(table).newPlan().sortBy("id").run();
      ParquetMetadata footer = readFooter(table, table.snapshot().files().get(0));
      String serialized = footer.getFileMetaData().getKeyValueMetaData().get(KEY_FILTER);
      BloomFilter actual = BloomFilterFactory.fromString(serialized, "DYNAMIC_V0");
      BloomFilter reference = BloomFilterFactory.createBloomFilter(100, 1e-6, 300, "DYNAMIC_V0");
      IntStream.range(0, 700).mapToObj(Integer::toString).forEach(reference::add);
      assertThat(serialized).hasSameSizeAs(reference.serializeToString());
      assertThat(IntStream.range(0, 700)).allMatch(key -> actual.mightContain(key.toString()));

      TableWriter writer = TableWriter.on(table);
      writer.upsert(
          Input.of(
              List.of(
                  buildRow(schema, 5, "a", 5.5, "t5", 0), buildRow(schema, 700, "a", 1, "u", 0))));
      try (var stager = writer.stage(Operation.INSERT, schema, StoragePath.of(".hoodie/staged"))) {
        stager.add(buildRow(schema, 701, "a", 1, "v", 0));
        writer.commit(stager.flush(), new Receipt("test", 1));
      }
      assertThat(table.snapshot().files())
          .hasSize(3)
          .allSatisfy(file -> assertThat(describeFormat(table, file)).isEqualTo(expected));
      assertMatchCounts(directory, Map.of("text = 't9'", 1, "text = 'v'", 1, "x = 5.5", 1));
      table.release();
    }
    Map<String, String> upsert = new HashMap<>(options);
    upsert.put("hoodie.datasource.write.operation", "upsert");
    writeWithHudi(upsert, rows.replace("range(700)", "range(690, 702)"));
    assertThat(spark.runQuery(directory.toString(), Map.of(), "select count(*) from t"))
        .containsExactly("702");
    assertMatchCounts(directory, Map.of("id = 3", 1));
  }

  @Test
  void findsTheSortColumnsOfAClusteringThatHudiRanAndArchived() {
    try (SparkTable hudiTable =
        new SparkTable(spark, directory, SparkTable.NO_METADATA, "ams1", "ams2")) {
      SparkProcess.awaitJob(hudiTable.startClustering(spark, "order => 'fare,id'"));
      RowOrder expected = RowOrder.linear(List.of("fare", "id"));
      assertThat(Clustering.on(hudiTable.table).findLastOrder()).isEqualTo(expected);
      hudiTable.archiveWithHudi();
      hudiTable
          .startWrite(
              Map.of(
                  "hoodie.keep.min.commits",
                  "2",
                  "hoodie.keep.max.commits",
                  "3",
                  "hoodie.clean.commits.retained",
                  "1"),
              1,
              "zrh1")
          .join();
      assertThat(hudiTable.table.timeline().commits())
          .noneMatch(commit -> commit.action().name().equals("replacecommit"));
      assertThat(Clustering.on(hudiTable.table).findLastOrder()).isEqualTo(expected);
    }
  }

  private void writeWithHudi(Map<String, String> options, String query) {
    Map<String, String> merged = new HashMap<>(JOB);
    merged.putAll(options);
    SparkProcess.awaitJob(spark.startWrite(directory.toString(), merged, query));
  }

  private static Table adopt(Path path) {
    Table table = Table.builder(path.toString()).housekeeping(Housekeeping.NONE).open();
    table.adopt();
    return table;
  }

  private static GenericRecord buildRow(
      Schema schema, long id, String part, double x, String text, int singleByte) {
    GenericRecord row = new GenericData.Record(schema);
    row.put("id", id);
    row.put("part", part);
    row.put("x", x);
    row.put("text", text);
    row.put("bytes", ByteBuffer.wrap(new byte[] {(byte) singleByte}));
    if (schema.getField("zero") != null) {
      row.put("zero", 1d);
      row.put("f", 5f);
    }
    return row;
  }

  /** Each filter is a scan of its own, with data skipping. */
  private static void assertMatchCounts(Path path, Map<String, Integer> expected) {
    List<String> filters = List.copyOf(expected.keySet());
    String query =
        IntStream.range(0, filters.size())
            .mapToObj(i -> "select %d, count(*) from t where %s".formatted(i, filters.get(i)))
            .collect(Collectors.joining(" union all "));
    Map<String, Integer> actual = new HashMap<>();
    for (String row :
        spark.runQuery(path.toString(), Map.of("hoodie.enable.data.skipping", "true"), query)) {
      String[] values = row.split("\\|", 2);
      actual.put(filters.get(Integer.parseInt(values[0])), Integer.parseInt(values[1]));
    }
    assertThat(actual).isEqualTo(expected);
  }

  /** The codecs, and the key filter's type and parameters. */
  private static String describeFormat(Table table, BaseFile file) {
    ParquetMetadata footer = readFooter(table, file);
    Map<String, String> entries = footer.getFileMetaData().getKeyValueMetaData();
    List<ColumnChunkMetaData> chunks = footer.getBlocks().get(0).getColumns();
    return List.of(
            chunks.stream().map(ColumnChunkMetaData::getCodec).distinct().toList(),
            entries.getOrDefault(KEY_FILTER_TYPE, "SIMPLE"),
            // The version, hash count, hash type, bit count and keys per filter.
            Arrays.toString(Arrays.copyOf(Base64.getDecoder().decode(entries.get(KEY_FILTER)), 17)))
        .toString();
  }

  private static ParquetMetadata readFooter(Table table, BaseFile file) {
    return ParquetFiles.readFooter(table.storage(), file.path(), file.bytes());
  }
}
