package dev.giveway.records;

import static dev.giveway.records.TestTable.parseSchema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.files.BaseFile;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.table.TableDefinition;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Base files in other writers' layouts are read under the table's schema, and survive a rewrite.
 */
class ForeignFilesTest {
  private static final String INTS = "{'type':'array','items':['null','int']}";
  private static final String ID =
      "optional binary _hoodie_record_key (STRING); required int32 id;";

  @TempDir Path directory;

  private void assertKept(String tableType, String column, Consumer<Group> value, String json) {
    TestTable t = new TestTable(directory, TableDefinition.keyedBy("id"));
    t.commitForeign(
        "",
        ForeignParquet.of(
            ID + column,
            row -> value.accept(row.append(MetaColumns.RECORD_KEY, "1").append("id", 1)),
            row -> row.append(MetaColumns.RECORD_KEY, "2").append("id", 2)),
        tableType == null ? null : parseSchema("id:'int'", "c:?" + tableType));
    String expected = "{'id':1,'c':" + json + "}";
    assertThat(t.readLines()).hasSize(2).contains(expected);
    assertThat(t.writer.upsert(t.createJsonInput("{'id':2}")).updated()).isOne();
    assertThat(t.readLines()).containsExactly(expected, "{'id':2,'c':null}");
  }

  @Test
  void readsListsOfTwoAndThreeLevels() {
    assertKept(
        INTS,
        "optional group c (LIST) { repeated int32 array; }",
        row -> row.addGroup("c").append("array", 1).append("array", 2),
        "[1,2]");
    assertKept(INTS, "repeated int32 c;", row -> row.append("c", 1).append("c", 2), "[1,2]");
    assertKept(
        INTS,
        "optional group c (LIST) { repeated group list { optional int32 element; } }",
        row -> {
          Group list = row.addGroup("c");
          list.addGroup("list").append("element", 1);
          list.addGroup("list");
        },
        "[1,null]");
    assertKept(
        "{'type':'array','items':{'type':'record','name':'r','fields':[{'name':'x','type':'int'}]}}",
        "optional group c (LIST) { repeated group array { required int32 x; } }",
        row -> row.addGroup("c").addGroup("array").append("x", 1),
        "[{'x':1}]");
  }

  @Test
  void readsDecimalsOfEveryPhysicalType() {
    String type =
        "{'type':'fixed','name':'d','size':5,'logicalType':'decimal','precision':11,'scale':2}";
    assertKept(
        TestTable.createDecimal(11, 2),
        "optional int32 c (DECIMAL(5,1));",
        row -> row.append("c", -99999),
        "-9999.90");
    assertKept(
        type,
        "optional int64 c (DECIMAL(11,2));",
        row -> row.append("c", -99999999999L),
        "-999999999.99");
    assertKept(
        type,
        "optional binary c (DECIMAL(11,2));",
        row -> row.append("c", Binary.fromConstantByteArray(new byte[] {-1})),
        "-0.01");
    assertKept(
        type,
        "optional fixed_len_byte_array(6) c (DECIMAL(11,2));",
        row -> row.append("c", Binary.fromConstantByteArray(new byte[] {0, 0, 0, 0, 1, 0})),
        "2.56");
  }

  @Test
  void aDecimalDeclaredAsBytesIsStoredAsTheFixedThatSparkCanRead() {
    TestTable t =
        new TestTable(
            directory,
            TableDefinition.appendOnly()
                .withSchema(
                    parseSchema(
                        "c:{'type':'array','items':" + TestTable.createDecimal(11, 2) + "}")));
    t.writer.insert(t.createJsonInput("{'c':[-1.5]}"));
    BaseFile file = t.table.snapshot().files().get(0);
    assertThat(
            ParquetFiles.readFooter(t.storage, file.path(), file.bytes())
                .getFileMetaData()
                .getSchema()
                .toString())
        .contains("fixed_len_byte_array(5) element (DECIMAL(11,2))");
    assertThat(
            t.table
                .snapshot()
                .schema()
                .orElseThrow()
                .getField("c")
                .schema()
                .getElementType()
                .getFixedSize())
        .isEqualTo(5);
    assertThat(t.readLines()).containsExactly("{'c':[-1.50]}");
  }

  @Test
  void readsTimestampsOfEveryForm() {
    assertKept(
        TestTable.MICROS,
        "optional int96 c;",
        row -> row.append("c", new NanoTime(2_440_587, 1_000)),
        "'1969-12-31T00:00:00.000001Z'");
    assertKept(
        TestTable.MICROS,
        "optional int64 c (TIMESTAMP(MILLIS,true));",
        row -> row.append("c", 1L),
        "'1970-01-01T00:00:00.001Z'");
  }

  @Test
  void readsTimestampsThatOlderHudiMislabelled() {
    assertKept(
        "{'type':'long','logicalType':'timestamp-millis'}",
        "optional int64 c (TIMESTAMP(MICROS,true));",
        row -> row.append("c", 1_000L),
        "'1970-01-01T00:00:01Z'");
    assertKept(
        "{'type':'long','logicalType':'local-timestamp-millis'}",
        "optional int64 c;",
        row -> row.append("c", 1_000L),
        "'1970-01-01T00:00:01'");
  }

  @Test
  void readsPromotedAddedAndDroppedColumns() {
    assertKept("'long'", "optional int32 c;", row -> row.append("c", 7), "7");
    assertKept("'double'", "optional float c;", row -> row.append("c", 1.1f), "1.1");
    assertKept("'float'", "optional int64 c;", row -> row.append("c", 16_777_217L), "1.6777216E7");
    assertKept("'string'", "optional int64 c;", row -> row.append("c", 7L), "'7'");
    assertKept("'string'", "optional binary c;", row -> row.append("c", "é"), "'é'");
    assertKept("'int'", "optional int32 gone;", row -> row.append("gone", 7), "null");
  }

  @Test
  void aTableWhoseCommitsRecordNoSchemaTakesItsNewestFiles() {
    assertKept(
        null, "optional int32 c (INTEGER(32,false));", row -> row.append("c", -1), "4294967295");
  }

  @Test
  void aFileThatContradictsTheSchemaIsNamed() {
    TestTable t = new TestTable(directory, TableDefinition.keyedBy("id"));
    t.commitForeign(
        "", ForeignParquet.of(ID, row -> row.append("id", 1)), parseSchema("id:'boolean'"));
    assertThatThrownBy(t::readLines).hasMessageContainingAll(".parquet", "'id'", "boolean");
  }
}
