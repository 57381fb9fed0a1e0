package dev.giveway.internal.parquet.read;

import static java.util.Objects.requireNonNull;

import dev.giveway.GivewayException;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.footer.Footer;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.internal.parquet.footer.ParquetFileLayout;
import dev.giveway.internal.parquet.schema.LeafSource;
import dev.giveway.internal.parquet.util.Workers;
import dev.giveway.storage.StoragePath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.MessageType;

/**
 * The footers of a rewrite's inputs, reduced to their common layout, their row groups, and the
 * format of the last that has rows, merged with the others'.
 */
public record InputFooters(ParquetFileLayout layout, List<Segment> segments, OutputFormat format) {
  private record RowGroup(long rowCount, List<InputChunk> chunks) {}

  private record FileSummary(
      ParquetFileLayout layout, List<RowGroup> groups, Optional<OutputFormat> format) {}

  /** Footers are read this many at a time, so that no more schemas than that are held. */
  private static final int FOOTER_BATCH_SIZE = 256;

  public static InputFooters open(List<InputChunk.File> inputs, Workers workers) {
    Set<StoragePath> paths = new HashSet<>();
    for (InputChunk.File input : inputs) {
      if (!paths.add(input.path())) {
        throw GivewayException.refused("The file " + input.path() + " is named twice.");
      }
    }
    ParquetFileLayout union = null;
    OutputFormat format = OutputFormat.DEFAULT;
    Map<StoragePath, ParquetFileLayout> deferred = new LinkedHashMap<>();
    Map<MessageType, List<ColumnDescriptor>> leaves = new ConcurrentHashMap<>();
    Map<MessageType, MessageType> schemas = new HashMap<>();
    List<Map.Entry<MessageType, RowGroup>> groups = new ArrayList<>();
    for (int first = 0; first < inputs.size(); first += FOOTER_BATCH_SIZE) {
      List<InputChunk.File> batch =
          inputs.subList(first, Math.min(inputs.size(), first + FOOTER_BATCH_SIZE));
      List<FileSummary> footers =
          workers.mapTasks(batch.size(), i -> readFooter(batch.get(i), leaves));
      for (int i = 0; i < batch.size(); i++) {
        workers.checkCancelled();
        ParquetFileLayout layout = footers.get(i).layout;
        if (union == null || union.findIncompatibility(layout).isEmpty()) {
          union = union == null ? layout : union.union(layout);
        } else {
          deferred.put(batch.get(i).path(), layout);
        }
        Optional<OutputFormat> later = footers.get(i).format;
        format = later.isPresent() ? later.get().mergeInput(format) : format;
        MessageType schema = schemas.computeIfAbsent(layout.getSchema(), Function.identity());
        footers.get(i).groups.forEach(group -> groups.add(Map.entry(schema, group)));
      }
    }
    // The caller may have tested the files in another order, and a later file can make a column
    // nullable that an earlier one lacked.
    requireNonNull(union);
    for (Map.Entry<StoragePath, ParquetFileLayout> file : deferred.entrySet()) {
      union = mergeLayout(union, file.getValue(), file.getKey());
    }
    MessageType output = union.getSchema();
    Map<MessageType, List<LeafSource>> sources = new HashMap<>();
    List<Segment> segments = new ArrayList<>();
    for (Map.Entry<MessageType, RowGroup> group : groups) {
      workers.checkCancelled();
      segments.add(
          new Segment(
              group.getValue().rowCount,
              group.getValue().chunks,
              sources.computeIfAbsent(group.getKey(), schema -> LeafSource.of(schema, output))));
    }
    return new InputFooters(union, segments, format);
  }

  private static ParquetFileLayout mergeLayout(
      ParquetFileLayout union, ParquetFileLayout layout, StoragePath path) {
    Optional<String> incompatibility = union.findIncompatibility(layout);
    if (incompatibility.isPresent()) {
      throw GivewayException.refused(
          "The file " + path + " cannot be merged with the others: " + incompatibility.get() + ".");
    }
    return union.union(layout);
  }

  private static FileSummary readFooter(
      InputChunk.File input, Map<MessageType, List<ColumnDescriptor>> known) {
    Footer footer = Footer.read(input.storage(), input.path(), input.sizeInBytes());

    try {
      ParquetFileLayout layout = ParquetFileLayout.of(footer);
      List<ColumnDescriptor> leaves =
          known.computeIfAbsent(layout.getSchema(), MessageType::getColumns);
      List<RowGroup> groups = new ArrayList<>();
      for (var block : footer.groups()) {
        long rows = block.getNum_rows();
        if (block.getColumns().size() != leaves.size() || rows < 0) {
          throw new ParquetDecodingException(
              "a row group has %d rows and %d columns, and the schema has %d columns"
                  .formatted(rows, block.getColumns().size(), leaves.size()));
        }
        List<InputChunk> chunks = new ArrayList<>();
        for (var chunk : block.getColumns()) {
          chunks.add(InputChunk.of(input, leaves.get(chunks.size()), chunk, rows));
        }
        if (rows > 0) {
          groups.add(new RowGroup(rows, chunks));
        }
      }
      return new FileSummary(layout, groups, OutputFormat.of(footer));
    } catch (RuntimeException e) {
      throw ParquetFiles.toReadFailure(input.path(), e);
    }
  }
}
