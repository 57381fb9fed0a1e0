package dev.giveway.testkit.stock;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.jspecify.annotations.Nullable;

/**
 * A Structured Streaming query from a directory of JSON files, beside the table, into the table.
 */
final class FileStream {
  private final String table;
  private @Nullable StreamingQuery query;

  FileStream(String table) {
    this.table = table;
  }

  /** Adds one input file, and returns once the query has processed it. */
  synchronized void write(Dataset<Row> rows, Map<String, String> options)
      throws IOException, TimeoutException {
    Path inputDirectory = Files.createDirectories(Path.of(table + ".input"));
    Path file = Files.createTempFile(inputDirectory.getParent(), "batch", ".json");
    Files.write(file, rows.toJSON().collectAsList());
    Files.move(file, inputDirectory.resolve(file.getFileName()), ATOMIC_MOVE);
    if (query == null) {
      query =
          rows.sparkSession()
              .readStream()
              .schema(rows.schema())
              .json(inputDirectory.toString())
              .writeStream()
              .format("hudi")
              .options(options)
              .option("checkpointLocation", table + ".checkpoint")
              .start(table);
    }
    query.processAllAvailable();
  }

  synchronized void stop() throws TimeoutException {
    if (query != null) {
      query.stop();
      query = null;
    }
  }
}
