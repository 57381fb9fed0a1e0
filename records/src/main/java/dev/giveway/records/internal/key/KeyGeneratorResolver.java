package dev.giveway.records.internal.key;

import dev.giveway.GivewayException;
import dev.giveway.files.BaseFile;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.util.Retries;
import dev.giveway.records.internal.read.BaseFileReader;
import dev.giveway.records.internal.schema.ColumnPath;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.table.Snapshot;
import dev.giveway.table.StaleSnapshotException;
import dev.giveway.table.Table;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.avro.generic.GenericRecord;

/**
 * Verifies against stored rows that a key generator reproduces the table's keys and partition
 * paths.
 */
public final class KeyGeneratorResolver {
  private static final int SAMPLE_FILE_COUNT = 8;

  private KeyGeneratorResolver() {}

  /** The generator that agrees with the table's oldest and newest files, and some in between. */
  public static KeyGenerator resolve(Table table, Snapshot snapshot, ColumnType row) {
    // Clustering can replace a sampled file, and a clean can then delete it.
    return Retries.retryIfStale(
        snapshot,
        table::snapshot,
        current -> current.timeline().commits(),
        e -> e instanceof StaleSnapshotException || e instanceof MissingFileException,
        current -> resolveOnSnapshot(table, current, row));
  }

  private static KeyGenerator resolveOnSnapshot(Table table, Snapshot snapshot, ColumnType row) {
    KeyGenerator configured = KeyGenerator.of(table.config(), row);
    if (!configured.needsVerification()) {
      return configured;
    }
    List<BaseFile> files =
        snapshot.files().stream().sorted(Comparator.comparing(BaseFile::time)).toList();
    List<BaseFile> sample =
        IntStream.range(0, files.isEmpty() ? 0 : SAMPLE_FILE_COUNT)
            .mapToObj(i -> files.get((int) ((files.size() - 1L) * i / (SAMPLE_FILE_COUNT - 1))))
            .distinct()
            .toList();
    KeyGenerator chosen =
        configured
            .findAlternative(row)
            .filter(other ->
                !sample.isEmpty()
                    && sample.stream()
                        .anyMatch(file -> findMismatch(table, file, configured, row).isPresent()))
            .orElse(configured);
    sample.forEach(file -> requireMatch(table, file, chosen, row));
    return chosen;
  }

  /** Rejects the table unless the generator reproduces the first row of this file. */
  public static void requireMatch(
      Table table, BaseFile file, KeyGenerator generator, ColumnType row) {
    Optional<String> mismatch = findMismatch(table, file, generator, row);
    if (mismatch.isPresent()) {
      throw GivewayException.refused(
          "Giveway cannot reproduce this table's keys and partition paths: the first row of "
              + file.path()
              + " has "
              + mismatch.get()
              + ". Its writers use settings that hoodie.properties does not record, or disagree. Write its rows with Hudi.");
    }
  }

  private static Optional<String> findMismatch(
      Table table, BaseFile file, KeyGenerator generator, ColumnType row) {
    TableConfig config = table.config();
    ColumnType type =
        ColumnPath.projectColumns(
            row,
            List.of(List.of(MetaColumns.RECORD_KEY), config.keyFields(), config.partitionFields()));
    KeyGenerator bound = generator.bindTo(type);
    try (BaseFileReader rows = new BaseFileReader(table.storage(), file, type)) {
      GenericRecord first = rows.readRow();
      if (first == null) {
        return Optional.empty();
      }
      Object key = first.get(0);
      Optional<String> partition =
          describeDifference("partition", file.group().partition(), bound.getPartitionPath(first));
      return key == null || config.keyFields().isEmpty()
          ? partition
          : partition.or(() -> describeDifference("key", key, bound.getRecordKey(first)));
    } catch (SchemaMismatchException e) {
      throw BaseFileReader.wrapMismatch(file.path(), e);
    }
  }

  private static Optional<String> describeDifference(String label, Object actual, Object computed) {
    return actual.toString().equals(computed.toString())
        ? Optional.empty()
        : Optional.of(
            "the %s %s where Giveway would write %s"
                .formatted(
                    label,
                    SchemaMismatchException.quoteValue(actual),
                    SchemaMismatchException.quoteValue(computed)));
  }
}
