package dev.giveway.hudi;

import dev.giveway.internal.Internal;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Covers the Spark commands that reach an adopted table without reading its properties. Spark finds
 * it on the class path, and it affects no other table. It uses only signatures that Spark 3.5 on
 * Scala 2.12 and Spark 4.0 on Scala 2.13 share.
 */
@Internal
public final class GivewaySparkExtension implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (Engine.hasClass("org.apache.hudi.HoodieFileIndex")) {
      extensions.injectParser(StatementInterceptor::wrap);
      extensions.injectCheckRule(spark ->
          plan -> {
            CachedRelations.of(spark).track(plan);
            return BoxedUnit.UNIT;
          });
      extensions.injectPreCBORule(CommandRewriteRule::new);
    }
    return BoxedUnit.UNIT;
  }
}
