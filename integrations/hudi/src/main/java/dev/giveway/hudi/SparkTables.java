package dev.giveway.hudi;

import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.table.Table;
import java.util.Optional;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.exception.TableNotFoundException;
import org.apache.hudi.storage.StorageConfiguration;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;

/** Finds adopted tables from a Spark session. Giveway opens no table that is not adopted. */
final class SparkTables {
  private SparkTables() {}

  static Optional<Table> findAdopted(SparkSession spark, TableIdentifier name) {
    return findLocation(spark, name).flatMap(location -> findAdopted(spark, location));
  }

  static Optional<Table> findAdopted(SparkSession spark, String location) {
    try {
      return Optional.of(
              HoodieTableMetaClient.builder()
                  .setConf(getStorageConfiguration(spark))
                  .setBasePath(location)
                  .build())
          .filter(SparkTables::isAdopted)
          .map(TableRegistry::getTable);
    } catch (TableNotFoundException e) {
      return Optional.empty();
    }
  }

  static boolean isAdopted(HoodieTableMetaClient metaClient) {
    return HudiWriterProperties.hasCommitCallback(metaClient.getTableConfig().propsMap());
  }

  /** The location of a Hudi table in the session catalog. */
  static Optional<String> findLocation(SparkSession spark, TableIdentifier name) {
    SessionCatalog catalog = spark.sessionState().catalog();
    if (!catalog.tableExists(name)) {
      return Optional.empty();
    }
    CatalogTable table = catalog.getTempViewOrPermanentTableMetadata(name);
    return table.provider().isDefined() && table.provider().get().equalsIgnoreCase("hudi")
        ? Optional.of(new org.apache.hadoop.fs.Path(table.location()).toString())
        : Optional.empty();
  }

  static StorageConfiguration<?> getStorageConfiguration(SparkSession spark) {
    return new HadoopStorageConfiguration(spark.sessionState().newHadoopConf());
  }
}
