package dev.giveway.hudi;

import dev.giveway.storage.Storage;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.model.HoodieFailedWritesCleaningPolicy;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.metadata.JavaHoodieBackedTableMetadataWriter;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;

/** Hudi's Java client, on the table's own {@link Storage}. */
final class JavaEngine implements Engine {
  static {
    // To measure objects, Hudi's size estimator would attach a debugger to this process.
    Stream.of("jol.skipDynamicAttach", "jol.skipHotspotSAAttach")
        .forEach(key -> System.getProperties().putIfAbsent(key, "true"));
    // The application chooses the Avro release, and older ones have no such validator.
    if (Engine.hasClass("org.apache.avro.util.ClassSecurityValidator")) {
      HudiAvroModels.addToTrustedClasses();
    }
  }

  @Override
  public EngineSession open(Storage table) {
    Configuration hadoop = new Configuration(false);
    Runnable unmount = StorageFileSystem.mount(table, hadoop);
    HoodieEngineContext context =
        new HoodieJavaEngineContext(new HadoopStorageConfiguration(hadoop));
    return new EngineSession(
        EngineType.JAVA,
        context,
        config ->
            JavaHoodieBackedTableMetadataWriter.create(
                context.getStorageConf(),
                config,
                HoodieFailedWritesCleaningPolicy.LAZY,
                context,
                Option.empty()),
        unmount);
  }
}
