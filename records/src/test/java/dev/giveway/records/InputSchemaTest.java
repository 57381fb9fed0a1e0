package dev.giveway.records;

import static dev.giveway.records.TestTable.BY_CITY;
import static dev.giveway.records.TestTable.createRow;
import static dev.giveway.records.TestTable.createTrips;
import static dev.giveway.records.TestTable.parseSchema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.records.internal.schema.AvroSchemas;
import dev.giveway.table.TableDefinition;
import dev.giveway.timeline.InstantTime;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InputSchemaTest {
  @TempDir Path directory;

  private static byte[] writeAvro(Schema schema, GenericRecord... rows) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DataFileWriter<GenericRecord> writer =
        new DataFileWriter<GenericRecord>(new GenericDatumWriter<>()).create(schema, out)) {
      for (GenericRecord row : rows) {
        writer.append(row);
      }
    }
    return out.toByteArray();
  }

  private static Input createSingleRowInput(Schema schema, Object... values) {
    return Input.of(List.of(createRow(schema, values)));
  }

  @Test
  void oneCommitTakesEveryFormatAndItsSchemaFromThem() throws IOException {
    TestTable t = new TestTable(directory, TableDefinition.keyedBy("id"));
    Schema wider = parseSchema("ID:'int'", "tip:?'double'");
    Path json = t.writeFile("1", "{\"id\":1,\"tip\":2}".getBytes(UTF_8));
    Path parquet =
        t.writeFile(
            "2",
            ForeignParquet.of(
                "optional binary _hoodie_record_key (STRING); required int64 id;",
                r -> r.append(MetaColumns.RECORD_KEY, "x").append("id", 2L)));
    Path avro = t.writeFile("3", writeAvro(wider, createRow(wider, 3, 0.5)));
    t.writer.upsert(Input.files(json, parquet, avro));
    assertThat(t.readLines())
        .containsExactly("{'id':1,'tip':2.0}", "{'id':2,'tip':null}", "{'id':3,'tip':0.5}");
    assertThat(t.readColumns(MetaColumns.RECORD_KEY)).containsExactly("1", "2", "3");
    assertThat(t.table.timeline().commits()).hasSize(1);
  }

  @Test
  void jsonNeedsASchemaFromSomewhere() {
    TestTable t = new TestTable(directory, TableDefinition.keyedBy("id"));
    t.assertRejected(
        () -> t.writer.upsert(t.createJsonInput("{'id':1}")), "no schema yet", "--schema");
    t.assertRejected(
        () -> t.writer.schema(parseSchema("other:'int'")).upsert(t.createJsonInput("{'other':1}")),
        "key column 'id'");
    t.writer.schema(parseSchema("id:'int'")).upsert(t.createJsonInput("{'id':1}"));
    assertThat(t.readLines()).containsExactly("{'id':1}");
  }

  @Test
  void anAddedNullableColumnIsNullInOlderRowsAndAbsentFromOlderSnapshots() {
    TestTable t = new TestTable(directory, BY_CITY);
    InstantTime first =
        t.writer.insert(createTrips("a 1 ams", "b 1 ams", "c 1 sfo")).time().orElseThrow();
    t.writer
        .schema(parseSchema("tip:?'int'"))
        .upsert(t.createJsonInput("{'id':'a','ts':2,'city':'ams','tip':7}"));
    t.writer.upsert(createTrips("b 2 ams"));
    assertThat(t.readColumns("id", "tip")).containsExactly("a 7", "b null", "c null");
    assertThat(TableReader.on(t.table, t.table.snapshot().asOf(first)).schema())
        .contains(TestTable.TRIPS);
  }

  @Test
  void aRecordTypeThatIsUsedTwiceCanGrowAtOnePath() {
    String point = "{'type':'record','name':'p','fields':[{'name':'x','type':'int'}%s]}";
    TestTable t =
        new TestTable(
            directory,
            TableDefinition.keyedBy("id")
                .withSchema(
                    parseSchema(
                        "id:'int'",
                        "a:?" + point.formatted(""),
                        "b:?{'type':'array','items':'p'}")));
    t.writer.upsert(t.createJsonInput("{'id':1,'b':[{'x':1}]}"));
    t.writer
        .schema(
            parseSchema(
                "b:?{'type':'array','items':"
                    + point.formatted(",{'name':'y','type':['null','int']}")
                    + "}",
                "c:?'p'"))
        .upsert(t.createJsonInput("{'id':2,'a':{'x':2},'b':[{'x':3,'y':4}],'c':{'x':5}}"));
    assertThat(t.readLines())
        .containsExactly(
            "{'id':1,'a':null,'b':[{'x':1,'y':null}],'c':null}",
            "{'id':2,'a':{'x':2},'b':[{'x':3,'y':4}],'c':{'x':5,'y':null}}");
  }

  @Test
  void typedRowsAreCheckedValueByValue() {
    TestTable t =
        new TestTable(
            directory,
            TableDefinition.keyedBy("id")
                .withSchema(
                    parseSchema(
                        "id:'int'",
                        "at:?" + TestTable.MICROS,
                        "sum:?" + TestTable.createDecimal(4, 1))));
    t.assertRejected(
        () -> t.writer.upsert(createSingleRowInput(parseSchema("id:'long'"), 1L << 40)),
        "row 1",
        "'id'",
        "does not fit");
    t.assertRejected(
        () -> t.writer.upsert(createSingleRowInput(parseSchema("id:'int'"), "text")),
        "row 1",
        "'id'",
        "does not fit");
    t.assertRejected(
        () -> t.writer.upsert(createSingleRowInput(parseSchema("id:'int'", "at:'long'"), 1, 5L)),
        "'at'",
        "does not fit");
    t.assertRejected(
        () -> t.writer.upsert(createSingleRowInput(parseSchema("id:'int'", "more:'int'"), 1, 5)),
        "'more'",
        "only a nullable one");
    t.assertRejected(
        () -> t.writer.upsert(createSingleRowInput(parseSchema("at:?'long'"))), "'id'", "missing");
    t.assertRejected(
        () ->
            t.writer.upsert(
                Input.of(
                    List.of(
                        createRow(parseSchema("id:'int'"), 1),
                        createRow(parseSchema("id:'int'", "late:?'int'"), 2, 3)))),
        "row 2",
        "'late'");

    Schema millis =
        parseSchema(
            "id:'long'",
            "at:{'type':'long','logicalType':'timestamp-millis'}",
            "sum:" + TestTable.createDecimal(9, 3));
    t.writer.upsert(
        Input.of(
            List.of(
                createRow(millis, 1L, 1_500L, new BigDecimal(2)),
                createRow(millis, 2, Instant.EPOCH, ByteBuffer.wrap(new byte[] {100})))));
    assertThat(t.readLines())
        .containsExactly(
            "{'id':1,'at':'1970-01-01T00:00:01.500Z','sum':2.0}",
            "{'id':2,'at':'1970-01-01T00:00:00Z','sum':0.1}");
  }

  @Test
  void caseMattersOnlyWhereItTellsColumnsApart() {
    TestTable t =
        new TestTable(
            directory,
            TableDefinition.appendOnly().withSchema(parseSchema("ab:?'int'", "AB:?'int'")));
    t.assertRejected(() -> t.writer.insert(t.createJsonInput("{'Ab':1}")), "'Ab'", "only in case");
    t.writer.insert(t.createJsonInput("{'AB':1}"));
    assertThat(t.readLines()).containsExactly("{'ab':null,'AB':1}");
  }

  @Test
  void aFileThatCannotBeReadWholeIsRejected() throws IOException {
    TestTable t = new TestTable(directory, TableDefinition.appendOnly());
    Schema schema = parseSchema("id:'string'");
    byte[] avro =
        writeAvro(
            schema, createRow(schema, "x".repeat(70_000)), createRow(schema, "y".repeat(100)));
    byte[] parquet = ForeignParquet.of("required int32 id;", r -> r.append("id", 1));
    for (int cut : new int[] {1, 16, 50, 118, 1_000}) {
      t.assertRejected(
          () ->
              t.writer.insert(
                  Input.files(t.writeFile("cut.avro", Arrays.copyOf(avro, avro.length - cut)))),
          "cut.avro",
          "cannot be read");
    }
    t.assertRejected(
        () -> t.writer.insert(Input.files(t.writeFile("cut.parquet", Arrays.copyOf(parquet, 40)))),
        "cut.parquet",
        "cannot be read");
    t.assertRejected(
        () -> t.writer.insert(Input.files(directory.resolve("none"))), "none", "no such file");
  }

  @Test
  void aParquetColumnOfNothingButNullsFitsAnyNullableColumnAndGivesNoneItsType() {
    byte[] file =
        ForeignParquet.of(
            "required int64 id; optional int32 fare (UNKNOWN);", r -> r.append("id", 1L));
    TestTable t = new TestTable(directory, TableDefinition.appendOnly());
    Input input = Input.files(t.writeFile("in.parquet", file));
    t.assertRejected(() -> t.writer.insert(input), "'fare'", "its only type is null");
    t.writer.schema(TestTable.parseSchema("id:'long'", "fare:?'double'")).insert(input);
    assertThat(t.readLines()).containsExactly("{'id':1,'fare':null}");
  }

  @Test
  void parquetThatHudiCannotHoldIsRejected() {
    TestTable t = new TestTable(directory, TableDefinition.appendOnly());
    Function<byte[], Runnable> insert =
        bytes -> () -> t.writer.insert(Input.files(t.writeFile("in.parquet", bytes)));
    t.assertRejected(insert.apply(ForeignParquet.of("required int32 a-b;")), "'a-b'", "rename");
    t.assertRejected(
        insert.apply(
            ForeignParquet.of(
                "required int64 at (TIMESTAMP(NANOS,true));",
                r -> r.append("at", 1_000L),
                r -> r.append("at", 1L))),
        "row 2",
        "'at'",
        "nanoseconds");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ['int','string'] | union
          ['null','row'] | recursive
          'null' | only type is null
          {'type':'long','logicalType':'timestamp-nanos'} | timestamp-nanos
          {'type':'long','logicalType':'local-timestamp-nanos'} | local-timestamp-nanos
          {'type':'bytes','logicalType':'decimal','precision':39} | 38 digits
          'nothing' | nothing
          } | cannot be used
          """)
  void aSchemaFileThatNoTableCanHoldIsRejected(String type, String words) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("s.avsc"),
            ("{'type':'record','name':'row','fields':[{'name':'c','type':" + type + "}]}")
                .replace('\'', '"'));
    assertThatThrownBy(() -> Schemas.parse(file))
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll("s.avsc", words);
  }

  @Test
  void aSchemaFileThatIsNotJsonIsRejectedByItsLine() throws IOException {
    Path file = Files.writeString(directory.resolve("s.avsc"), "{\n\"type\": \"record\",\n}");
    assertThatThrownBy(() -> Schemas.parse(file))
        .hasMessageContaining("line 3: it is not valid JSON")
        .hasMessageNotContaining("jackson");
  }

  @Test
  void aSchemaFileLosesItsByteOrderMarkAndMetaColumns() throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("s.avsc"), "\uFEFF" + AvroSchemas.addMetaColumns(TestTable.TRIPS));
    assertThat(Schemas.parse(file)).isEqualTo(TestTable.TRIPS);
  }

  @Test
  void aDefinitionsColumnsMustExistAndHoldSingleValues() {
    Schemas.check(BY_CITY);
    assertThatThrownBy(() -> Schemas.check(BY_CITY.orderedBy("when")))
        .hasMessageContaining("ordering column 'when'");
    assertThatThrownBy(() -> Schemas.check(BY_CITY.withSchema(parseSchema("id:'bytes'"))))
        .hasMessageContaining("of type bytes");
  }
}
