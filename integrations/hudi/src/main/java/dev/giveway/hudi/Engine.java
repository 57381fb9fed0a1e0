package dev.giveway.hudi;

import dev.giveway.GivewayException;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.Storage;
import java.util.Optional;

/** Where Hudi's own code runs: on this process's Spark if it has one, or else in plain Java. */
interface Engine {
  /** Nothing here loads a class of Hudi's, so this can be called without them. */
  static Optional<Engine> find() {
    if (hasClass("org.apache.hudi.metadata.SparkHoodieBackedTableMetadataWriter")
        && hasClass("org.apache.spark.SparkEnv")) {
      return Optional.of(new SparkEngine());
    }
    return hasClass("org.apache.hudi.metadata.JavaHoodieBackedTableMetadataWriter")
        ? Optional.of(new JavaEngine())
        : Optional.empty();
  }

  static Engine current() {
    return find()
        .orElseThrow(() ->
            GivewayException.refused(
                "This needs Hudi's classes. Add giveway-hudi-client to the class path."));
  }

  static boolean hasClass(String name) {
    return Engine.class.getClassLoader().getResource(name.replace('.', '/') + ".class") != null;
  }

  /** Rejects settings under which this engine cannot write a metadata table safely. */
  default void requireSafeSettings() {}

  /** Rejects a table in whose zone this engine cannot date instants. */
  default void requireSupportedZone(TableStore store) {}

  EngineSession open(Storage table);
}
