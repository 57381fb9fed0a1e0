package dev.giveway.records;

import static dev.giveway.records.TestTable.createTrips;
import static dev.giveway.records.TestTable.parseSchema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.TableDefinition;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyGeneratorTest {
  private static final Schema TYPES =
      parseSchema(
          "s:'string'",
          "n:?'string'",
          "e:'string'",
          "d:'double'",
          "d2:'double'",
          "f:'float'",
          "b:'boolean'",
          "dt:" + TestTable.DATE,
          "ts:" + TestTable.MICROS,
          "ntz:{'type':'long','logicalType':'local-timestamp-micros'}",
          "de:" + TestTable.createDecimal(11, 2),
          "z:" + TestTable.createDecimal(20, 10),
          "r:{'type':'record','name':'r','fields':[{'name':'x','type':'int'}]}",
          "u:'string'");
  private static final String ROW =
      "{'s':'a b','e':'','d':1.5,'d2':1e10,'f':1.1,'b':true,'dt':'2024-02-03','ts':'2024-02-03T04:05:06.789012Z',"
          + "'ntz':'2024-02-03T04:05:06.789012','de':12.5,'z':0,'r':{'x':7},'u':'a/b:c é'}";
  private static final TableDefinition OLD_COMPLEX =
      TestTable.BY_CITY
          .withHudiProperty("hoodie.table.keygenerator.type", "COMPLEX")
          .withHudiProperty("hoodie.table.initial.version", "8");

  @TempDir Path directory;

  @Test
  void aSampledFileThatIsCleanedConcurrentlyDoesNotFailTheWrite() {
    TestTable test = new TestTable(directory, OLD_COMPLEX);
    test.writer.upsert(TestTable.createTrips("a 1 ams old"));
    StoragePath sampled = test.table.snapshot().files().get(0).path();
    test.storage.onceBefore(
        "open",
        sampled.name(),
        () -> {
          test.createConcurrentWriter().upsert(TestTable.createTrips("a 2 ams rival"));
          test.memory.delete(sampled);
        });
    assertThat(test.writer.upsert(TestTable.createTrips("a 3 ams new")).updated()).isOne();
  }

  /** The expected values are what Hudi 1.2.0 on Spark 3.5 wrote for this row. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "s | dt,b | false | s:a b | 2024-02-03/true",
        "s | n | false | a b | __HIVE_DEFAULT_PARTITION__",
        "s,n | b | true | s:a b,n:__null__ | b=true",
        "s,b | n,b | true | s:a b,b:true | n=__HIVE_DEFAULT_PARTITION__/b=true",
        "s,ntz | ts | true | s:a b,ntz:1706933106789012 | ts=1706933106789012",
        "r.x | r.x | true | 7 | r.x=7",
        "ts | de | true | 1706933106789012 | de=12.50",
        "s,e,d,d2,f,b,dt,ts,de,z | dt,e,u | true | s:a b,e:__empty__,d:1.5,d2:1.0E10,f:1.1,b:true,dt:2024-02-03,ts:1706933106789012,de:12.50,z:0E-10 | dt=2024-02-03/e=__HIVE_DEFAULT_PARTITION__/u=a%2Fb%3Ac é"
      })
  void encodesKeysAndPathsAsHudiDoes(
      String key,
      String partitionBy,
      String hiveAndEncoded,
      String expectedKey,
      String expectedPath) {
    TestTable t =
        new TestTable(
            directory,
            TableDefinition.keyedBy(key.split(","))
                .partitionedBy(partitionBy.split(","))
                .withSchema(TYPES)
                .withHudiProperty("hoodie.datasource.write.hive_style_partitioning", hiveAndEncoded)
                .withHudiProperty(
                    "hoodie.datasource.write.partitionpath.urlencode", hiveAndEncoded));
    t.writer.upsert(t.createJsonInput(ROW));
    assertThat(t.writer.upsert(t.createJsonInput(ROW)).updated()).isOne();
    assertThat(t.readColumns(MetaColumns.RECORD_KEY, MetaColumns.PARTITION_PATH))
        .containsExactly(expectedKey + " " + expectedPath);
    assertThat(t.writer.delete(t.createJsonInput(ROW.replace("{'s'", "{'n':null,'s'"))).deleted())
        .isOne();
  }

  @Test
  void aDateCanBecomeThreeDirectories() {
    TestTable t =
        new TestTable(
            directory,
            TableDefinition.keyedBy("s")
                .partitionedBy("dt")
                .withSchema(TYPES)
                .withHudiProperty(
                    "hoodie.datasource.write.slash.separated.date.partitioning", "true"));
    t.writer.upsert(t.createJsonInput(ROW));
    assertThat(t.table.snapshot().partitions()).containsExactly("2024/02/03");
  }

  @ParameterizedTest
  @ValueSource(strings = {"n", "e", "n,e"})
  void aNullOrEmptyKeyIsRejected(String key) {
    TestTable t =
        new TestTable(directory, TableDefinition.keyedBy(key.split(",")).withSchema(TYPES));
    t.assertRejected(
        () -> t.writer.insert(t.createJsonInput("", ROW)),
        "rows.jsonl, line 2",
        "'" + key + "'",
        "null or empty");
  }

  private static void writeStoredRow(TestTable t, String key, String id, String directory) {
    t.commitForeign(
        directory,
        ForeignParquet.of(
            "optional binary _hoodie_record_key (STRING); required binary id (STRING); optional binary city (STRING);",
            row -> row.append(MetaColumns.RECORD_KEY, key).append("id", id).append("city", "ams")),
        null);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id:", ""})
  void anOldComplexKeyOfOneColumnIsEncodedAsInStoredRows(String prefix) {
    TestTable t = new TestTable(directory, OLD_COMPLEX);
    writeStoredRow(t, prefix + "a", "a", "ams");
    t.writer.upsert(createTrips("a 1 ams", "b 1 ams"));
    assertThat(t.readColumns(MetaColumns.RECORD_KEY)).containsExactly(prefix + "a", prefix + "b");
  }

  @Test
  void aTableWithBothKeyEncodingsIsRejected() {
    TestTable t = new TestTable(directory, OLD_COMPLEX);
    writeStoredRow(t, "id:a", "a", "ams");
    writeStoredRow(t, "b", "b", "ams");
    t.assertRejected(() -> t.writer.upsert(createTrips("a 1 ams")), "cannot reproduce", "'id:a'");
  }

  @Test
  void anotherKeyEncodingCommittedAfterSamplingIsRejectedToo() {
    TestTable t = new TestTable(directory, OLD_COMPLEX);
    t.storage.onceBefore("create", ".parquet", () -> writeStoredRow(t, "a", "a", "ams"));
    assertThatThrownBy(() -> t.writer.upsert(createTrips("a 1 ams")))
        .hasMessageContaining("cannot reproduce");
    assertThat(t.readColumns("id")).containsExactly("a");
  }

  @Test
  void aPartitionStyleThatThePropertiesOmitIsRejected() {
    TestTable t =
        new TestTable(
            directory,
            TestTable.BY_CITY.withHudiProperty(
                "hoodie.datasource.write.hive_style_partitioning", ""));
    writeStoredRow(t, "a", "a", "city=ams");
    t.assertRejected(() -> t.writer.upsert(createTrips("a 1 ams")), "'city=ams'", "'ams'");
  }

  @Test
  void timestampKeysFromSparksBulkInsertAreRejected() {
    TestTable t =
        new TestTable(
            directory,
            TableDefinition.keyedBy("ts").withSchema(parseSchema("ts:" + TestTable.MICROS)));
    t.commitForeign(
        "",
        ForeignParquet.of(
            "optional binary _hoodie_record_key (STRING); required int64 ts (TIMESTAMP(MICROS,true));",
            row ->
                row.append(MetaColumns.RECORD_KEY, "2024-02-03 04:05:06.789")
                    .append("ts", 1706933106789012L)),
        null);
    t.assertRejected(
        () -> t.writer.upsert(t.createJsonInput("{'ts':'2024-02-03T04:05:06.789012Z'}")),
        "'2024-02-03 04:05:06.789'");
  }
}
