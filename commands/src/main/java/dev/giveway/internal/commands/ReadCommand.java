package dev.giveway.internal.commands;

import dev.giveway.GivewayException;
import dev.giveway.Progress;
import dev.giveway.internal.commands.output.JsonLinesOutputStream;
import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.commands.output.ProgressBar;
import dev.giveway.records.JsonRows;
import dev.giveway.records.TableReader;
import dev.giveway.table.StaleSnapshotException;
import dev.giveway.table.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "read", description = "Print the rows as JSON Lines, without Hudi's meta columns.")
final class ReadCommand extends TableCommand {
  private static final int ROWS_PER_REPORT = 4096;

  @Option(
      names = "--as-of",
      paramLabel = "T",
      description =
          "Read the table as it was at this instant time, or at a time such as 2027-01-02 or 2027-01-02T17:27:25 in the table's zone, or as long ago as 2h.")
  private @Nullable String asOf;

  @Override
  public int run(Table table, CommandContext context) {
    try {
      return readSnapshot(table, context);
    } catch (StaleSnapshotException e) {
      // A read of the latest snapshot can be retried, but a read of a cleaned one cannot.
      throw asOf == null
          ? e
          : GivewayException.refused(
              "The table as of "
                  + asOf
                  + " is past its retention: "
                  + e.reason()
                  + ". Specify a later --as-of.");
    }
  }

  private int readSnapshot(Table table, CommandContext context) {
    TableReader reader =
        TableReader.on(
            table,
            asOf == null
                ? table.snapshot()
                : table.snapshot().asOf(Times.parseInstantTime("--as-of", asOf, table)));
    Output output = context.output();
    // A progress bar would overwrite rows that go to the terminal or to a pager.
    if (context.console().isTerminal() && Files.isRegularFile(Path.of("/dev/stdout"))) {
      ProgressBar.runWithProgress(
          context.console(),
          table.environment(),
          "Reading rows",
          progress -> printRows(reader, output, progress));
    } else {
      printRows(reader, output, Progress.NONE);
    }
    output.endElements();
    return ExitCodes.SUCCESS;
  }

  private static long printRows(TableReader reader, Output output, Progress progress) {
    long rowCount = 0;
    try (Stream<GenericRecord> rows = reader.rows();
        JsonRows json = JsonRows.to(new JsonLinesOutputStream(output))) {
      for (Iterator<GenericRecord> iterator = rows.iterator();
          output.isOpen() && iterator.hasNext(); ) {
        json.write(iterator.next());
        if (++rowCount % ROWS_PER_REPORT == 0) {
          progress.report("Reading rows", rowCount, 0);
        }
      }
    }
    return rowCount;
  }
}
