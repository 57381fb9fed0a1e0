package dev.giveway.hudi;

import java.util.function.Function;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.metadata.HoodieTableMetadataWriter;

/**
 * One use of an {@link Engine} on one table.
 *
 * @param metadataWriters creates writers that do not roll back other processes' pending entries
 */
record EngineSession(
    EngineType type,
    HoodieEngineContext context,
    Function<HoodieWriteConfig, HoodieTableMetadataWriter<?, ?>> metadataWriters,
    Runnable onClose)
    implements AutoCloseable {
  @Override
  public void close() {
    onClose.run();
  }
}
