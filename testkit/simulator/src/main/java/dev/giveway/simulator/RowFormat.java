package dev.giveway.simulator;

import dev.giveway.clustering.Rewriter;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;

/** How rows are kept in data files, and so which writer and rewriter are under test. */
interface RowFormat {
  Schema SCHEMA =
      SchemaBuilder.record("row")
          .fields()
          .requiredString("id")
          .requiredString("value")
          .requiredString("part")
          .endRecord();

  /** A file's rows as key and value. A key can occur twice, which the checker must see. */
  List<Map.Entry<String, String>> read(Storage storage, StoragePath file);

  /** Commits a change, and returns its instant; nothing if there was nothing to commit. */
  Optional<InstantTime> commit(Table table, Change change, InvariantChecker checker);

  Rewriter rewriter();
}
