package dev.giveway.records;

import static dev.giveway.records.TestTable.parseSchema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.table.TableDefinition;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
  private static final Map<String, String> TYPES =
      Map.ofEntries(
          Map.entry("date", TestTable.DATE),
          Map.entry("micros", TestTable.MICROS),
          Map.entry("millis", "{'type':'long','logicalType':'timestamp-millis'}"),
          Map.entry("local", "{'type':'long','logicalType':'local-timestamp-micros'}"),
          Map.entry("time", "{'type':'int','logicalType':'time-millis'}"),
          Map.entry("money", TestTable.createDecimal(5, 2)),
          Map.entry(
              "wide",
              "{'type':'fixed','name':'w','size':16,'logicalType':'decimal','precision':38,'scale':10}"),
          Map.entry("fixed", "{'type':'fixed','name':'f','size':2}"),
          Map.entry("enum", "{'type':'enum','name':'e','symbols':['A','B']}"),
          Map.entry("list", "{'type':'array','items':['null',{'type':'array','items':'int'}]}"),
          Map.entry("map", "{'type':'map','values':['null','long']}"),
          Map.entry(
              "record",
              "{'type':'record','name':'r','fields':[{'name':'x','type':'int'},{'name':'y','type':['null','string']}]}"));

  @TempDir Path directory;

  private TestTable createTable(String type) {
    return new TestTable(
        directory,
        TableDefinition.keyedBy("id")
            .withSchema(
                parseSchema("id:'int'", "c:?" + TYPES.getOrDefault(type, "'" + type + "'"))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          boolean | true |
          int | -2147483648 |
          int | 5.0 | 5
          long | '-9223372036854775808' | -9223372036854775808
          date | '2024/02/03' | '2024-02-03'
          date | '2024-02-03T00:00:00.000' | '2024-02-03'
          micros | '2024-02-03 04:05:06 UTC' | '2024-02-03T04:05:06Z'
          long | 9223372036854775807 |
          long | 1e3 | 1000
          float | 1.1 |
          float | 3.4028235E38 |
          double | -0.0 |
          double | 4.9E-324 |
          double | 0.10000000000000001 | 0.1
          double | 7 | 7.0
          double | NaN | 'NaN'
          float | '-Infinity' |
          string | 'é😀\\n' |
          string | null |
          bytes | 'AP8=' |
          fixed | 'AP8=' |
          enum | 'B' |
          date | '1969-12-31' |
          time | '23:59:00' |
          micros | '1969-12-31T23:59:59.999999Z' |
          micros | '-290308-12-21T19:59:05.224192Z' |
          millis | '2024-02-03 05:05:06.5+01:00' | '2024-02-03T04:05:06.500Z'
          millis | '2024-02-03T05:05+0100' | '2024-02-03T04:05:00Z'
          millis | '2024-02-03 05:05:00+01' | '2024-02-03T04:05:00Z'
          millis | '2024-02-03t03:05:00.25-01:00' | '2024-02-03T04:05:00.250Z'
          local | '2024-02-03T04:05:00' |
          money | -999.99 |
          money | '1.500' | 1.50
          money | 0e999999999 | 0.00
          wide | -9999999999999999999999999999.9999999999 |
          wide | -0.0000000001 |
          list | [[1,2],null,[]] |
          map | {'k':null} |
          record | {'X':1} | {'x':1,'y':null}
          """)
  void aValueSurvivesARewriteAndItsOutputCanBeIngestedAgain(
      String type, String given, String printed) {
    TestTable t = createTable(type);
    String expected = "{'id':1,'c':" + (printed == null ? given : printed) + "}";
    t.writer.insert(t.createJsonInput("{'id':1,'c':" + given + "}", "{'id':2}"));
    t.writer.delete(t.createJsonInput("{'id':2}"));
    assertThat(t.readLines()).containsExactly(expected);
    t.writer.upsert(
        t.createJsonInput(TestTable.readLines(TableReader.on(t.table).withMetaColumns()).get(0)));
    assertThat(t.readLines()).containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          boolean | 1
          int | 2147483648
          int | 1.5
          int | '007'
          int | '1.000'
          int | '2147483648'
          date | '2024-02-03T00:00:01'
          date | '2024-02-03T00:00:00+01:00'
          int | [1]
          int | {}
          long | 9223372036854775808
          long | 1e999999999
          long | 1e99999999999
          long | NaN
          float | 16777217
          float | 16777217.0
          float | 0.123456789012
          float | 1e39
          double | 9007199254740993
          double | 1e-400
          double | 1e400
          string | 5
          string | '\\ud800'
          bytes | 'not base64'
          fixed | 'AA=='
          enum | 'C'
          date | '01/02/2024'
          date | '2024-02-30'
          date | 19000
          micros | '2024-02-03T04:05:06'
          micros | '2024-02-30T04:05:06Z'
          micros | 1706933106
          micros | '2024-02-03'
          micros | '2024-02-03T24:05:06Z'
          millis | '2024-02-03T04:05:06.0001Z'
          local | '2024-02-03T04:05:06Z'
          money | 1000
          money | 0.001
          money | 1.234
          money | 1e999999999
          money | 1e-999999999
          list | [[null]]
          map | {'k':1,'k':2}
          record | {'y':'a'}
          record | {'x':1,'z':1}
          """)
  void aValueThatDoesNotFitIsRejectedWithItsLocation(String type, String given) {
    TestTable t = createTable(type);
    t.assertRejected(
        () -> t.writer.upsert(t.createJsonInput("{'id':1}", "", "{'id':2,'c':" + given + "}")),
        "rows.jsonl, line 3: column 'c");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'id':2,'d':1} | column 'd': there is no such column among [id, c]
          {'c':1} | column 'id': it is required, but missing
          {'id':null} | column 'id': it is required, but null
          {'id':2,'ID':3} | column 'id': it is given twice
          [{'id':2}] | one object on each line
          {'id':2 | not valid JSON
          id,c | not valid JSON
          """)
  void aBadLineIsRejected(String line, String problem) {
    TestTable t = createTable("int");
    t.assertRejected(() -> t.writer.upsert(t.createJsonInput("{'id':1}", line)), "line 2", problem);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void aFileSavedOnWindowsReadsLikeAnyOther(String charset) throws IOException {
    TestTable t = createTable("string");
    t.writer.upsert(
        Input.files(
            t.writeFile(
                "w.txt", "\uFEFF{\"ID\":1,\"C\":\"é\"}\r\n\r\n{\"id\":2}\r\n".getBytes(charset))));
    assertThat(t.readLines()).containsExactly("{'id':1,'c':'é'}", "{'id':2,'c':null}");
  }

  @Test
  void oneArrayOfObjectsReadsLikeLines() {
    TestTable t = createTable("int");
    t.assertRejected(
        () -> t.writer.upsert(t.createJsonInput("[{'id':1},", "{'id':2}")), "not valid JSON");
    t.assertRejected(
        () -> t.writer.upsert(t.createJsonInput("[[{'id':1}]]")), "one object on each line");
    assertThat(t.writer.upsert(t.createJsonInput("[]")).time()).isEmpty();
    t.writer.upsert(t.createJsonInput("[", "{'id':1,'c':5},", "{'id':2}]"));
    assertThat(t.readLines()).containsExactly("{'id':1,'c':5}", "{'id':2,'c':null}");
  }

  @Test
  void gzippedLinesAreReadUnlessTheyAreTruncated() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(bytes)) {
      gzip.write("{\"id\":1}\n{\"id\":2}\n".getBytes(UTF_8));
    }
    TestTable t = createTable("int");
    for (int length = 1; length < bytes.size(); length++) {
      Path cut = t.writeFile("cut.gz", Arrays.copyOf(bytes.toByteArray(), length));
      t.assertRejected(() -> t.writer.upsert(Input.files(cut)), "cut.gz");
    }
    t.writer.upsert(Input.files(t.writeFile("rows.gz", bytes.toByteArray())));
    assertThat(t.readLines()).containsExactly("{'id':1,'c':null}", "{'id':2,'c':null}");
  }

  @Test
  void aFileOfAnotherFormatIsRejectedWithTheSupportedFormats() {
    TestTable t = createTable("int");
    t.assertRejected(
        () -> t.writer.upsert(t.createJsonInput("id,c", "1,2")), "not Parquet, Avro or JSON Lines");
  }

  @Test
  void everyFloatAndDoubleRoundTrips() {
    TestTable t = new TestTable(directory, TableDefinition.appendOnly());
    Schema schema = parseSchema("f:'float'", "d:'double'");
    Random random = new Random(1);
    t.writer.insert(
        Input.of(
            Stream.generate(() ->
                    TestTable.createRow(
                        schema,
                        Float.intBitsToFloat(random.nextInt()),
                        Double.longBitsToDouble(random.nextLong())))
                .limit(5_000)
                .toList()));
    List<String> before = t.readColumns("f", "d");
    t.writer.overwrite(t.createJsonInput(t.readLines().toArray(String[]::new)));
    assertThat(t.readColumns("f", "d")).isEqualTo(before);
  }
}
