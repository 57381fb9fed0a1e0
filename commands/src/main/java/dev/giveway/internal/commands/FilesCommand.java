package dev.giveway.internal.commands;

import dev.giveway.files.BaseFile;
import dev.giveway.internal.commands.output.ByteSize;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.commands.output.ProgressBar;
import dev.giveway.internal.commands.output.TextTable;
import dev.giveway.internal.inspection.FileSizes;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.text.Texts;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.LiveFiles;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "files", description = "List the live base files.")
final class FilesCommand extends TableCommand {
  @Option(names = "--stats", description = "Statistics of their sizes, by partition.")
  private boolean stats;

  @Option(
      names = "--partition",
      paramLabel = "FOLDER",
      description = "Only this partition. Can be repeated.")
  private List<String> partitions = new ArrayList<>();

  @Override
  public int run(Table table, CommandContext context) {
    LiveFiles live =
        ProgressBar.runWithProgress(
            context.console(),
            table.environment(),
            "Listing partitions",
            progress -> table.liveFiles());
    List<BaseFile> files = filterByPartition(live.baseFiles());
    Output output = context.output();
    output.printResult(
        stats ? FileSizes.groupByPartition(files) : files.stream().map(FileEntry::of).toList(),
        () -> {
          if (files.isEmpty()) {
            output.printLine("The table has no live base files.");
          } else {
            (stats ? createStatisticsTable(files) : createFileTable(files)).print(output);
            output.printLine(
                TextFormatter.formatCount(files.size(), "file") + ", " + ByteSize.of(files) + ".");
          }
        });
    if (!live.logFiles().isEmpty()) {
      context
          .console()
          .printWarning(
              "The table also has "
                  + TextFormatter.formatCount(live.logFiles().size(), "live log file")
                  + ", not listed here.");
    }
    return ExitCodes.SUCCESS;
  }

  private List<BaseFile> filterByPartition(List<BaseFile> files) {
    if (partitions.isEmpty()) {
      return files;
    }
    Set<String> known =
        files.stream().map(file -> file.group().partition()).collect(Collectors.toSet());
    Set<String> requested = Set.copyOf(Texts.parsePartitions(partitions));
    for (String name : requested) {
      if (!known.contains(name)) {
        throw Texts.createUnknownNameException("partition", name, known);
      }
    }
    return files.stream().filter(file -> requested.contains(file.group().partition())).toList();
  }

  private record FileEntry(
      StoragePath path, String partition, String fileId, long bytes, InstantTime time) {
    static FileEntry of(BaseFile file) {
      return new FileEntry(
          file.path(), file.group().partition(), file.group().fileId(), file.bytes(), file.time());
    }
  }

  private static TextTable createFileTable(List<BaseFile> files) {
    TextTable textTable = new TextTable("Partition", "Base-Instant", "Data-File Size", "Data-File");
    files.forEach(file ->
        textTable.addRow(
            List.of(
                TextFormatter.formatPartition(file.group().partition()),
                file.time(),
                new ByteSize(file.bytes()),
                file.path().name())));
    return textTable;
  }

  private static TextTable createStatisticsTable(List<BaseFile> files) {
    List<Map.Entry<String, FileSizes>> rows = new ArrayList<>();
    FileSizes.ByPartition statistics = FileSizes.groupByPartition(files);
    for (FileSizes.Partition partition : statistics.partitions()) {
      rows.add(Map.entry(TextFormatter.formatPartition(partition.partition()), partition.sizes()));
    }
    if (rows.size() > 1) {
      rows.add(Map.entry("(all)", statistics.table()));
    }
    return createStatisticsTable("Partition Path", rows);
  }

  /** Has the columns of hudi-cli's {@code stats filesizes}, and the total. */
  static TextTable createStatisticsTable(
      String heading, Collection<Map.Entry<String, FileSizes>> rows) {
    TextTable textTable =
        new TextTable(
            heading, "Min", "10th", "50th", "avg", "95th", "Max", "NumFiles", "StdDev", "Total");
    for (Map.Entry<String, FileSizes> row : rows) {
      FileSizes sizes = row.getValue();
      textTable.addRow(
          List.of(
              row.getKey(),
              new ByteSize(sizes.min()),
              new ByteSize(sizes.p10()),
              new ByteSize(sizes.p50()),
              new ByteSize(sizes.mean()),
              new ByteSize(sizes.p95()),
              new ByteSize(sizes.max()),
              TextFormatter.formatNumber(sizes.files()),
              new ByteSize(sizes.stdDev()),
              new ByteSize(sizes.bytes())));
    }
    return textTable;
  }
}
