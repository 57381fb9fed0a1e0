package dev.giveway.internal.table;

import dev.giveway.GivewayException;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.util.List;
import java.util.Optional;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** Finds a table's schema as Hudi does: in the commit with the greatest time that has one. */
public final class TableSchemas {
  public static final String CREATE_SCHEMA = "hoodie.table.create.schema";

  private TableSchemas() {}

  /** The commit that gives the schema. A table service's counts only if no writer's does. */
  public static Optional<TableInstant> findSourceCommit(TableStore store, Timeline timeline) {
    Optional<TableInstant> service = Optional.empty();
    List<TableInstant> commits = timeline.commits();
    for (int i = commits.size() - 1; i >= 0; i--) {
      CommitMetadata commit = store.getInstantReader().readCommit(commits.get(i));
      if (commit.getSchema().isPresent() && !commit.isTableService()) {
        return Optional.of(commits.get(i));
      } else if (commit.getSchema().isPresent() && service.isEmpty()) {
        service = Optional.of(commits.get(i));
      }
    }
    return service;
  }

  /** The schema as JSON text. */
  public static Optional<String> findSchemaText(TableStore store, Timeline timeline) {
    return findSourceCommit(store, timeline)
        .flatMap(commit -> store.getInstantReader().readCommit(commit).getSchema())
        .or(() -> store.getConfig().property(CREATE_SCHEMA));
  }

  /** Parses a stored schema, without Hudi's meta columns, which some of its writers store. */
  public static Schema parseSchema(String text) {
    Schema stored;
    try {
      stored = new Schema.Parser().setValidateDefaults(false).parse(text);
      if (stored.getFields().stream().noneMatch(TableSchemas::isMetaColumn)) {
        return stored;
      }
    } catch (AvroRuntimeException e) {
      throw new GivewayException(
          GivewayException.Code.REFUSED,
          "The table's stored schema is not an Avro record: " + e.getMessage(),
          e);
    }
    List<Schema.Field> fields =
        stored.getFields().stream()
            .filter(field -> !isMetaColumn(field))
            .map(field -> new Schema.Field(field, field.schema()))
            .toList();
    return Schema.createRecord(
        stored.getName(), stored.getDoc(), stored.getNamespace(), false, fields);
  }

  public static boolean hasSameColumns(Optional<String> a, Optional<String> b) {
    return a.equals(b) || a.map(TableSchemas::parseSchema).equals(b.map(TableSchemas::parseSchema));
  }

  private static boolean isMetaColumn(Schema.Field field) {
    return MetaColumns.NAMES.contains(field.name());
  }
}
