package dev.giveway.records;

import static dev.giveway.records.TestTable.BY_CITY;
import static dev.giveway.records.TestTable.DATE;
import static dev.giveway.records.TestTable.MICROS;
import static dev.giveway.records.TestTable.createDecimal;
import static dev.giveway.records.TestTable.createTrips;
import static dev.giveway.records.TestTable.parseSchema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.table.TableDefinition;
import dev.giveway.testkit.SampleTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DirectoryInputTest {
  private static final TableDefinition EXPORTED =
      TableDefinition.keyedBy("id")
          .partitionedBy("day")
          .withSchema(
              parseSchema(
                  "id:'string'",
                  "city:?'string'",
                  "day:?" + DATE,
                  "n:?'long'",
                  "fare:?" + createDecimal(4, 2),
                  "x:?'double'",
                  "ok:?'boolean'",
                  "at:?" + MICROS,
                  "note:?'string'"));

  /** What Spark 4.0.5 exported, with {@code partitionBy("city", "day")}. */
  private static final List<String> EXPORTED_ROWS =
      List.of(
          "{'id':'a','city':'ams','day':'2024-12-31','n':1,'fare':12.50,'x':1.0E10,'ok':true,'at':'2024-12-31T23:59:59.999Z','note':'plain'}",
          "{'id':'b','city':'ams','day':'2024-12-31','n':null,'fare':null,'x':null,'ok':null,'at':null,'note':null}",
          "{'id':'c','city':'Sao Paulo: 5% a=b+c','day':'2025-01-01','n':-3,'fare':0.10,'x':'NaN','ok':false,'at':null,'note':''}",
          "{'id':'d','city':null,'day':'2025-01-01','n':4,'fare':null,'x':0.1,'ok':null,'at':null,'note':'say \\'hi\\', C:\\\\dir\\\\'}",
          "{'id':'e','city':'007','day':null,'n':5,'fare':null,'x':-0.0,'ok':null,'at':null,'note':'two\\nlines'}",
          "{'id':'f','city':'007','day':null,'n':6,'fare':null,'x':null,'ok':null,'at':null,'note':'C:\\\\dir'}");

  @TempDir Path directory;
  private TestTable t;

  @BeforeEach
  void createTable() {
    t = new TestTable(directory, BY_CITY);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "json", "csv", "csv-rfc", "csv-default-columns", "stream"})
  void sparkExportIsReadExactly(String name) throws IOException {
    Path export = SampleTables.unpackTable("spark-exports", directory).resolve(name);
    writeFile(
        export.resolve("_temporary/0/attempt/city=ams/day=2024-12-31/part-1.json"), "{'id':'z'}");
    if (name.equals("stream")) {
      writeFile(export.resolve("city=ams/day=2024-12-31/part-uncommitted.json"), "{'id':'z'}");
    }
    t = new TestTable(directory, EXPORTED);
    List<String> columns = List.of();
    if (name.equals("csv-default-columns")) {
      t.assertRejected(
          () -> t.writer.insert(Input.files(export)), "no header line", "--csv-columns");
      columns = List.of("id", "n", "fare", "x", "ok", "at", "note");
    }

    t.writer.insert(Input.files(export).withCsvColumns(columns));
    assertThat(t.readLines()).isEqualTo(EXPORTED_ROWS);

    t.writer.delete(Input.files(export.resolve("city=ams")).withCsvColumns(columns));
    assertThat(t.readColumns("id")).containsExactly("c", "d", "e", "f");
  }

  @Test
  void tableWithoutASchemaGainsThePathColumnsAsText() throws IOException {
    Path export = SampleTables.unpackTable("spark-exports", directory).resolve("parquet");
    t = new TestTable(directory, TableDefinition.keyedBy("id").partitionedBy("city"));
    try (Stream<Path> files = Files.list(export.resolve("city=ams/day=2024-12-31"))) {
      t.writer.upsert(
          Input.files(files.filter(file -> file.toString().endsWith(".parquet")).toList()));
    }
    assertThat(t.readColumns("id", "city", "day"))
        .containsExactly("a ams 2024-12-31", "b ams 2024-12-31");

    t.writer.upsert(Input.files(export));
    assertThat(t.readColumns("id", "city")).hasSize(6).contains("e 007", "d null");
  }

  @Test
  void singleFileUpdatesTheKeyInThePartitionOfItsPath() throws IOException {
    t.writer.upsert(createTrips("a 1 ams old"));
    Path file = writeParquet("env=prod/export/city=ams/part-0.parquet");

    assertThat(t.writer.upsert(Input.files(file)).updated()).isEqualTo(1);
    assertThat(t.readTrips()).containsExactly("a 2 ams null");
  }

  @Test
  void symbolicLinkTakesTheValuesOfItsTarget() throws IOException {
    Path file = writeParquet("export/city=ams/part-0.parquet");
    t.writer.upsert(Input.files(Files.createSymbolicLink(directory.resolve("latest"), file)));
    assertThat(t.readTrips()).containsExactly("a 2 ams null");
  }

  @ParameterizedTest
  @CsvSource({
    "CITY=S%C3%A3o, S\u00e3o",
    "city=50%, 50%",
    "city=a%2Bb+c%24, a+b+c$",
    "city=%2541, %41",
    "city=ams/ts=02, ams"
  })
  void directoryNamesAreDecoded(String path, String expected) throws IOException {
    writeFile(directory.resolve("export/" + path + "/part-0.json"), "{'id':'a','ts':2}");
    t.writer.upsert(Input.files(directory.resolve("export")));
    assertThat(t.readColumns("city")).containsExactly(expected);
  }

  @Test
  void pathSuppliesARequiredColumnButNotItsNull() throws IOException {
    t =
        new TestTable(
            directory,
            TableDefinition.keyedBy("id").withSchema(parseSchema("id:'string'", "_day:'int'")));
    writeFile(directory.resolve("good/_day=7/part-0.json"), "{'id':'a'}");
    writeFile(directory.resolve("bad/_day=__HIVE_DEFAULT_PARTITION__/part-0.json"), "{'id':'b'}");

    t.writer.upsert(Input.files(directory.resolve("good")));

    assertThat(t.readColumns("id", "_day")).containsExactly("a 7");
    t.assertRejected(
        () -> t.writer.upsert(Input.files(directory.resolve("bad"))),
        "'_day'",
        "required, but null");
  }

  @Test
  void unrelatedDirectoriesAboveAFileChangeNothing() throws IOException {
    Path file = directory.resolve("city=rio/v=9/raw/ts=today/rows.jsonl");
    writeFile(file, "{'id':'a','ts':1,'city':'ams'}");
    t.writer.upsert(Input.files(file));
    assertThat(t.readTrips()).containsExactly("a 1 ams null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "city=ams/a.parquet b.parquet       | partition columns [city], but that of",
        "city=ams/a.parquet v=1/b.parquet   | partition columns [v]",
        "city=ams/city=rio/a.parquet        | both 'city=ams' and 'city=rio'",
        "city=ams/ts=3/a.parquet            | the row has '2', but the file is in the directory 'ts=3'",
        "city=ams/ts=soon/a.parquet         | in the directory 'ts=soon', the text 'soon' does not fit",
        "city=ams/a-b=1/a.parquet           | column 'a-b'",
        "city=ams/a.parquet old/a.parquet   | not named column=value",
        "city=ams/a.parquet _delta_log/0    | belongs to a table",
        "city=ams/a.parquet .hoodie/0       | belongs to a table",
        "a.parquet                          | column 'city': it is required, but missing"
      })
  void ambiguousDirectoryIsRejected(String files, String expectedMessage) throws IOException {
    for (String file : files.split(" ", -1)) {
      writeParquet("export/" + file);
    }
    t.assertRejected(
        () -> t.writer.upsert(Input.files(directory.resolve("export"))), expectedMessage);
  }

  @Test
  void distantDirectoryNeitherSuppliesAValueNorAllowsANull() throws IOException {
    Path file = directory.resolve("city=ams/batch/part-0.json");
    writeFile(file, "{'id':'a','ts':1}");
    t.assertRejected(() -> t.writer.upsert(Input.files(file)), "'city=ams' is separated");
  }

  @Test
  void overlappingInputsLoopsAndTruncatedFilesAreRejected() throws IOException {
    Path export = directory.resolve("export");
    Path file = writeParquet("export/city=ams/a.parquet");
    t.assertRejected(() -> t.writer.insert(Input.files(file, export)), "overlap");

    Path empty = Files.createFile(file.resolveSibling("b.parquet"));
    t.assertRejected(() -> t.writer.insert(Input.files(export)), "b.parquet", "it is empty");

    Files.delete(empty);
    Files.createSymbolicLink(export.resolve("v=1"), export);
    t.assertRejected(() -> t.writer.insert(Input.files(export)), "symbolic link loop");
  }

  @Test
  void exportWithoutRowsCommitsNothing() throws IOException {
    writeFile(directory.resolve("export/_SUCCESS"), "");
    assertThat(t.writer.overwriteTable(Input.files(directory.resolve("export"))))
        .isEqualTo(WriteResult.EMPTY);
  }

  private Path writeParquet(String path) throws IOException {
    Path file = directory.resolve(path);
    Files.createDirectories(file.getParent());
    return Files.write(
        file,
        ForeignParquet.of(
            "required binary id (STRING); optional int64 ts;",
            row -> row.append("id", "a").append("ts", 2L)));
  }

  private static void writeFile(Path file, String json) throws IOException {
    Files.createDirectories(file.getParent());
    Files.write(file, json.replace('\'', '"').getBytes(UTF_8));
  }
}
