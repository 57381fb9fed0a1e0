package dev.giveway.hudi;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.jspecify.annotations.Nullable;

/**
 * Sees each statement and table name as it is parsed, which is the only hook ahead of Spark's
 * relation cache. UPDATE, DELETE and MERGE write to the file groups that they read there.
 */
final class StatementInterceptor implements InvocationHandler {
  private static final Set<String> METHODS =
      Set.of("parsePlan", "parseQuery", "parseMultipartIdentifier", "parseTableIdentifier");

  private final SparkSession spark;
  private final ParserInterface parser;

  private StatementInterceptor(SparkSession spark, ParserInterface parser) {
    this.spark = spark;
    this.parser = parser;
  }

  /** A proxy, since the interface differs between Spark releases. */
  static ParserInterface wrap(SparkSession spark, ParserInterface parser) {
    return (ParserInterface)
        Proxy.newProxyInstance(
            ParserInterface.class.getClassLoader(),
            new Class<?>[] {ParserInterface.class},
            new StatementInterceptor(spark, parser));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    Object result;
    try {
      result = method.invoke(parser, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
    if (METHODS.contains(method.getName())) {
      if (result instanceof LogicalPlan plan) {
        findTarget(plan)
            .flatMap(name -> SparkTables.findAdopted(spark, name))
            .ifPresent(RunningStatement::register);
      }
      CachedRelations.of(spark).evictStale(spark, (String) arguments[0]);
    }
    return result;
  }

  private Optional<TableIdentifier> findTarget(LogicalPlan statement) {
    LogicalPlan target;
    if (statement instanceof UpdateTable update) {
      target = update.table();
    } else if (statement instanceof DeleteFromTable delete) {
      target = delete.table();
    } else if (statement instanceof MergeIntoTable merge) {
      target = merge.targetTable();
    } else {
      return Optional.empty();
    }
    if (target instanceof SubqueryAlias alias) {
      target = alias.child();
    }
    if (!(target instanceof UnresolvedRelation relation)) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          parser.parseTableIdentifier(
              relation.tableName().replaceFirst("(?i)^spark_catalog\\.", "")));
    } catch (ParseException inAnotherCatalog) {
      return Optional.empty();
    }
  }
}
