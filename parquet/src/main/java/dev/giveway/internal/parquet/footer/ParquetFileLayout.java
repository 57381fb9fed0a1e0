package dev.giveway.internal.parquet.footer;

import dev.giveway.GivewayException;
import dev.giveway.internal.parquet.schema.SchemaUnion;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** The row count, schema and footer metadata of one Parquet file, or of a union of files. */
public final class ParquetFileLayout {
  public static final String ORDER_KEY = "giveway.row.order";

  private final long rowCount;
  private final MessageType schema;
  private final @Nullable String order;
  private final FooterMetadata metadata;

  private ParquetFileLayout(
      long rowCount, MessageType schema, @Nullable String order, FooterMetadata metadata) {
    this.rowCount = rowCount;
    this.schema = schema;
    this.order = order;
    this.metadata = metadata;
  }

  public static ParquetFileLayout of(Storage storage, StoragePath path, long sizeInBytes) {
    return of(Footer.read(storage, path, sizeInBytes));
  }

  public static ParquetFileLayout of(Footer footer) {
    return new ParquetFileLayout(
        footer.getRowCount(),
        footer.schema(),
        footer.entries().get(ORDER_KEY),
        FooterMetadata.of(footer.entries()));
  }

  public long getRowCount() {
    return rowCount;
  }

  public MessageType getSchema() {
    return schema;
  }

  /** The unparsed value of {@link #ORDER_KEY}. */
  public Optional<String> getOrder() {
    return Optional.ofNullable(order);
  }

  public Optional<String> findIncompatibility(ParquetFileLayout other) {
    try {
      merge(other);
      return Optional.empty();
    } catch (SchemaUnion.MismatchException mismatch) {
      return Optional.of(mismatch.getReason());
    }
  }

  public ParquetFileLayout union(ParquetFileLayout other) {
    try {
      return merge(other);
    } catch (SchemaUnion.MismatchException mismatch) {
      throw GivewayException.refused("The files cannot be merged: " + mismatch.getReason() + ".");
    }
  }

  private ParquetFileLayout merge(ParquetFileLayout other) throws SchemaUnion.MismatchException {
    boolean same = schema.getFields().equals(other.schema.getFields());
    MessageType merged = same ? schema : SchemaUnion.of(schema, other.schema);
    return new ParquetFileLayout(
        rowCount + other.rowCount, merged, null, metadata.union(other.metadata, same));
  }

  /** The inputs' footer entries that remain valid for a file with all their rows. */
  public Map<String, String> getFooterEntries() {
    return metadata.toEntries();
  }
}
