package dev.giveway.format;

import dev.giveway.GivewayException;
import java.util.Optional;
import java.util.stream.Stream;

/** A compression codec that Giveway can write, under its name in the Parquet format. */
public enum ParquetCodec {
  ZSTD,
  SNAPPY,
  GZIP,
  LZ4_RAW,
  UNCOMPRESSED;

  /** Parses a value of {@link Setting#PARQUET_CODEC}. Returns empty for {@code inherit}. */
  static Optional<ParquetCodec> parse(String text) {
    Optional<ParquetCodec> codec =
        Stream.of(values()).filter(value -> value.name().equalsIgnoreCase(text)).findFirst();
    if (codec.isEmpty() && !text.equalsIgnoreCase("inherit")) {
      throw GivewayException.refused(
          "'" + text + "' is not one of inherit, zstd, snappy, gzip, lz4_raw or uncompressed.");
    }
    return codec;
  }
}
