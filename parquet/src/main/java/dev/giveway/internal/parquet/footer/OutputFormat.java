package dev.giveway.internal.parquet.footer;

import dev.giveway.internal.parquet.bloom.BloomFilterFormat;
import dev.giveway.internal.parquet.bloom.KeyFooter;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * The writer settings that a new base file inherits from existing ones. Hudi stores them nowhere
 * but in the files.
 *
 * @param keyFilter null for a {@code SIMPLE} filter that is sized for the file's keys
 * @param bloomFilterColumns the dotted paths of the columns that have a Parquet bloom filter
 */
public record OutputFormat(
    CompressionCodecName codec,
    @Nullable BloomFilterFormat keyFilter,
    Set<String> bloomFilterColumns)
    implements Serializable {
  /** The format of a table's first files. */
  public static final OutputFormat DEFAULT =
      new OutputFormat(CompressionCodecName.ZSTD, null, Set.of());

  public OutputFormat {
    bloomFilterColumns = Set.copyOf(bloomFilterColumns);
  }

  /**
   * Reads the format from a file's footer. Returns empty for a file with no row group.
   *
   * @throws dev.giveway.parquet.DamagedFileException if the file has no readable footer
   */
  public static Optional<OutputFormat> read(Storage storage, StoragePath path, long sizeInBytes) {
    return of(Footer.read(storage, path, sizeInBytes));
  }

  public static Optional<OutputFormat> of(Footer footer) {
    List<ColumnMetaData> chunks =
        footer.groups().stream()
            .flatMap(group -> group.getColumns().stream())
            .filter(ColumnChunk::isSetMeta_data)
            .map(ColumnChunk::getMeta_data)
            .toList();
    return chunks.stream()
        .findFirst()
        .map(chunk -> CompressionCodecName.fromParquet(chunk.getCodec()))
        .map(codec ->
            new OutputFormat(
                isWritable(codec) ? codec : DEFAULT.codec,
                KeyFooter.readFilterFormat(footer.entries()),
                chunks.stream()
                    .filter(ColumnMetaData::isSetBloom_filter_offset)
                    .map(chunk -> String.join(".", chunk.getPath_in_schema()))
                    .collect(Collectors.toSet())));
  }

  public static boolean isWritable(CompressionCodecName codec) {
    return switch (codec) {
      case UNCOMPRESSED, GZIP, SNAPPY, ZSTD, LZ4_RAW -> true;
      default -> false;
    };
  }

  public OutputFormat withCodec(CompressionCodecName other) {
    return new OutputFormat(other, keyFilter, bloomFilterColumns);
  }

  public boolean hasDynamicKeyFilter() {
    return keyFilter != null && keyFilter.isDynamic();
  }

  /**
   * The format for a file that receives the rows of {@code input}: this format, merged with the
   * input's column bloom filters and key filter limit.
   */
  public OutputFormat mergeInput(OutputFormat input) {
    Set<String> columns = new HashSet<>(bloomFilterColumns);
    columns.addAll(input.bloomFilterColumns);
    return new OutputFormat(
        codec,
        keyFilter == null || input.keyFilter == null
            ? keyFilter
            : keyFilter.mergeLimit(input.keyFilter),
        columns);
  }
}
