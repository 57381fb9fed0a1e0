package dev.giveway.flink;

import static java.util.Objects.requireNonNull;

import dev.giveway.table.Table;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.util.SimpleVersionedListState;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Drives {@link CheckpointCommitter} from Flink's events, at a parallelism of one. Flink aligns
 * barriers inside a sink, so a checkpoint reaches it after every committable that belongs to that
 * checkpoint.
 */
final class CommitOperator extends AbstractStreamOperator<CommittableMessage<Committable>>
    implements OneInputStreamOperator<
            CommittableMessage<Committable>, CommittableMessage<Committable>>,
        BoundedOneInput {
  private static final long serialVersionUID = 1;

  private final Destination destination;
  private final CommitPolicy policy;
  private final boolean checkpointing;
  private transient @Nullable Table table;
  private transient @Nullable CheckpointCommitter committer;
  private transient @Nullable ListState<CommitterState> state;

  CommitOperator(Destination destination, CommitPolicy policy, boolean checkpointing) {
    this.destination = destination;
    this.policy = policy;
    this.checkpointing = checkpointing;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    state =
        new SimpleVersionedListState<>(
            context
                .getOperatorStateStore()
                .getListState(
                    new ListStateDescriptor<>(
                        "giveway-ledger", BytePrimitiveArraySerializer.INSTANCE)),
            CommitterState.SERIALIZER);
    table = destination.openTable();
    committer = new CheckpointCommitter(table, destination.mode(), policy);
    state.get().forEach(committer::restoreState);
  }

  @Override
  public void processElement(StreamRecord<CommittableMessage<Committable>> element) {
    if (element.getValue() instanceof CommittableWithLineage<Committable> message) {
      requireNonNull(committer).addCommittable(message.getCommittable());
    }
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpoint, long timestamp, CheckpointOptions options, CheckpointStreamFactory streams)
      throws Exception {
    CommitterState committerState = requireNonNull(committer).snapshotState(checkpoint);
    if (options.getCheckpointType().isSavepoint()) {
      committer.retainForSavepoint();
    }
    requireNonNull(state).update(List.of(committerState));
    return super.snapshotState(checkpoint, timestamp, options, streams);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    requireNonNull(committer).completeCheckpoint(checkpoint);
  }

  @Override
  public void endInput() {
    if (checkpointing && getRuntimeContext().getJobType() != JobType.BATCH) {
      requireNonNull(committer).expectLastCheckpoint();
    } else {
      requireNonNull(committer).finishWithoutCheckpoint();
    }
  }

  @Override
  public void close() throws Exception {
    try (Table opened = table) {
      super.close();
    }
  }
}
