package dev.giveway.flink;

import static org.apache.flink.table.api.DataTypes.BIGINT;
import static org.apache.flink.table.api.DataTypes.FIELD;
import static org.apache.flink.table.api.DataTypes.ROW;
import static org.apache.flink.table.api.DataTypes.STRING;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Jobs over the numbers from zero, each on a MiniCluster of its own on loopback. */
final class Jobs {
  static final DataType TYPE =
      ROW(FIELD("id", BIGINT()), FIELD("part", STRING()), FIELD("v", BIGINT()));
  static final String CHECKPOINTS = "execution.checkpointing.interval=100ms";
  static final String RESTARTS = "restart-strategy.type=fixed-delay";
  static final String BATCH = "execution.runtime-mode=batch";
  private static final int KEYS = 97;

  private Jobs() {}

  static StreamExecutionEnvironment createEnvironment(int parallelism, String... settings) {
    Configuration configuration = new Configuration();
    for (String key :
        List.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host")) {
      configuration.setString(key, "127.0.0.1");
    }
    configuration.setString("rest.bind-port", "0");
    configuration.setString("restart-strategy.type", "none");
    configuration.setString("restart-strategy.fixed-delay.attempts", "20");
    configuration.setString("restart-strategy.fixed-delay.delay", "50ms");
    for (String setting : settings) {
      configuration.setString(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    return StreamExecutionEnvironment.createLocalEnvironment(parallelism, configuration);
  }

  static DataStreamSource<Long> createNumberSource(
      StreamExecutionEnvironment job, long count, RateLimiterStrategy<?> rateLimiter) {
    DataStreamSource<Long> numbers =
        job.fromSource(
            new DataGeneratorSource<>(n -> n, count, rateLimiter, Types.LONG),
            WatermarkStrategy.noWatermarks(),
            "numbers");
    numbers.uid("numbers");
    return numbers;
  }

  static GivewaySink.Builder createSink(String location) {
    return GivewaySink.builder(location, TYPE).partitionBy("part").createIfMissing();
  }

  static Row createAppendRow(long n) {
    return Row.of(n, "p" + n % 2, n);
  }

  static List<String> getExpectedAppendRows(long count) {
    return LongStream.range(0, count).mapToObj(n -> toJson(createAppendRow(n))).sorted().toList();
  }

  static Row createChangeRow(long n) {
    long key = n % KEYS;
    return n % 5 == 0
        ? Row.ofKind(RowKind.DELETE, key, "p" + key % 2, null)
        : Row.ofKind(RowKind.UPDATE_AFTER, key, "p" + key % 2, n);
  }

  static List<String> getExpectedUpsertRows(long count) {
    return LongStream.range(count - KEYS, count)
        .mapToObj(Jobs::createChangeRow)
        .filter(row -> row.getKind() != RowKind.DELETE)
        .map(Jobs::toJson)
        .sorted()
        .toList();
  }

  private static String toJson(Row row) {
    return "{'id':%s,'part':'%s','v':%s}"
        .formatted(row.getField(0), row.getField(1), row.getField(2));
  }

  /** Waits for a condition, and fails if the job ends first. */
  static void waitUntil(JobClient job, BooleanSupplier condition) throws Exception {
    CompletableFuture<?> result = job.getJobExecutionResult();
    while (!condition.getAsBoolean()) {
      if (result.isDone()) {
        throw new AssertionError("The job ended early: " + result.get());
      }
      Thread.sleep(50);
    }
  }
}
