package dev.giveway.records.internal.input;

import dev.giveway.internal.metadata.MetaColumns;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.records.internal.read.ParquetRowReader;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.zip.GZIPInputStream;
import org.apache.avro.Schema;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.LocalInputFile;

/**
 * Opens a user's local files. An invalid file causes an {@link IOException} or a {@code REFUSED}
 * error.
 */
public final class InputFiles {
  private static final int MAGIC_BYTES = 4;
  private static final String GZIP_MAGIC = "\037\213";
  private static final int GZIP_BUFFER_BYTES = 1 << 16;

  private InputFiles() {}

  /** Opens each file, and the data files of each directory, in order. */
  public static List<InputPart> openAll(List<Path> paths, CsvSource.Options csv) {
    List<InputPart> parts = new ArrayList<>();
    for (Path path : paths) {
      if (Files.isDirectory(path)) {
        requireNoOverlap(path, paths);
        parts.addAll(openDirectory(path, csv));
      } else {
        parts.add(openFile(path, () -> PathValues.ofFile(path), csv));
      }
    }
    return parts;
  }

  /** An insert would store the rows twice. */
  private static void requireNoOverlap(Path directory, List<Path> paths) {
    Path root = directory.toAbsolutePath().normalize();
    List<Path> inside =
        paths.stream().filter(path -> path.toAbsolutePath().normalize().startsWith(root)).toList();
    if (inside.size() > 1) {
      throw InputPart.createRejection(
          directory.toString(), "the inputs " + inside + " overlap, so rows would be read twice");
    }
  }

  private static List<InputPart> openDirectory(Path directory, CsvSource.Options csv) {
    List<InputPart> parts = new ArrayList<>();
    for (Path file : InputDirectory.listDataFiles(directory)) {
      InputPart part =
          openFile(directory.resolve(file), () -> PathValues.ofFileIn(directory, file), csv);
      parts.add(part);
      List<String> expected = parts.get(0).pathValues().listExportColumns();
      List<String> actual = part.pathValues().listExportColumns();
      if (!actual.equals(expected)) {
        throw InputPart.createRejection(
            part.name(),
            "its path has the partition columns %s, but that of %s has %s"
                .formatted(actual, parts.get(0).name(), expected));
      }
    }
    return parts;
  }

  private static InputPart openFile(
      Path file, Callable<PathValues> pathValues, CsvSource.Options csv) {
    try {
      String magic = readMagic(file);
      String name = InputDirectory.getName(file).toLowerCase(Locale.ROOT);
      boolean gzipped = magic.startsWith(GZIP_MAGIC);
      boolean isJson = false;
      InputPart part;
      if (magic.equals("PAR1")) {
        part = createParquetPart(file);
      } else if (magic.equals("Obj\u0001")) {
        part = createAvroPart(file);
      } else if (magic.isEmpty()
          && name.matches(".*\\.(parquet|avro)")
          && Files.isRegularFile(file)) {
        throw new IOException("it is empty");
      } else if (name.matches(".*\\.csv(\\.gz)?") && Files.isRegularFile(file)) {
        part =
            new InputPart(
                file.toString(),
                null,
                type -> new CsvSource(() -> openText(file, gzipped), csv, type));
      } else if (!gzipped && name.matches(".*\\.(csv|json)\\.(bz2|deflate|lz4|snappy|xz|zst)")) {
        throw new SchemaMismatchException(
            "CSV and JSON can be compressed only with gzip; decompress it");
      } else {
        isJson = true;
        part =
            new InputPart(
                file.toString(),
                null,
                type ->
                    new JsonSource(openText(file, gzipped), gzipped ? 0 : Files.size(file), type));
      }
      return new InputPart(part.name(), part.schema(), part.opener(), pathValues.call(), !isJson);
    } catch (SchemaMismatchException e) {
      throw InputPart.createRejection(file.toString(), String.valueOf(e.getMessage()));
    } catch (Exception e) {
      throw InputPart.createRejection(file.toString(), describeReadFailure(e));
    }
  }

  public static String describeReadFailure(Exception e) {
    return e instanceof NoSuchFileException
        ? "there is no such file"
        : e instanceof AccessDeniedException
            ? "permission to read it is denied"
            : "it cannot be read: "
                + Objects.requireNonNullElse(e.getMessage(), "it is truncated or corrupt");
  }

  /** A pipe can be read only once, so it is assumed to hold JSON Lines. */
  private static String readMagic(Path file) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      return "";
    }
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(MAGIC_BYTES), StandardCharsets.ISO_8859_1);
    }
  }

  private static InputStream openText(Path file, boolean gzipped) throws IOException {
    InputStream in = Files.newInputStream(file);
    try {
      return gzipped ? new GZIPInputStream(in, GZIP_BUFFER_BYTES) : in;
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  private static InputPart createParquetPart(Path file) throws IOException {
    try (ParquetFileReader footer = openParquet(file)) {
      return new InputPart(
          file.toString(),
          createDataColumnReader(footer).getType().schema(),
          type -> {
            ParquetFileReader reader = openParquet(file);
            ParquetRowReader rows = createDataColumnReader(reader);
            double count = Math.max(1, reader.getRecordCount());
            return new TypedSource(
                rows.getType(),
                type,
                wrapDecoderFailures(rows::readRow),
                read -> read / count,
                reader);
          });
    }
  }

  private static ParquetFileReader openParquet(Path file) throws IOException {
    InputFile input =
        new LocalInputFile(file) {
          @Override
          public String toString() {
            return "it";
          }
        };
    return ParquetFileReader.open(input, ParquetFiles.createReadOptions());
  }

  private static ParquetRowReader createDataColumnReader(ParquetFileReader reader) {
    return new ParquetRowReader(reader, name -> !MetaColumns.isMetaColumn(name));
  }

  private static InputPart createAvroPart(Path file) throws IOException {
    try (AvroBlockReader header = AvroBlockReader.open(file)) {
      if (header.getSchema().getType() != Schema.Type.RECORD) {
        throw new SchemaMismatchException(
            "it holds values of type " + header.getSchema().getType().getName() + ", not records");
      }
      return new InputPart(
          file.toString(),
          header.getSchema(),
          type -> {
            AvroBlockReader blocks = AvroBlockReader.open(file);
            return new TypedSource(
                ColumnType.of(blocks.getSchema()),
                type,
                wrapDecoderFailures(new AvroRowReader(blocks)::readRow),
                read -> blocks.getFractionRead(),
                blocks);
          });
    }
  }

  /** Decoders throw arbitrary runtime exceptions for a corrupt file. */
  private static TypedSource.RowSupplier wrapDecoderFailures(TypedSource.RowSupplier rows) {
    return () -> {
      try {
        return rows.readRow();
      } catch (SchemaMismatchException e) {
        throw e;
      } catch (RuntimeException e) {
        throw new IOException(e.getMessage(), e);
      }
    };
  }
}
