package dev.giveway.internal.inspection;

import dev.giveway.internal.text.ShellCommands;
import dev.giveway.maintenance.Finding;
import dev.giveway.maintenance.Remedy;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A finding of {@code doctor}.
 *
 * @param fix the remedy, as a shell command or as instructions
 * @param safe whether {@code doctor --fix} applies the remedy
 */
public record FindingReport(
    Finding.Severity severity,
    Finding.Kind kind,
    Optional<InstantTime> instant,
    String problem,
    String effect,
    String fix,
    boolean safe) {

  /** {@code location} is the table's path or URI as it should appear in commands. */
  public static List<FindingReport> of(Table table, String location, List<Finding> findings) {
    return findings.stream()
        .map(finding ->
            new FindingReport(
                finding.severity(),
                finding.kind(),
                finding.instant(),
                finding.problem(),
                finding.effect(),
                formatRemedy(table, location, finding.remedy()),
                finding.remedy() instanceof Remedy.Repairs repairs && repairs.safe()))
        .toList();
  }

  private static String formatRemedy(Table table, String location, Remedy remedy) {
    if (remedy instanceof Remedy.Repairs repairs) {
      return repairs.toCommands().commands().stream()
          .map(arguments ->
              ShellCommands.formatGivewayCommand(
                  arguments.get(0), location, arguments.stream().skip(1).toArray()))
          .collect(Collectors.joining(" && "));
    } else if (remedy instanceof Remedy.MoveAway move) {
      String file = table.storage().location() + "/" + move.file();
      return ShellCommands.joinQuoted(
          file.startsWith("file:")
              ? Stream.of("mv", "-i", file.replaceFirst("file:/+", "/"), ".")
              : file.startsWith("s3")
                  ? Stream.of("aws", "s3", "mv", file.replaceFirst("s3a:", "s3:"), ".")
                  : Stream.of("hadoop", "fs", "-mv", file, "."));
    }
    return ((Remedy.Manual) remedy).steps();
  }
}
