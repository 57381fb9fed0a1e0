package dev.giveway.testkit.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.testkit.stock.Gate;
import dev.giveway.testkit.stock.SparkProcess;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** What users do to a table. Each draws its arguments once, and is then applied to both tables. */
enum UserOperation {
  UPSERT(rows -> write("upsert", rows.selectChangedRows())),
  INSERT(rows -> write("insert", rows.selectNewRows())),
  BULK_INSERT(rows -> write("bulk_insert", rows.selectNewRows())),
  DELETE(rows -> write("delete", rows.selectChangedRows())),
  INSERT_OVERWRITE(rows -> write("insert_overwrite", rows.selectNewRowsOfOneCity())),
  INSERT_OVERWRITE_TABLE(rows -> write("insert_overwrite_table", rows.selectNewRows())),
  DELETE_PARTITION(rows -> write("delete_partition", rows.selectNewRowsOfOneCity())),
  SAVE_MODE_OVERWRITE(rows -> overwrite(rows.selectNewRows())),
  WRITE_CLIENT_UPSERT(rows -> upsertWithClient(rows.selectChangedRows())),
  SQL_INSERT(rows -> runSql("insert into $t " + rows.selectNewRows())),
  SQL_OVERWRITE_PARTITION(rows ->
      runSql(
          "set hoodie.datasource.overwrite.mode=dynamic",
          "insert overwrite $t " + rows.selectNewRowsOfOneCity(),
          "reset hoodie.datasource.overwrite.mode")),
  SQL_BULK_OVERWRITE_TABLE(rows ->
      runSql(
          "set hoodie.spark.sql.insert.into.operation=bulk_insert",
          "insert overwrite $t " + rows.selectNewRows(),
          "reset hoodie.spark.sql.insert.into.operation")),
  SQL_UPDATE(
      rows -> runSql("update $t set fare = fare + 1 where fare % 3 != " + rows.pickFare() % 3)),
  SQL_DELETE(rows -> runSql("delete from $t where fare % 3 = " + rows.pickFare() % 3)),
  SQL_MERGE(rows ->
      runSql(
          "merge into $t t using ("
              + rows.selectChangedRows()
              + ") s on t.id = s.id"
              + " when matched and s.fare % 4 = 0 then delete when matched then update set *"
              + " when not matched then insert *")),
  SQL_TRUNCATE(UserOperation::truncateAndInsert),
  SQL_TRUNCATE_PARTITION(
      rows -> runSql("truncate table $t partition (city = '" + rows.pickCity() + "')")),
  SQL_DROP_PARTITION(
      rows -> runSql("alter table $t drop partition (city = '" + rows.pickCity() + "')")),
  SQL_ADD_COLUMN(rows -> runSql("alter table $t add columns (" + rows.addColumn() + " string)")),
  SQL_CHANGE_COLUMN(
      rows -> runSql("alter table $t change column fare fare long comment 'in cents'")),
  STREAM_INSERT(rows -> stream("insert", rows.selectNewRows(), rows.selectNewRows())),
  STREAM_UPSERT(rows -> stream("upsert", rows.selectChangedRows(), rows.selectChangedRows())),
  RESTORE(rows -> writeAndRestore(rows.selectChangedRows())),
  ROLLBACK(rows -> writeAndRollBack(rows.selectChangedRows()));

  private final Function<RowGenerator, Consumer<HudiTable>> factory;

  UserOperation(Function<RowGenerator, Consumer<HudiTable>> factory) {
    this.factory = factory;
  }

  /** Half of the operations, in a seeded order. An even seed and the next one have all of them. */
  static List<UserOperation> drawSequence(long seed) {
    List<UserOperation> all = new ArrayList<>(List.of(values()));
    Collections.shuffle(all, new Random(seed / 2 * 104729));
    return seed % 2 == 0 ? all.subList(0, all.size() / 2) : all.subList(all.size() / 2, all.size());
  }

  Consumer<HudiTable> drawArguments(RowGenerator rows) {
    return factory.apply(rows);
  }

  private static Consumer<HudiTable> write(String operation, String rows) {
    return table -> table.write(operation, rows);
  }

  private static Consumer<HudiTable> overwrite(String rows) {
    return table -> table.spark.overwrite(table.path, table.getWriteOptions("upsert"), rows);
  }

  private static Consumer<HudiTable> upsertWithClient(String rows) {
    return table -> {
      Map<String, String> options = table.getWriteOptions("upsert");
      if (table.twin) {
        options.putAll(
            table.inspect(opened ->
                HudiWriterProperties.getJobProperties(opened.config(), opened.settings())));
      }
      SparkProcess.awaitJob(table.spark.startClientUpsert(table.path, options, rows));
    };
  }

  /** Hudi forgets added columns with the rows, and only a DataFrame write brings them back. */
  private static Consumer<HudiTable> truncateAndInsert(RowGenerator rows) {
    String query = rows.selectNewRows();
    return runSql("truncate table $t")
        .andThen(
            rows.hasAddedColumns()
                ? write("insert", query).andThen(runSql("refresh table $t"))
                : runSql("insert into $t " + query));
  }

  private static Consumer<HudiTable> runSql(String... statements) {
    return table -> Stream.of(statements).forEach(table::runSql);
  }

  /**
   * Two micro-batches, and then a crash before Spark records the second, so that the next start
   * replays it. Only the twin clusters asynchronously: a plain table would reject the updates.
   */
  private static Consumer<HudiTable> stream(String operation, String firstRows, String secondRows) {
    return table -> {
      Map<String, String> options = table.getWriteOptions(operation);
      if (table.twin) {
        options.put("hoodie.clustering.async.enabled", "true");
        options.put("hoodie.clustering.async.max.commits", "1");
      }
      table.spark.writeMicroBatch(table.path, options, firstRows);
      table.spark.writeMicroBatch(table.path, options, secondRows);
      table.spark.stopStream(table.path);
      deleteLastStreamCommit(Path.of(table.path + ".checkpoint", "commits"));
      Gate.waitUntil(
          () ->
              table.inspect(opened ->
                  opened.timeline().pending().stream()
                      .noneMatch(instant -> instant.action().equals(Action.COMPACTION))),
          "the stream's compaction");
    };
  }

  private static void deleteLastStreamCommit(Path directory) {
    int last =
        Stream.of(directory.toFile().list())
            .filter(name -> name.matches("\\d+"))
            .mapToInt(Integer::parseInt)
            .max()
            .orElseThrow();
    assertThat(directory.resolve(Integer.toString(last)).toFile().delete()).isTrue();
    assertThat(directory.resolve("." + last + ".crc").toFile().delete()).isTrue();
  }

  private static Consumer<HudiTable> writeAndRestore(String rows) {
    return table -> {
      InstantTime saved = table.findLastWrite().orElseThrow().time();
      call(table, "create_savepoint", "commit_time", saved);
      table.write("upsert", rows);
      call(table, "rollback_to_savepoint", "instant_time", saved);
      call(table, "delete_savepoint", "instant_time", saved);
    };
  }

  /** The job does not compact: plain Hudi cannot roll back a write that a compaction followed. */
  private static Consumer<HudiTable> writeAndRollBack(String rows) {
    return table -> {
      Map<String, String> options = table.getWriteOptions("upsert");
      options.put("hoodie.compact.inline", "false");
      SparkProcess.awaitJob(table.spark.startWrite(table.path, options, rows));
      call(
          table, "rollback_to_instant", "instant_time", table.findLastWrite().orElseThrow().time());
    };
  }

  private static void call(HudiTable table, String procedure, String parameter, InstantTime time) {
    assertThat(
            table.runSql(
                "call %s(table => '$t', %s => '%s')".formatted(procedure, parameter, time)))
        .as(procedure)
        .containsExactly("true");
  }
}
