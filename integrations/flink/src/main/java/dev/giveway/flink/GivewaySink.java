package dev.giveway.flink;

import static java.util.Objects.requireNonNull;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.StandardSinkTopologies;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.InputFormatOperatorFactory;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.util.function.SerializableFunction;

/**
 * Writes a stream to a table, exactly once. The subtasks check, encode and stage rows, and one
 * operator commits them when their checkpoint completes, or when bounded input ends.
 *
 * <pre>{@code
 * trips.sinkTo(
 *         GivewaySink.builder("/data/trips", ROW(FIELD("id", STRING()), FIELD("fare", DOUBLE())))
 *             .primaryKey("id")
 *             .createIfMissing()
 *             .forRows((Trip trip) -> Row.of(trip.id(), trip.fare())))
 *     .uid("trips");
 * }</pre>
 */
public final class GivewaySink<T>
    implements Sink<T>,
        SupportsPreWriteTopology<T>,
        SupportsPreCommitTopology<Committable, Committable>,
        SupportsCommitter<Committable> {
  private static final long serialVersionUID = 1;
  private static final long MIN_BACKPRESSURE_ROWS = 10_000;

  private final Destination destination;
  private final Rows<T> rows;
  private final CommitPolicy policy;

  /** Distinguishes this sink's files from those of another run with the same, fixed, job id. */
  private final UUID submission = Environment.system().randomUuid();

  private GivewaySink(Destination destination, Rows<T> rows, CommitPolicy policy) {
    this.destination = destination;
    this.rows = rows;
    this.policy = policy;
  }

  /**
   * Starts describing a sink.
   *
   * @param location the table's absolute path or URI
   * @param rowType the names and types of the columns that the job gives
   */
  public static Builder builder(String location, DataType rowType) {
    return new Builder(location, rowType);
  }

  WriteMode mode() {
    return destination.mode();
  }

  /** Sends all changes to one key through one subtask, which keeps their order. */
  @Override
  public DataStream<T> addPreWriteTopology(DataStream<T> input) {
    requireCommitTrigger(input);
    if (destination.mode() == WriteMode.APPEND) {
      return input;
    }
    // Only the exchange is kept. In batch mode Flink would sort a keyed stream, and not stably.
    return new DataStream<>(
        input.getExecutionEnvironment(),
        input.keyBy(new KeyHash<>(rows, destination.key()), Types.INT).getTransformation());
  }

  private static void requireCommitTrigger(DataStream<?> input) {
    StreamExecutionEnvironment job = input.getExecutionEnvironment();
    if (!job.getCheckpointConfig().isCheckpointingEnabled()) {
      if (input.getTransformation().getTransitivePredecessors().stream()
          .anyMatch(GivewaySink::isUnbounded)) {
        throw GivewayException.refused(
            "The job's input is unbounded and it takes no checkpoints, so it would never commit. Set execution.checkpointing.interval.");
      }
    } else if (!job.getConfiguration()
        .get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH)) {
      throw GivewayException.refused(
          "Without a final checkpoint the job's last rows would never be committed. Turn "
              + CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH.key()
              + " on.");
    }
  }

  /** An input format, such as SQL's VALUES, ends although a streaming job calls it unbounded. */
  private static boolean isUnbounded(Transformation<?> transformation) {
    return transformation instanceof WithBoundedness source
        && source.getBoundedness() != Boundedness.BOUNDED
        && !(transformation instanceof LegacySourceTransformation<?> legacy
            && legacy.getOperatorFactory() instanceof InputFormatOperatorFactory);
  }

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) {
    String operator = requireNonNull(context.metricGroup().getAllVariables().get("<operator_id>"));
    return new StagingWriter<>(
        destination,
        rows,
        StagingArea.getJobDirectory(
            submission + "/" + context.getJobInfo().getJobId() + "/" + operator),
        Math.max(
            MIN_BACKPRESSURE_ROWS,
            policy.maxUpsertRows() / context.getTaskInfo().getNumberOfParallelSubtasks()),
        context.metricGroup().getNumRecordsSendCounter());
  }

  @Override
  public DataStream<CommittableMessage<Committable>> addPreCommitTopology(
      DataStream<CommittableMessage<Committable>> committables) {
    boolean checkpointing =
        committables.getExecutionEnvironment().getCheckpointConfig().isCheckpointingEnabled();
    // Flink derives a uid from the sink's for an operator of this name. Without one, it derives an
    // id from how operators chain, so neither edge may chain at one parallelism and not another.
    return committables
        .global()
        .transform(
            StandardSinkTopologies.GLOBAL_COMMITTER_TRANSFORMATION_NAME,
            committables.getType(),
            new CommitOperator(destination, policy, checkpointing))
        .forceNonParallel()
        .global();
  }

  /**
   * A no-op. Flink runs its committer in every subtask, but a checkpoint must be one table commit,
   * which {@link CommitOperator} makes.
   */
  @Override
  public Committer<Committable> createCommitter(CommitterInitContext context) {
    return new Committer<>() {
      @Override
      public void commit(Collection<CommitRequest<Committable>> none) {}

      @Override
      public void close() {}
    };
  }

  @Override
  public SimpleVersionedSerializer<Committable> getWriteResultSerializer() {
    return Committable.SERIALIZER;
  }

  @Override
  public SimpleVersionedSerializer<Committable> getCommittableSerializer() {
    return Committable.SERIALIZER;
  }

  /**
   * Describes a sink. Building one reads the table, and rejects an incompatible schema or options.
   */
  public static final class Builder {
    private final String location;
    private final DataType rowType;
    private List<String> primaryKey = List.of();
    private List<String> partitionBy = List.of();
    private List<String> orderBy = List.of();
    private Optional<WriteMode> mode = Optional.empty();
    private boolean create;
    private CommitPolicy policy = CommitPolicy.DEFAULT;

    private Builder(String location, DataType rowType) {
      this.location = location;
      this.rowType = rowType;
    }

    /**
     * The columns that identify a row in the whole table. A Hudi key is unique only within its
     * partition, so for an upsert these are the table's key and partition columns together.
     */
    public Builder primaryKey(String... columns) {
      primaryKey = List.of(columns);
      return this;
    }

    /** The partition columns of a new table. An existing table must have the same. */
    public Builder partitionBy(String... columns) {
      partitionBy = List.of(columns);
      return this;
    }

    /** The ordering columns of a new table. An existing table must have the same. */
    public Builder orderBy(String... columns) {
      orderBy = List.of(columns);
      return this;
    }

    /** Makes the job create the table when it starts, if there is none. */
    public Builder createIfMissing() {
      create = true;
      return this;
    }

    /** Replaces the default, which is to upsert if the table has a key and otherwise to append. */
    public Builder mode(WriteMode chosen) {
      mode = Optional.of(chosen);
      return this;
    }

    /** Lets an append restore state that is older than its last commit, and so repeat rows. */
    public Builder allowReplay() {
      policy = new CommitPolicy(true, policy.maxUpsertRows());
      return this;
    }

    /** Splits a checkpoint's upserts into commits of about this many rows, to fit in the heap. */
    public Builder maxUpsertRows(long limit) {
      policy = new CommitPolicy(policy.allowsReplay(), limit);
      return this;
    }

    /** A sink for Flink's internal rows. */
    public GivewaySink<RowData> forRowData() {
      return build(new Rows<>(rowType.getLogicalType(), row -> row));
    }

    /**
     * A sink for any elements.
     *
     * @param toRow can be called twice for one element, and must then give the same key
     */
    public <T> GivewaySink<T> forRows(SerializableFunction<T, Row> toRow) {
      return build(new Rows<>(rowType.getLogicalType(), toRow));
    }

    private <T> GivewaySink<T> build(Rows<T> rows) {
      TableOptions options = new TableOptions(primaryKey, partitionBy, orderBy, mode);
      return new GivewaySink<>(
          Destination.resolve(location, rows.toSchema(), options, create), rows, policy);
    }
  }
}
