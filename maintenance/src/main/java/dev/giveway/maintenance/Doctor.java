package dev.giveway.maintenance;

import dev.giveway.Progress;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.util.Retries;
import dev.giveway.storage.MissingFileException;
import dev.giveway.table.Table;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Finds stuck instants and corrupt or inconsistent files in any Hudi table, adopted or not. */
public final class Doctor {
  private static final List<Consumer<DiagnosticContext>> CHECKS =
      List.of(
          CorruptionChecks::checkTimelineFiles,
          CorruptionChecks::checkArchivedTimeline,
          CorruptionChecks::checkLiveFiles,
          FileViewChecks::checkUnrecordedFiles,
          FileViewChecks::checkNestedPartitions,
          FileViewChecks::checkReplacedFiles,
          FileViewChecks::checkLeftoverLogs,
          FileViewChecks::checkMetadataTable,
          ProtocolChecks::checkFutureTimes,
          ProtocolChecks::checkUncoordinatedWriters,
          ProtocolChecks::checkLocks,
          PendingChecks::checkRecoverableInstants,
          PendingChecks::checkOtherInstants,
          GrowthChecks::checkOrphanFilesAndArchival,
          GrowthChecks::checkPartitions);

  private final Table table;
  private final Progress progress;

  /** The findings that {@link #fix} repaired, and those that remain. */
  public record Treatment(List<Finding> mended, List<Finding> left) {}

  private Doctor(Table table, Progress progress) {
    this.table = table;
    this.progress = progress;
  }

  public static Doctor on(Table table) {
    return new Doctor(table, Progress.NONE);
  }

  public Doctor progress(Progress listener) {
    return new Doctor(table, listener);
  }

  /** The findings, errors first; none on a healthy table. It takes no lock and writes nothing. */
  public List<Finding> examine() {
    table.store().refresh();
    // A concurrent archival can delete what a check is reading.
    Supplier<DiagnosticContext> createContext = () -> new DiagnosticContext(table, progress);
    return Retries.retryIfStale(
        createContext.get(),
        createContext,
        context -> context.listing.before().start(),
        MissingFileException.class::isInstance,
        context -> {
          CHECKS.forEach(check -> runCheck(check, context));
          return context.findings.stream().sorted(Comparator.comparing(Finding::severity)).toList();
        });
  }

  /** A corrupt file ends only the check that reads it. */
  private static void runCheck(Consumer<DiagnosticContext> check, DiagnosticContext context) {
    try {
      check.accept(context);
    } catch (DamagedMetadataException e) {
      CorruptionChecks.reportCorruption(
          context, null, e, "Doctor could not finish a check that needs it.");
    }
  }

  /** Applies the remedies that are safe: those that housekeeping would apply by itself. */
  public Treatment fix() {
    List<Finding> before = examine();
    Set<Remedy.Repair> repairs =
        before.stream()
            .flatMap(finding ->
                finding.remedy() instanceof Remedy.Repairs remedy && remedy.safe()
                    ? remedy.steps().stream()
                    : Stream.empty())
            .collect(Collectors.toSet());
    if (repairs.isEmpty()) {
      return new Treatment(List.of(), before);
    }
    if (repairs.contains(new Remedy.Adopt(false))) {
      table.adopt();
    }
    if (repairs.contains(new Remedy.Maintain())) {
      try {
        Maintenance.on(table).progress(progress).run();

      } catch (DamagedMetadataException e) {
        LoggerFactory.getLogger(Doctor.class)
            .warn("Maintenance stopped at the corrupt file {}.", e.path());
      }
    }
    List<Finding> left = examine();
    Function<Finding, List<Object>> identity =
        finding -> List.of(finding.kind(), finding.instant(), finding.remedy());
    Set<List<Object>> still = left.stream().map(identity).collect(Collectors.toSet());
    return new Treatment(
        before.stream().filter(finding -> !still.contains(identity.apply(finding))).toList(), left);
  }
}
