package dev.giveway.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(180)
class SqlIT {
  @TempDir Path directory;

  private TableEnvironment createSqlEnvironment(String table, String options, String... settings) {
    TableEnvironment sql =
        StreamTableEnvironment.create(
            Jobs.createEnvironment(2, settings),
            List.of(settings).contains(Jobs.BATCH)
                ? EnvironmentSettings.inBatchMode()
                : EnvironmentSettings.inStreamingMode());
    sql.getConfig().setLocalTimeZone(ZoneOffset.UTC);
    sql.executeSql(
        "CREATE TABLE t %s WITH ('connector' = 'giveway', 'path' = '%s'%s)"
            .formatted(table, directory, options));
    sql.executeSql(
        "CREATE TABLE numbers (n BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '500', 'fields.n.kind' = 'sequence',"
            + " 'fields.n.start' = '0', 'fields.n.end' = '999', 'number-of-rows' = '1000')");
    return sql;
  }

  @Test
  void appendsToATableMadeFromTheDdl() throws Exception {
    createSqlEnvironment(
            "(id BIGINT, part STRING, v BIGINT) PARTITIONED BY (part)",
            ", 'sink.parallelism' = '3'",
            Jobs.CHECKPOINTS)
        .executeSql("INSERT INTO t SELECT n, 'p' || CAST(MOD(n, 2) AS STRING), n FROM numbers")
        .await();

    try (Table table = Table.open(directory.toString())) {
      assertThat(Tables.readRows(table)).isEqualTo(Jobs.getExpectedAppendRows(1000));
      assertThat(table.snapshot().partitions()).containsExactly("p0", "p1");
    }
  }

  @Test
  void upsertsAChangelogWhoseRowsChangePartitionAndAreDeleted() throws Exception {
    // A group's row moves to another partition as it grows. Those of 334 rows are then withdrawn.
    createSqlEnvironment(
            "(id BIGINT, part STRING, total BIGINT, PRIMARY KEY (id, part) NOT ENFORCED) PARTITIONED BY (part)",
            "",
            Jobs.CHECKPOINTS)
        .executeSql(
            "INSERT INTO t SELECT MOD(n, 3), IF(COUNT(*) < 200, 'low', 'top'), SUM(n) FROM numbers"
                + " GROUP BY MOD(n, 3) HAVING COUNT(*) < 334")
        .await();

    try (Table table = Table.open(directory.toString())) {
      assertThat(Tables.readRows(table))
          .containsExactly(
              "{'id':1,'part':'top','total':166167}", "{'id':2,'part':'top','total':166500}");
      assertThat(table.config().keyFields()).containsExactly("id");
    }
  }

  @Test
  void batchStatementsUpsertByTheOrderingColumnAndAddAColumn() throws Exception {
    String columns = "id INT, `day` DATE, ts INT%s, PRIMARY KEY (id, `day`) NOT ENFORCED";
    createSqlEnvironment(
            "(" + columns.formatted("") + ") PARTITIONED BY (`day`)",
            ", 'order-by' = 'ts'",
            Jobs.BATCH)
        .executeSql("INSERT INTO t PARTITION (`day` = '2024-12-31') VALUES (1, 5), (2, 5)")
        .await();
    createSqlEnvironment("(" + columns.formatted(", note STRING") + ")", "", Jobs.BATCH)
        .executeSql(
            "INSERT INTO t VALUES (1, DATE '2024-12-31', 4, 'old'), (2, DATE '2024-12-31', 6, 'new')")
        .await();

    assertThat(Tables.readRows(directory))
        .containsExactly(
            "{'id':1,'day':'2024-12-31','ts':5,'note':null}",
            "{'id':2,'day':'2024-12-31','ts':6,'note':'new'}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", PRIMARY KEY (i) NOT ENFORCED"})
  void everyTypeIsWritten(String key) throws Exception {
    createSqlEnvironment(
            """
            (i INT NOT NULL, b BOOLEAN, tiny TINYINT, f FLOAT, s STRING, raw_bytes BYTES, small DECIMAL(5, 2), big DECIMAL(38, 10),
             `date` DATE, `time` TIME, l3 TIMESTAMP(3), l6 TIMESTAMP(6), z3 TIMESTAMP_LTZ(3), z6 TIMESTAMP_LTZ(6),
             list ARRAY<ROW<`string` ROW<d DECIMAL(4, 1)>>>, dict MAP<STRING, ARRAY<INT>>%s)\
            """
                .formatted(key),
            "",
            Jobs.BATCH)
        .executeSql(
            """
            INSERT INTO t SELECT 1, TRUE, CAST(-8 AS TINYINT), CAST(0.5 AS FLOAT), 'é', x'00ff', -999.99,
              CAST('1234567890123456789012345678.0123456789' AS DECIMAL(38, 10)), DATE '1969-12-31', TIME '23:59:59',
              TIMESTAMP '1969-12-31 23:59:59.999', TIMESTAMP '1969-12-31 23:59:59.999999',
              TO_TIMESTAMP_LTZ(1500, 3), CAST(TIMESTAMP '2024-12-31 23:59:59.123456' AS TIMESTAMP_LTZ(6)),
              ARRAY[ROW(ROW(1.5))], MAP['k', ARRAY[1, CAST(NULL AS INT)]]\
            """)
        .await();

    assertThat(Tables.readRows(directory))
        .containsExactly(
            "{'i':1,'b':true,'tiny':-8,'f':0.5,'s':'é','raw_bytes':'AP8=','small':-999.99,"
                + "'big':1234567890123456789012345678.0123456789,'date':'1969-12-31','time':'23:59:59',"
                + "'l3':'1969-12-31T23:59:59.999','l6':'1969-12-31T23:59:59.999999',"
                + "'z3':'1970-01-01T00:00:01.500Z','z6':'2024-12-31T23:59:59.123456Z',"
                + "'list':[{'string':{'d':1.5}}],'dict':{'k':[1,null]}}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          (id BIGINT, v BIGINT) | , 'write.operation' = 'x' | SELECT n, n FROM numbers | Unsupported options
          (id BIGINT, v BIGINT) | , 'mode' = 'upsert' | SELECT n, n FROM numbers | needs a table with a key
          (id BIGINT, v BIGINT) | "" | SELECT n, COUNT(*) FROM numbers GROUP BY n | doesn't support consuming update
          (id BIGINT PRIMARY KEY NOT ENFORCED, v BIGINT) PARTITIONED BY (v) | "" | SELECT n, n FROM numbers | primary key as [id, v]
          (id BIGINT, v BIGINT) | "" | SELECT n, n FROM endless | takes no checkpoints
          """)
  void aStatementThatCannotWorkIsRejectedBeforeItRuns(
      String table, String options, String query, String words) {
    TableEnvironment sql = createSqlEnvironment(table, options);
    sql.executeSql("CREATE TABLE endless (n BIGINT) WITH ('connector' = 'datagen')");

    assertThatThrownBy(() -> sql.executeSql("INSERT INTO t " + query))
        .hasStackTraceContaining(words);
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aKeyedTableNeedsItsPrimaryKeyOrAnAppend() {
    Table.create(directory.toString(), TableDefinition.keyedBy("id")).close();

    assertThatThrownBy(
            () -> createSqlEnvironment("(id INT)", "").explainSql("INSERT INTO t VALUES (1)"))
        .hasStackTraceContaining("PRIMARY KEY");
    assertThat(
            createSqlEnvironment("(id INT)", ", 'mode' = 'append'")
                .explainSql("INSERT INTO t VALUES (1)"))
        .contains("Sink");
  }
}
