package dev.giveway.internal.table;

import dev.giveway.files.BaseFile;
import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Tests a file's keys against Hudi's simple bucket index, which puts a key in the bucket {@code
 * (hash & Integer.MAX_VALUE) % bucketCount}. The bucket count and the hashed key fields are
 * unknown, so each possibility is tried.
 */
final class BucketKeys {
  private static final int SAMPLE_SIZE = 100;
  private static final int MAX_KEY_FIELD_COUNT = 8;
  private static final int MAX_BUCKET_COUNT = 100_000;

  /** The limit where the keys prove nothing, so that only the bucket number is evidence. */
  private static final int MAX_PLAUSIBLE_BUCKET_COUNT = 4096;

  private BucketKeys() {}

  /** The first record keys of a Parquet file, or none if it does not store them. */
  static List<String> readSample(Storage storage, BaseFile file) {
    try (ParquetFileReader reader = ParquetFiles.openReader(storage, file.path(), file.bytes())) {
      MessageType schema = reader.getFileMetaData().getSchema();
      if (!schema.containsField(MetaColumns.RECORD_KEY)) {
        return List.of();
      }
      MessageType projection =
          new MessageType(schema.getName(), schema.getType(MetaColumns.RECORD_KEY));
      reader.setRequestedSchema(projection);
      PageReadStore pages = reader.readNextRowGroup();
      if (pages == null) {
        return List.of();
      }
      RecordReader<Group> rows =
          new ColumnIOFactory()
              .getColumnIO(projection)
              .getRecordReader(pages, new GroupRecordConverter(projection));
      List<String> keys = new ArrayList<>();
      for (int i = 0; i < Math.min(SAMPLE_SIZE, pages.getRowCount()); i++) {
        Group row = rows.read();
        if (row.getFieldRepetitionCount(0) > 0) {
          keys.add(row.getString(0, 0));
        }
      }
      return List.copyOf(keys);
    } catch (IOException | RuntimeException e) {
      throw ParquetFiles.toReadFailure(file.path(), e);
    }
  }

  /** Whether some bucket count and choice of {@code keyFields} puts all keys in {@code bucket}. */
  static boolean canHashTo(int bucket, List<String> keys, List<String> keyFields) {
    List<List<@Nullable String>> values =
        keys.stream().flatMap(key -> splitKey(key, keyFields).stream()).toList();
    if (values.isEmpty() || keyFields.size() > MAX_KEY_FIELD_COUNT) {
      return bucket < MAX_PLAUSIBLE_BUCKET_COUNT;
    }
    return IntStream.range(1, 1 << values.get(0).size())
            .anyMatch(fieldMask -> hasBucketCount(bucket, computeHashes(values, fieldMask)))
        // Hudi hashes the whole key if it has none of the configured fields.
        || hasBucketCount(
            bucket, computeHashes(keys.stream().map(BucketKeys::wrapKey).toList(), 1));
  }

  private static boolean hasBucketCount(int bucket, int[] hashes) {
    int maxCount = hashes.length > 1 ? MAX_BUCKET_COUNT : MAX_PLAUSIBLE_BUCKET_COUNT;
    return IntStream.rangeClosed(bucket + 1, maxCount)
        .anyMatch(count -> IntStream.of(hashes).allMatch(hash -> hash % count == bucket));
  }

  private static List<@Nullable String> wrapKey(String key) {
    return Collections.singletonList(key);
  }

  /** The distinct hashes of the fields whose bit is set in {@code fieldMask}. */
  private static int[] computeHashes(List<List<@Nullable String>> keys, int fieldMask) {
    return keys.stream()
        .map(key ->
            IntStream.range(0, key.size())
                .filter(field -> (fieldMask >> field & 1) == 1)
                .mapToObj(key::get)
                .toList())
        .mapToInt(fields -> fields.hashCode() & Integer.MAX_VALUE)
        .distinct()
        .toArray();
  }

  /** The values that Hudi hashes, or nothing where a comma in a value makes them uncertain. */
  private static Optional<List<@Nullable String>> splitKey(String key, List<String> keyFields) {
    if (keyFields.size() < 2) {
      return key.contains(",") && key.contains(":") ? Optional.empty() : Optional.of(wrapKey(key));
    }
    Matcher matcher =
        Pattern.compile(
                keyFields.stream()
                    .map(field -> Pattern.quote(field) + ":([^,]*)")
                    .collect(Collectors.joining(",")))
            .matcher(key);
    if (!matcher.matches()) {
      return Optional.empty();
    }
    List<@Nullable String> values = new ArrayList<>();
    for (int group = 1; group <= keyFields.size(); group++) {
      String value = matcher.group(group);
      values.add(value.equals("__null__") ? null : value.equals("__empty__") ? "" : value);
    }
    return Optional.of(values);
  }
}
