package dev.giveway.internal.commands;

import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.text.Texts;
import dev.giveway.records.TableWriter;
import dev.giveway.records.WriteResult;
import dev.giveway.table.Table;
import java.util.List;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "drop-partition",
    description = "Remove all rows of some partitions, in one commit.")
final class DropPartitionCommand extends WriteCommand {
  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "PARTITION",
      description = "Partition paths as `giveway files` shows them, such as ams or city=ams.")
  private List<String> partitions;

  @Override
  WriteResult write(Table table, TableWriter writer) {
    List<String> directories = Texts.parsePartitions(partitions);
    List<String> emptyPartitions = Partitions.findEmpty(table, directories);
    WriteResult result = writer.dropPartitions(directories);
    if (result.time().isPresent() && !emptyPartitions.isEmpty()) {
      LoggerFactory.getLogger(DropPartitionCommand.class)
          .warn("There were no live files in {}.", TextFormatter.formatList(emptyPartitions));
    }
    return result;
  }

  @Override
  String describeEmptyWrite() {
    return "there are no live files in "
        + TextFormatter.formatList(partitions)
        + ". "
        + formatCommand("files")
        + " shows the partitions";
  }
}
