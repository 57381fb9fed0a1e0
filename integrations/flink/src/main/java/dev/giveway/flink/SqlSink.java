package dev.giveway.flink;

import java.util.Map;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Presents the sink to Flink's planner. */
record SqlSink(GivewaySink<RowData> sink, @Nullable Integer parallelism)
    implements DynamicTableSink, SupportsPartitioning {
  @Override
  public ChangelogMode getChangelogMode(ChangelogMode offered) {
    return sink.mode() == WriteMode.APPEND
        ? ChangelogMode.insertOnly()
        : ChangelogMode.upsert(false);
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
    return SinkV2Provider.of(sink, parallelism);
  }

  /** The planner puts these values in the rows, which is where partitions are taken from. */
  @Override
  public void applyStaticPartition(Map<String, String> partition) {}

  @Override
  public DynamicTableSink copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "Giveway";
  }
}
