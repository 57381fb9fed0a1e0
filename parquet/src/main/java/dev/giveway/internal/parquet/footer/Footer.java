package dev.giveway.internal.parquet.footer;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.schema.ParquetSchemas;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * An input's footer as Thrift decodes it. parquet-java's reader goes on to convert every column's
 * statistics and the schema, which for small or wide files costs more than their rows do.
 */
public record Footer(MessageType schema, List<RowGroup> groups, Map<String, String> entries) {
  private record CachedSchema(List<SchemaElement> elements, MessageType schema) {}

  /** Files that are read together nearly always have one schema. */
  private static volatile @Nullable CachedSchema cachedSchema;

  /**
   * Reads the footer of a file of a known length. The schema is {@link ParquetSchemas#toWritable}.
   *
   * @throws DamagedFileException if it has no readable footer
   */
  public static Footer read(Storage storage, StoragePath path, long bytes) {
    try {
      FileMetaData raw = ParquetFiles.readRawFooter(storage, path, bytes);
      Map<String, String> entries = new HashMap<>();
      if (raw.isSetKey_value_metadata()) {
        raw.getKey_value_metadata().forEach(entry -> entries.put(entry.key, entry.value));
      }
      return new Footer(convertSchema(raw), raw.getRow_groups(), entries);
    } catch (IOException | RuntimeException e) {
      throw ParquetFiles.toReadFailure(path, e);
    }
  }

  private static MessageType convertSchema(FileMetaData raw) throws IOException {
    CachedSchema known = cachedSchema;
    if (known == null || !known.elements.equals(raw.getSchema())) {
      FileMetaData bare = new FileMetaData(raw.getVersion(), raw.getSchema(), 0, List.of());
      MessageType schema =
          new ParquetMetadataConverter().fromParquetMetadata(bare).getFileMetaData().getSchema();
      known = new CachedSchema(raw.getSchema(), ParquetSchemas.toWritable(schema));
      cachedSchema = known;
    }
    return known.schema;
  }

  long getRowCount() {
    return groups.stream().mapToLong(RowGroup::getNum_rows).sum();
  }
}
