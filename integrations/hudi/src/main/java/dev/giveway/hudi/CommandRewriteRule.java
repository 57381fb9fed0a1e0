package dev.giveway.hudi;

import dev.giveway.format.Settings;
import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.table.Table;
import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.DefaultSource;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.command.ExternalCommandExecutor;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.hudi.command.InsertIntoHoodieTableCommand;

/**
 * Passes an adopted table's properties to the commands of Hudi's that do not read them: ALTER TABLE
 * and {@code SaveMode.Overwrite}.
 */
final class CommandRewriteRule extends Rule<LogicalPlan> {
  private static final String PACKAGE = "org.apache.spark.sql.hudi.command.";

  private static final String SCHEMA_ON_READ_CHANGE = PACKAGE + "AlterTableCommand";

  /** Each takes its table as the first argument. */
  private static final Set<String> SCHEMA_CHANGES =
      Set.of(
          PACKAGE + "AlterHoodieTableAddColumnsCommand",
          PACKAGE + "AlterHoodieTableChangeColumnCommand",
          SCHEMA_ON_READ_CHANGE);

  private static final String RENAME = PACKAGE + "AlterHoodieTableRenameCommand";

  private static final String TRUNCATE = PACKAGE + "TruncateHoodieTableCommand";

  private final SparkSession spark;

  CommandRewriteRule(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    String type = plan.getClass().getName();
    if (plan instanceof SaveIntoDataSourceCommand save) {
      return rewriteOverwrite(save);
    } else if (type.equals(TRUNCATE)) {
      holdPlans((TableIdentifier) plan.productElement(0));
      return plan;
    } else if (plan instanceof InsertIntoHoodieTableCommand insert && insert.overwrite()) {
      holdPlans(insert.logicalRelation().catalogTable().get().identifier());
      return plan;
    } else if (!SCHEMA_CHANGES.contains(type) && !type.equals(RENAME)) {
      return plan;
    }
    TableIdentifier name =
        plan.productElement(0) instanceof CatalogTable table
            ? table.identifier()
            : (TableIdentifier) plan.productElement(0);
    return SparkTables.findAdopted(spark, name)
        .map(table ->
            toCommand(
                plan,
                type.equals(RENAME)
                    ? () -> rename(plan, name)
                    : () -> changeSchema(plan, name, table)))
        .orElse(plan);
  }

  /** Hudi may delete the table's directory without the lock, so no plan may be committing. */
  private void holdPlans(TableIdentifier name) {
    SparkTables.findAdopted(spark, name).ifPresent(RunningStatement::register);
  }

  /** The client callback then adopts the table that Hudi creates in place of the old one. */
  private LogicalPlan rewriteOverwrite(SaveIntoDataSourceCommand save) {
    if (save.mode() != SaveMode.Overwrite
        || !(save.dataSource() instanceof DefaultSource)
        || !save.options().contains("path")) {
      return save;
    }
    Optional<Table> table = SparkTables.findAdopted(spark, save.options().apply("path"));
    if (table.isEmpty()) {
      return save;
    }
    RunningStatement.register(table.get());
    Settings settings = table.get().settings();
    scala.collection.immutable.Map<String, String> options = save.options();
    for (Map.Entry<String, String> property :
        HudiWriterProperties.getAdoptionProperties(table.get().config(), settings).entrySet()) {
      options = putOption(options, property.getKey(), property.getValue());
    }
    return new SaveIntoDataSourceCommand(save.query(), save.dataSource(), options, save.mode());
  }

  /** Hudi configures these commands from the session, so they get one of their own. */
  private void changeSchema(LogicalPlan command, TableIdentifier name, Table table) {
    SparkSession session = (SparkSession) invoke(spark, "cloneSession", new Class<?>[0]);
    Settings settings = table.settings();
    HudiWriterProperties.getJobProperties(table.config(), settings)
        .forEach(session.sessionState().conf()::setConfString);
    if (command.getClass().getName().equals(SCHEMA_ON_READ_CHANGE)) {
      // It records no starting schema, so Hudi's check would mistake any schema for a concurrent
      // change.
      session
          .sessionState()
          .conf()
          .setConfString("hoodie.write.concurrency.schema.conflict.resolution.enable", "false");
    }
    try {
      ClientScope.runCommand(() -> run(command, session));
    } finally {
      spark.sessionState().catalog().refreshTable(name);
    }
  }

  /** Hudi rewrites the table's properties without Giveway's. */
  private void rename(LogicalPlan command, TableIdentifier oldName) {
    run(command, spark);
    TableIdentifier newName = (TableIdentifier) command.productElement(1);
    SparkTables.findLocation(spark, new TableIdentifier(newName.table(), oldName.database()))
        .ifPresent(location ->
            TableRegistry.getTable(location, SparkTables.getStorageConfiguration(spark)).adopt());
  }

  private static void run(LogicalPlan command, SparkSession session) {
    invoke(command, "run", new Class<?>[] {SparkSession.class}, session);
  }

  /** A command that runs Java code when the statement is executed, and not when it is explained. */
  private static LogicalPlan toCommand(LogicalPlan original, Runnable action) {
    return new ExternalCommandExecutor(
        (command, options) -> {
          action.run();
          return new String[0];
        },
        original.nodeName(),
        scala.collection.immutable.Map$.MODULE$.empty());
  }

  @SuppressWarnings("unchecked") // A map of the same type.
  private static scala.collection.immutable.Map<String, String> putOption(
      scala.collection.immutable.Map<String, String> options, String key, String value) {
    return (scala.collection.immutable.Map<String, String>)
        invoke(options, "updated", new Class<?>[] {Object.class, Object.class}, key, value);
  }

  /**
   * Calls a method whose signature differs between Spark 3.5 and 4.0, and rethrows what it throws.
   */
  private static Object invoke(
      Object target, String method, Class<?>[] parameterTypes, Object... arguments) {
    try {
      return target.getClass().getMethod(method, parameterTypes).invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw CommandRewriteRule.<RuntimeException>rethrow(e.getTargetException());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot call " + target.getClass().getName() + "." + method, e);
    }
  }

  /** Spark's callers expect its checked exceptions, which it does not declare. */
  @SuppressWarnings("unchecked")
  private static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
    throw (E) failure;
  }
}
