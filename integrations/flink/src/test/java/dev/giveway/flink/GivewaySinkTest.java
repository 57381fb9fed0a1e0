package dev.giveway.flink;

import static org.apache.flink.table.api.DataTypes.ARRAY;
import static org.apache.flink.table.api.DataTypes.BIGINT;
import static org.apache.flink.table.api.DataTypes.BYTES;
import static org.apache.flink.table.api.DataTypes.DATE;
import static org.apache.flink.table.api.DataTypes.DECIMAL;
import static org.apache.flink.table.api.DataTypes.DOUBLE;
import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.apache.flink.table.api.DataTypes.INT;
import static org.apache.flink.table.api.DataTypes.MAP;
import static org.apache.flink.table.api.DataTypes.MULTISET;
import static org.apache.flink.table.api.DataTypes.ROW;
import static org.apache.flink.table.api.DataTypes.SMALLINT;
import static org.apache.flink.table.api.DataTypes.STRING;
import static org.apache.flink.table.api.DataTypes.TIMESTAMP;
import static org.apache.flink.table.api.DataTypes.TIMESTAMP_LTZ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import dev.giveway.records.Schemas;
import dev.giveway.records.TableWriter;
import dev.giveway.table.Receipt;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import dev.giveway.testkit.SampleTables;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Validation when a job is built, and the conversion of each row. */
class GivewaySinkTest {
  private static final DataType TRIPS =
      ROW(
          FIELD("id", BIGINT().notNull()),
          FIELD("city", STRING()),
          FIELD("fare", DECIMAL(5, 2)),
          FIELD("at", TIMESTAMP_LTZ(3)),
          FIELD("stops", ARRAY(ROW(FIELD("day", DATE())))),
          FIELD("tags", MAP(STRING(), SMALLINT())));

  @TempDir Path directory;

  private Table createTable() {
    return Table.create(
        directory.toString(),
        TableDefinition.keyedBy("id")
            .partitionedBy("city")
            .withSchema(Schemas.forNewTable(AvroTypes.toRowSchema(TRIPS.getLogicalType()))));
  }

  private GivewaySink.Builder createSink(DataType type) {
    return GivewaySink.builder(directory.toString(), type);
  }

  private static DataType createRowType(String column, DataType type) {
    return ROW(FIELD("id", INT()), FIELD("city", STRING()), FIELD(column, type));
  }

  private static void assertRejected(GivewaySink.Builder sink, String... fragments) {
    assertThatThrownBy(sink::forRowData)
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(fragments);
  }

  private List<String> writeRows(Table table, WriteMode mode, Object... rows) {
    Destination destination =
        new Destination(
            directory.toString(), mode, List.of("id"), List.of("city"), List.of(), null);
    try (StagingWriter<Object> writer =
        new StagingWriter<>(
            destination,
            new Rows<>(TRIPS.getLogicalType(), row -> row),
            StagingArea.getJobDirectory("job"),
            100,
            new SimpleCounter())) {
      Stream.of(rows).forEach(row -> writer.write(row, null));
      TableWriter.on(table)
          .commit(writer.prepareCommit().iterator().next().files(), new Receipt("job", 1));
    }
    return Tables.readRows(table);
  }

  @Test
  void typesThatNoTableHoldsAreRejected() {
    assertRejected(
        createSink(createRowType("t", TIMESTAMP(9))).createIfMissing(), "'t'", "precision of 6");
    assertRejected(
        createSink(createRowType("r", ROW(FIELD("m", MAP(INT(), INT()))))).createIfMissing(),
        "'r.m'",
        "keys must be text");
    assertRejected(
        createSink(createRowType("m", MULTISET(INT()))).createIfMissing(), "'m'", "MULTISET");
    assertRejected(createSink(createRowType("a-b", INT())).createIfMissing(), "'a-b'", "letters");
    assertRejected(
        createSink(createRowType("b", BYTES())).primaryKey("b").createIfMissing(),
        "key column 'b'");
    assertRejected(createSink(INT()), "must be a ROW");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void typesThatWouldLoseSomethingAreRejected() {
    createTable().close();
    createSink(createRowType("FARE", DECIMAL(3, 1))).forRowData();

    assertRejected(
        createSink(createRowType("fare", DECIMAL(6, 2))), "'fare'", "decimal(6,2)", "decimal(5,2)");
    assertRejected(createSink(createRowType("fare", DOUBLE())), "'fare'", "double");
    assertRejected(createSink(createRowType("at", TIMESTAMP_LTZ(6))), "'at'", "timestamp-micros");
    assertRejected(createSink(createRowType("at", TIMESTAMP(3))), "'at'", "local-timestamp-millis");
    assertRejected(
        createSink(createRowType("stops", ARRAY(ROW(FIELD("day", STRING()))))), "'stops.day'");
    assertRejected(
        createSink(createRowType("extra", INT().notNull())), "'extra'", "only a nullable one");
    assertRejected(createSink(ROW(FIELD("city", STRING()))), "'id'", "missing");
  }

  @Test
  void aTableThatIsNotAsDeclaredIsRejected() {
    assertRejected(createSink(TRIPS), "not a Hudi table");
    assertRejected(GivewaySink.builder("trips", TRIPS).createIfMissing(), "absolute");
    createTable().close();

    assertRejected(createSink(TRIPS).primaryKey("fare"), "[fare]", "[id, city]");
    assertRejected(createSink(TRIPS).primaryKey("id"), "left in both");
    assertRejected(createSink(TRIPS).partitionBy("fare"), "partition columns [fare]");
    assertRejected(createSink(TRIPS).orderBy("at"), "ordering columns [at]");
  }

  @ParameterizedTest
  @CsvSource({
    "a_cow_v9_nomdt, giveway adopt",
    "b_cow_v9_mdt, metadata table",
    "c_cow_v6, version 6"
  })
  void aTableThatGivewayMayNotChangeIsRejected(String sample, String fragments) {
    assertRejected(
        GivewaySink.builder(SampleTables.unpackTable(sample, directory).toString(), TRIPS),
        fragments);
  }

  @Test
  void rowsComeByPositionOrByName() {
    Row named = Row.withNames();
    named.setField("id", 2L);
    named.setField("stops", List.of(Row.of(LocalDate.EPOCH)));
    try (Table table = createTable()) {
      assertThat(
              writeRows(
                  table,
                  WriteMode.UPSERT,
                  Row.of(
                      1,
                      "ams",
                      new BigDecimal("1.5"),
                      Instant.EPOCH,
                      new Row[] {null},
                      Map.of("k", (short) 7)),
                  named))
          .containsExactly(
              "{'id':1,'city':'ams','fare':1.50,'at':'1970-01-01T00:00:00Z','stops':[null],'tags':{'k':7}}",
              "{'id':2,'city':null,'fare':null,'at':null,'stops':[{'day':'1970-01-01'}],'tags':null}");
    }
  }

  @Test
  void aBadRowIsRejectedAsItComes() {
    Map<Object, String> expectedErrors =
        Map.of(
            Row.of(1L, "ams", new BigDecimal("1000"), null, null, null),
            "'fare'",
            Row.of(1L, "ams", new BigDecimal("0.001"), null, null, null),
            "'fare'",
            Row.of(1L, "../x", null, null, null, null),
            "cannot be a partition",
            Row.of(1L, "ams"),
            "2 fields",
            new GenericRowData(6),
            "required, but null",
            Row.ofKind(RowKind.DELETE, 1L, "ams", null, null, null, null),
            "cannot update or delete");
    try (Table table = createTable()) {
      expectedErrors.forEach((row, fragments) ->
          assertThatThrownBy(() -> writeRows(table, WriteMode.APPEND, row))
              .hasMessageContaining(fragments));
      assertThat(table.timeline().instants()).isEmpty();
    }
  }

  @Test
  void oneKeyHashesAlikeHoweverItIsGiven() {
    KeyHash<Row> hash =
        new KeyHash<>(
            new Rows<>(
                createRowType("n", ROW(FIELD("d", DECIMAL(5, 2)), FIELD("x", INT())))
                    .getLogicalType(),
                row -> row),
            List.of("ID", "n.d"));

    assertThat(hash.getKey(Row.of(1, "ams", Row.of(new BigDecimal("1.5"), 1))))
        .isEqualTo(hash.getKey(Row.of(1L, "rio", Row.of(new BigDecimal("1.50"), 2))))
        .isNotEqualTo(hash.getKey(Row.of(2, "ams", Row.of(new BigDecimal("1.5"), 1))));
  }
}
