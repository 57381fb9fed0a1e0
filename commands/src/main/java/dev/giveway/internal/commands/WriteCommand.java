package dev.giveway.internal.commands;

import dev.giveway.internal.commands.output.Output;
import dev.giveway.internal.commands.output.ProgressBar;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.util.Json;
import dev.giveway.records.TableWriter;
import dev.giveway.records.WriteResult;
import dev.giveway.table.Table;

/** A command that makes one commit of rows, and rolls it back if it is stopped. */
abstract class WriteCommand extends TableCommand {
  @Override
  public final int run(Table table, CommandContext context) {
    SignalHandler signals = context.signals();
    WriteResult result =
        ProgressBar.runWithProgress(
            context.console(),
            table.environment(),
            "Preparing",
            progress ->
                signals.runInterruptibly(() -> {
                  WriteResult written =
                      write(table, TableWriter.on(table).progress(signals.wrapProgress(progress)));
                  written.time().ifPresent(time -> signals.setFinalExitCode(ExitCodes.SUCCESS));
                  return written;
                }));
    Output output = context.output();
    output.printResult(
        Json.object(
            "time",
            result.time(),
            "inserted",
            result.inserted(),
            "updated",
            result.updated(),
            "deleted",
            result.deleted(),
            "cancelledPlans",
            result.cancelledPlans()),
        () -> {
          output.printLine(
              result
                  .time()
                  .map(time ->
                      "Committed "
                          + time
                          + ": "
                          + TextFormatter.formatNumber(result.inserted())
                          + " inserted, "
                          + TextFormatter.formatNumber(result.updated())
                          + " updated, "
                          + TextFormatter.formatNumber(result.deleted())
                          + " deleted.")
                  .orElse("Nothing to do: " + describeEmptyWrite() + "."));
          result
              .cancelledPlans()
              .forEach(plan ->
                  output.printLine("The clustering plan " + plan + " gave way, and is cancelled."));
        });
    return ExitCodes.SUCCESS;
  }

  abstract WriteResult write(Table table, TableWriter writer);

  /** The reason to print when the write commits nothing. */
  abstract String describeEmptyWrite();
}
