package dev.giveway.records.internal.write;

import dev.giveway.files.BaseFile;
import dev.giveway.format.Setting;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import dev.giveway.timeline.TableInstant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Resolves the format of a table's next base files. All the files of a commit use one result,
 * because Hudi's bloom filter index records one filter type per commit.
 */
public final class TableFormat {
  private TableFormat() {}

  /** The format of the most recently committed base file, with {@code parquet.codec} applied. */
  public static OutputFormat resolve(Table table, Snapshot snapshot) {
    OutputFormat latest = readLatest(table, snapshot).orElse(OutputFormat.DEFAULT);
    return table
        .store()
        .getSettings()
        .get(Setting.PARQUET_CODEC)
        .map(codec -> latest.withCodec(CompressionCodecName.valueOf(codec.name())))
        .orElse(latest);
  }

  /** Usually reads one footer. Lists the table only if no active commit has a readable file. */
  private static Optional<OutputFormat> readLatest(Table table, Snapshot snapshot) {
    List<TableInstant> commits = snapshot.timeline().commits();
    for (int index = commits.size() - 1; index >= 0; index--) {
      Optional<OutputFormat> format =
          table
              .store()
              .getInstantReader()
              .readCommitUnlessArchived(commits.get(index))
              .flatMap(TableFormat::findLargestFile)
              .flatMap(stat -> readFormat(table, StoragePath.of(stat.path()), stat.bytes()));
      if (format.isPresent()) {
        return format;
      }
    }
    return commits.isEmpty()
        ? Optional.empty()
        : snapshot.files().stream()
            .sorted(Comparator.comparing(BaseFile::time).reversed())
            .flatMap(file -> readFormat(table, file.path(), file.bytes()).stream())
            .findFirst();
  }

  private static Optional<WriteStat> findLargestFile(CommitMetadata commit) {
    return commit.stats().stream()
        .filter(stat -> stat.path().endsWith(".parquet"))
        .max(Comparator.comparingLong(WriteStat::rows));
  }

  /** A file that was cleaned or is corrupt must not fail a write that does not need its rows. */
  private static Optional<OutputFormat> readFormat(
      Table table, StoragePath path, long sizeInBytes) {
    try {
      return OutputFormat.read(table.storage(), path, sizeInBytes);
    } catch (MissingFileException | DamagedFileException unreadable) {
      return Optional.empty();
    }
  }
}
