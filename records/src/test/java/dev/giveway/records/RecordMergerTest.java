package dev.giveway.records;

import static dev.giveway.records.TestTable.BY_CITY;
import static dev.giveway.records.TestTable.createTrips;
import static dev.giveway.records.TestTable.parseSchema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.table.TableDefinition;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests whose names end in "AsHudiDoes" expect what Hudi 1.2.0 on Spark 3.5 gave for such rows. */
class RecordMergerTest {
  @TempDir Path directory;

  private TestTable createTableOrderedBy(String type) {
    return new TestTable(
        directory,
        TableDefinition.keyedBy("id")
            .orderedBy("ts")
            .withSchema(parseSchema("id:'string'", "ts:" + type, "_hoodie_is_deleted:?'boolean'")));
  }

  @Test
  void ordersByEventTimeAsHudiDoes() {
    TestTable t = new TestTable(directory, BY_CITY);
    t.writer.upsert(
        createTrips("tie 5 p old", "low 5 p old", "dlow 5 p old", "dtie 5 p old", "dzero 5 p old"));
    t.writer.upsert(
        createTrips(
            "tie 5 p new",
            "low 4 p new",
            "dlow 4 p new x",
            "dtie 5 p new x",
            "dzero 0 p new x",
            "dup 1 p first",
            "dup 1 p second",
            "dup2 2 p first",
            "dup2 1 p second",
            "dd 2 p del x",
            "dd 1 p after",
            "ghost 1 p g x"));
    assertThat(t.readColumns("id", "v"))
        .containsExactly("dlow old", "dup second", "dup2 first", "dzero old", "low old", "tie new");
  }

  @Test
  void ordersByCommitTimeAsHudiDoes() {
    TestTable t =
        new TestTable(
            directory,
            BY_CITY.withHudiProperty("hoodie.record.merge.mode", "COMMIT_TIME_ORDERING"));
    t.writer.upsert(createTrips("a 5 p first", "a 4 p second"));
    assertThat(t.readColumns("v")).containsExactly("second");
    t.writer.upsert(createTrips("a null p third"));
    assertThat(t.readColumns("v")).containsExactly("third");
  }

  @Test
  void deleteIgnoresOrderingValuesAsHudiDoes() {
    TestTable t = new TestTable(directory, BY_CITY);
    t.writer.upsert(createTrips("x 5 p", "z 5 p"));
    t.writer.delete(createTrips("x 1 p", "z null p"));
    assertThat(t.readTrips()).isEmpty();
  }

  @Test
  void insertKeepsRepeatsAndNullsAndDropsMarkedRowsAsHudiDoes() {
    TestTable t = new TestTable(directory, BY_CITY);
    t.writer.insert(createTrips("i 1 p a", "i 1 p b", "j 1 p del x", "n null p c"));
    assertThat(t.readColumns("v")).containsExactly("a", "b", "c");
  }

  @Test
  void aDeletionOrderedByTheIntZeroAlwaysAppliesAsHudiDoes() {
    TestTable t = createTableOrderedBy("'int'");
    t.writer.upsert(t.createJsonInput("{'id':'a','ts':5}", "{'id':'b','ts':5}"));
    t.writer.upsert(
        t.createJsonInput(
            "{'id':'a','ts':0,'_hoodie_is_deleted':true}",
            "{'id':'b','ts':1,'_hoodie_is_deleted':true}"));
    assertThat(t.readColumns("id")).containsExactly("b");
  }

  @Test
  void ordersTextByItsBytesAsHudiDoes() {
    TestTable t = createTableOrderedBy("'string'");
    t.writer.upsert(
        t.createJsonInput(
            "{'id':'a','ts':'😀'}",
            "{'id':'a','ts':'～'}",
            "{'id':'b','ts':'é'}",
            "{'id':'b','ts':'z'}"));
    assertThat(t.readColumns("ts")).containsExactly("é", "😀");
  }

  @Test
  void ordersDecimalsByValue() {
    TestTable t = createTableOrderedBy(TestTable.createDecimal(5, 2));
    t.writer.upsert(t.createJsonInput("{'id':'a','ts':1.5}"));
    assertThat(t.writer.upsert(t.createJsonInput("{'id':'a','ts':-1}")).updated()).isZero();
    assertThat(t.writer.upsert(t.createJsonInput("{'id':'a','ts':100}")).updated()).isOne();
  }

  @Test
  void laterOrderingColumnsBreakTies() {
    TestTable t = new TestTable(directory, BY_CITY.orderedBy("ts", "v"));
    t.writer.upsert(createTrips("a 1 p m", "b 1 p m"));
    t.writer.upsert(createTrips("a 1 p a", "b 2 p a"));
    assertThat(t.readTrips()).containsExactly("a 1 p m", "b 2 p a");
  }

  @Test
  void aNullOrderingValueIsRejectedInAnUpsertAndLosesOnceStored() {
    TestTable t = new TestTable(directory, BY_CITY);
    t.writer.insert(createTrips("a null p"));
    t.assertRejected(() -> t.writer.upsert(createTrips("a null p")), "row 1", "'ts'");
    assertThat(t.writer.upsert(createTrips("a -1 p")).updated()).isOne();
  }

  @Test
  void theTablesOwnDeleteMarkerDeletes() {
    String prefix = "hoodie.record.merge.property.hoodie.payload.delete.";
    TestTable t =
        new TestTable(
            directory,
            BY_CITY
                .withHudiProperty(prefix + "field", "v")
                .withHudiProperty(prefix + "marker", "D"));
    t.writer.upsert(createTrips("a 1 p I", "b 1 p I"));
    t.writer.upsert(createTrips("a 2 p D"));
    assertThat(t.readColumns("id")).containsExactly("b");
  }

  @Test
  void aRepeatedKeyEndsInOneRowOrNone() {
    TestTable t = new TestTable(directory, BY_CITY);
    t.writer
        .maxFileRows(2)
        .insert(
            createTrips(
                "a 1 p", "a 2 p", "a 3 p", "b 7 p", "b 9 p", "b 1 p", "b 8 p", "c 1 p", "c 2 p"));
    WriteResult result = t.writer.upsert(createTrips("a 5 p new", "b 5 p new"));
    t.writer.delete(createTrips("c 0 p"));
    assertThat(t.readTrips()).containsExactly("a 5 p new", "b 9 p null");
    assertThat(List.of(result.inserted(), result.updated(), result.deleted()))
        .containsExactly(0L, 1L, 5L);
  }
}
