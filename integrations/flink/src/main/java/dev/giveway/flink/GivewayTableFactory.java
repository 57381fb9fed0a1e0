package dev.giveway.flink;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import java.util.List;
import java.util.Set;
import javax.naming.Context;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** The SQL connector {@code giveway}. Flink finds it as a service. */
@Internal
public final class GivewayTableFactory implements DynamicTableSinkFactory {
  private static final ConfigOption<String> PATH =
      ConfigOptions.key("path")
          .stringType()
          .noDefaultValue()
          .withDescription("The table's absolute path or URI.");
  private static final ConfigOption<WriteMode> MODE =
      ConfigOptions.key("mode")
          .enumType(WriteMode.class)
          .noDefaultValue()
          .withDescription("append or upsert. The default is upsert if the table has a key.");
  private static final ConfigOption<String> ORDER_BY =
      ConfigOptions.key("order-by")
          .stringType()
          .noDefaultValue()
          .withDescription(
              "The columns, separated by commas, that pick between rows with one key.");
  private static final ConfigOption<Boolean> ALLOW_REPLAY =
      ConfigOptions.key("allow-replay")
          .booleanType()
          .defaultValue(CommitPolicy.DEFAULT.allowsReplay())
          .withDescription("Lets an append restore state that is older than its last commit.");
  private static final ConfigOption<Long> MAX_UPSERT_ROWS =
      ConfigOptions.key("max-upsert-rows")
          .longType()
          .defaultValue(CommitPolicy.DEFAULT.maxUpsertRows())
          .withDescription("The rows past which a checkpoint's upserts become several commits.");

  @Override
  public String factoryIdentifier() {
    return "giveway";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of(PATH);
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of(MODE, ORDER_BY, ALLOW_REPLAY, MAX_UPSERT_ROWS, FactoryUtil.SINK_PARALLELISM);
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
    helper.validate();
    ReadableConfig options = helper.getOptions();
    ResolvedCatalogTable table = context.getCatalogTable();
    List<String> primaryKey =
        table
            .getResolvedSchema()
            .getPrimaryKey()
            .map(UniqueConstraint::getColumns)
            .orElse(List.of());
    GivewaySink.Builder builder =
        GivewaySink.builder(options.get(PATH), context.getPhysicalRowDataType())
            .primaryKey(primaryKey.toArray(String[]::new))
            .partitionBy(table.getPartitionKeys().toArray(String[]::new))
            .maxUpsertRows(options.get(MAX_UPSERT_ROWS))
            .createIfMissing();
    options.getOptional(MODE).ifPresent(builder::mode);
    options
        .getOptional(ORDER_BY)
        .ifPresent(columns -> builder.orderBy(columns.strip().split("\\s*,\\s*", -1)));
    if (options.get(ALLOW_REPLAY)) {
      builder.allowReplay();
    }
    GivewaySink<RowData> sink = builder.forRowData();
    if (sink.mode() == WriteMode.UPSERT && primaryKey.isEmpty()) {
      throw GivewayException.refused(
          "The table "
              + options.get(PATH)
              + " has a record key, and Flink orders the changes to a key only if it is declared. Declare the table's key and partition columns as the PRIMARY KEY, or set 'mode' = 'append'.");
    }
    return new SqlSink(sink, options.get(FactoryUtil.SINK_PARALLELISM));
  }
}
