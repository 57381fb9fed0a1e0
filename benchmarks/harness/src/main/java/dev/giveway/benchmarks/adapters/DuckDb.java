package dev.giveway.benchmarks.adapters;

import dev.giveway.benchmarks.trial.Measurements;
import dev.giveway.benchmarks.trial.Rewrites;
import dev.giveway.benchmarks.trial.Rewrites.Task;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** DuckDB: a reference for rewrites, with no table and no commit, and the harness's own reader. */
public final class DuckDb implements Rewrites {
  private final Connection connection;

  @SuppressWarnings("UnusedVariable") // Every adapter has this constructor.
  public DuckDb(boolean tuned) throws SQLException {
    Properties settings = new Properties();
    settings.put("autoinstall_known_extensions", "false");
    connection = DriverManager.getConnection("jdbc:duckdb:", settings);
  }

  /** Runs a statement, and returns the first row of its result if it has one. */
  public List<String> runSql(String text) throws SQLException {
    List<String> row = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      if (statement.execute(text)) {
        try (ResultSet result = statement.getResultSet()) {
          result.next();
          for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            row.add(result.getString(i));
          }
        }
      }
    }
    return row;
  }

  /** A path as an SQL string. */
  public static String quoteLiteral(Path path) {
    return "'" + path.toString().replace("'", "''") + "'";
  }

  @Override
  public List<Path> run(Task task, Path table, Path changes, Measurements figures)
      throws Exception {
    List<Path> partitions;
    try (Stream<Path> children = Files.list(table)) {
      partitions = children.filter(child -> !child.endsWith(".hoodie")).toList();
    }
    return figures.measureTime(() -> {
      List<Path> outputs = new ArrayList<>();
      for (Path partition : partitions) {
        Path output = Path.of(partition + ".parquet");
        runSql(
            "COPY (FROM read_parquet(%s, hive_partitioning = false) %s) TO %s (COMPRESSION zstd, COMPRESSION_LEVEL 3)"
                .formatted(
                    quoteLiteral(partition.resolve("*.parquet")),
                    task == Task.SORT ? "ORDER BY country, ts" : "",
                    quoteLiteral(output)));
        outputs.add(output);
      }
      return outputs;
    });
  }
}
