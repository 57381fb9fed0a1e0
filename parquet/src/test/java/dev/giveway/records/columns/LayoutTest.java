package dev.giveway.records.columns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.internal.parquet.footer.ParquetFileLayout;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutTest {
  private final TestFiles files = new TestFiles();

  private ParquetFileLayout createLayout(String fields, Map<String, String> entries) {
    var input =
        files.addFile(
            TestFiles.schema(fields), List.of(), writer -> writer.withExtraMetaData(entries));
    return ParquetFileLayout.of(files.storage, input.path(), input.bytes());
  }

  private ParquetFileLayout createLayout(String fields) {
    return createLayout(fields, Map.of());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          optional int96 t; | optional int64 t (TIMESTAMP(MICROS,true)); | 't' is int96 in one file and int64
          optional int64 t (TIMESTAMP(MICROS,false)); | optional int64 t (TIMESTAMP(MICROS,true)); | MICROS,false
          optional int64 d (DECIMAL(11,2)); | optional fixed_len_byte_array(5) d (DECIMAL(11,2)); | fixed_len_byte_array(5)
          optional int64 d (DECIMAL(11,2)); | optional int64 d (DECIMAL(11,3)); | DECIMAL(11,3)
          optional int32 a; | optional int32 a; required int32 b; | 'b' cannot be null
          optional int32 a; | repeated int32 a; | repeated int32
          optional int32 a; | optional int32 A; | spelled
          optional int32 a = 1; | optional int32 a = 2; | field ids
          optional group s { optional int32 a; } | optional group s { optional int64 a; } | 's.a'
          """)
  void reportsWhyFilesCannotBeMerged(String one, String other, String reason) {
    assertThat(createLayout(one).findIncompatibility(createLayout(other)))
        .get()
        .asString()
        .contains(reason);
    assertThatThrownBy(() -> files.rewriteAndRead(RowOrder.none()))
        .hasMessageContainingAll("in/1.parquet", reason);
  }

  @Test
  void mergesAFileThatLacksAColumnWhichOnlyALaterFileMakesNullable() {
    files.addFile(
        "required int32 a; required int32 b;", 1, (row, i) -> row.append("a", 1).append("b", 2));
    files.addFile("required int32 a;", 1, (row, i) -> row.append("a", 3));
    files.addFile("required int32 a; optional int32 b;", 1, (row, i) -> row.append("a", 4));

    assertThat(files.rewriteAndRead(RowOrder.none()).stream().map(Rows::toLogicalValues).toList())
        .isEqualTo(List.of(Map.of("a", 1, "b", 2), Map.of("a", 3), Map.of("a", 4)));
  }

  @Test
  void keepsTwoLevelListsOnlyIfNoFileHasThreeLevelOnes() {
    String old = "optional group a (LIST) { repeated int32 array; }";
    String standard =
        "optional group %s (LIST) { repeated group list { required int32 element; } }";

    assertThat(createLayout(old).union(createLayout(old + " optional int32 b;")).getSchema())
        .isEqualTo(TestFiles.schema(old + " optional int32 b;"));
    assertThat(createLayout(old).union(createLayout(standard.formatted("b"))).getSchema())
        .isEqualTo(TestFiles.schema(standard.formatted("a") + standard.formatted("b")));
  }

  @Test
  void keepsAnAvroSchemaOnlyIfEveryFileHasIt() {
    Map<String, String> avro = Map.of("parquet.avro.schema", "one");
    ParquetFileLayout first = createLayout("optional int32 a;", avro);

    assertThat(first.union(createLayout("optional int32 a;", avro)).getFooterEntries())
        .isEqualTo(avro);
    assertThat(first.union(createLayout("optional int32 a;")).getFooterEntries()).isEmpty();
    assertThat(
            first
                .union(createLayout("optional int32 a; optional int32 b;", avro))
                .getFooterEntries())
        .isEmpty();
  }

  @Test
  void keepsSparksJulianDatesApartAndMarked() {
    Map<String, String> julian =
        Map.of("org.apache.spark.version", "3.5.1", "org.apache.spark.legacyDateTime", "");
    ParquetFileLayout first = createLayout("optional int32 day (DATE);", julian);

    assertThat(first.findIncompatibility(createLayout("optional int32 day (DATE);")))
        .get()
        .asString()
        .contains("calendars");
    assertThat(first.union(first).getFooterEntries()).isEqualTo(julian);
  }

  @Test
  void reportsNoOrderForAnotherWriterOrALaterVersion() {
    assertThat(createLayout("optional int32 a;").getOrder()).isEmpty();
    ColumnRewriter.Input input =
        files.addFile(
            TestFiles.schema("optional int32 a;"),
            List.of(),
            writer -> writer.withExtraMetaData(Map.of(ParquetFileLayout.ORDER_KEY, "spiral(a)")));

    assertThat(FileLayout.of(files.storage, input.path(), input.bytes()).order()).isEmpty();
  }
}
