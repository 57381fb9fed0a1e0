package dev.giveway.records;

import static dev.giveway.records.TestTable.BY_CITY;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In these files ' stands for a double quote, and ; for a line feed. */
class CsvInputTest {
  @TempDir Path directory;
  private TestTable t;

  @BeforeEach
  void createTable() {
    t = new TestTable(directory, BY_CITY);
  }

  @Test
  void headerNamesColumnsInAnyOrderAndCase() {
    t.writer.insert(createCsv("\uFEFFV,City,id,ts\r;\r;'x,;y',ams,a,'1'\r;'',ams,b,''\r;,ams,c,"));
    assertThat(t.readTrips()).containsExactly("a 1 ams x,\ny", "b null ams ", "c null ams null");
  }

  @Test
  void escapeThatCannotBeInferredMustBeGiven() {
    Input input = createCsv("id,city,v;a,ams,'x\\\\y,z'");
    t.assertRejected(() -> t.writer.insert(input), "rows.csv", "--csv-escape");

    t.writer.insert(input.withCsvEscape('\\'));
    t.writer.insert(input.withCsvEscape('"'));

    assertThat(t.readColumns("v")).containsExactlyInAnyOrder("x\\y,z", "x\\\\y,z");
    assertThatThrownBy(() -> input.withCsvEscape('/')).hasMessageContaining("got '/'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "id,city;a,ams;b        | line 3: it has 1 fields, but the first record has 2",
        "id,city;a,'ams         | line 2: a quoted field is not closed",
        "id,city;a,'am's        | a closing quote must be followed",
        "id,city;a,a'ms         | must be enclosed in quotes",
        "id,city,ts;a,ams,007   | line 2: column 'ts': the text '007' does not fit",
        "id,city;,ams           | column 'id': it is required, but null",
        "id,city,ID;a,ams,b     | it is given twice",
        "id,ts;a,1              | column 'city': it is required, but missing",
        "id,town;a,ams          | column 'town': there is no such column",
        "id,city;'\\'',ams;b    | line 3: it has 1 fields"
      })
  void malformedFileIsRejected(String content, String expectedMessage) {
    t.assertRejected(() -> t.writer.insert(createCsv(content)), "rows.csv", expectedMessage);
  }

  @Test
  void givenColumnsMustMatchTheFile() {
    List<String> columns = List.of("id", "city");
    t.assertRejected(
        () -> t.writer.insert(createCsv("a,ams,1").withCsvColumns(columns)), "it has 3 fields");
    t.assertRejected(
        () -> t.writer.insert(createCsv("city,id;ams,a").withCsvColumns(columns)), "header line");
  }

  @Test
  void otherEncodingsAndCodecsAreRejected() {
    byte[] latin = "id,city\na,S\u00e3o\n".getBytes(ISO_8859_1);
    t.assertRejected(
        () -> t.writer.insert(Input.files(t.writeFile("rows.csv", latin))), "not UTF-8");
    t.assertRejected(
        () -> t.writer.insert(Input.files(t.writeFile("rows.csv.bz2", latin))), "only with gzip");
  }

  private Input createCsv(String content) {
    return Input.files(
        t.writeFile("rows.csv", content.replace('\'', '"').replace(';', '\n').getBytes(UTF_8)));
  }
}
