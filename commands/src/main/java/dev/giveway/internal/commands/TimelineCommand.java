package dev.giveway.internal.commands;

import dev.giveway.GivewayException;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.inspection.InstantDetails;
import dev.giveway.internal.inspection.InstantKey;
import dev.giveway.internal.inspection.TableInspector;
import dev.giveway.internal.inspection.TableInspector.LazyInstant;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "timeline", sortOptions = false, description = "List the instants, oldest first.")
final class TimelineCommand extends TableCommand {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  @Option(
      names = "--action",
      split = ",",
      paramLabel = "ACTION",
      completionCandidates = InstantFilter.Actions.class,
      description = "Only these actions, such as commit, clustering, clean or rollback.")
  private List<String> actions = new ArrayList<>();

  @Option(
      names = "--state",
      split = ",",
      paramLabel = "STATE",
      description = "Only these states: requested, inflight, completed or aborted.")
  private List<State> states = new ArrayList<>();

  @Option(names = "--pending", description = "Only requested and inflight instants.")
  private boolean pendingOnly;

  @Option(
      names = "--since",
      paramLabel = "T",
      description =
          "Only instants requested at or after an instant time, a time such as 2027-01-02T17:27:25, the start of a date, or an age such as 2h.")
  private @Nullable String since;

  @Option(names = "--until", paramLabel = "T", description = "Only those at or before such a time.")
  private @Nullable String until;

  @Option(names = "--limit", paramLabel = "N", description = "Only the newest N.")
  private long limit = Long.MAX_VALUE;

  @Option(names = "--history", description = "Archived instants too.")
  private boolean history;

  @Option(
      names = "--watch",
      description = "Keep running, and print a line for each change, until Ctrl-C.")
  private boolean watch;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "Show times in this zone. Default: the table's.")
  private String zone = "";

  @Override
  public int run(Table table, CommandContext context) {
    TimelinePrinter printer = new TimelinePrinter(context, table, Times.resolveZone(zone, table));
    // List the active timeline first, so that a concurrently archived instant is not missed.
    Timeline timeline = table.timeline();
    InstantFilter filter = createFilter(table, timeline);
    List<LazyInstant> candidates = listCandidates(table, timeline, filter, printer);
    List<InstantDetails> shown = new ArrayList<>();
    for (int i = candidates.size() - 1; i >= 0 && shown.size() < limit; i--) {
      InstantDetails instant = candidates.get(i).details().get();
      if (filter.matches(instant)) {
        shown.add(instant);
      }
    }
    Collections.reverse(shown);
    if (shown.isEmpty() && !watch) {
      context
          .output()
          .printResult(
              shown,
              timeline.instants().isEmpty()
                  ? "The timeline is empty."
                  : pendingOnly && timeline.pending().isEmpty()
                      ? "No instant is pending."
                      : "No instant matches."
                          + (history || pendingOnly ? "" : " --history adds the archived ones."));
      return ExitCodes.SUCCESS;
    }
    printer.print(shown);
    if (watch) {
      TimelineWatcher watcher = new TimelineWatcher(table, filter, timeline, shown);
      context.repeatUntilStopped(POLL_INTERVAL, () -> printer.print(watcher.pollChanges()));
    }
    context.output().endElements();
    return ExitCodes.SUCCESS;
  }

  private InstantFilter createFilter(Table table, Timeline timeline) {
    InstantFilter filter =
        new InstantFilter(
            Set.copyOf(
                actions.stream().map(name -> InstantFilter.parseAction(name, timeline)).toList()),
            pendingOnly ? Set.of(State.REQUESTED, State.INFLIGHT) : Set.copyOf(states),
            since == null
                ? Optional.empty()
                : Optional.of(Times.parseInstantTime("--since", since, table)),
            until == null
                ? Optional.empty()
                : Optional.of(Times.parseInstantTime("--until", until, table)));
    if (pendingOnly && history) {
      throw GivewayException.refused(
          "--pending and --history are mutually exclusive: no archived instant is pending.");
    } else if (pendingOnly && !states.isEmpty()) {
      throw GivewayException.refused(
          "--pending and --state are mutually exclusive: --pending is --state requested,inflight.");
    } else if (limit < 1) {
      throw GivewayException.refused("--limit must be 1 or more, got " + limit + ".");
    } else if (filter.since().isPresent()
        && filter.until().isPresent()
        && filter.since().get().isAfter(filter.until().get())) {
      throw GivewayException.refused("--since " + since + " is later than --until " + until + ".");
    }
    return filter;
  }

  /** The instants whose time, action and state match {@code filter}, oldest first. */
  private List<LazyInstant> listCandidates(
      Table table, Timeline timeline, InstantFilter filter, TimelinePrinter printer) {
    TableInspector inspector = new TableInspector(table);
    List<LazyInstant> instants = new ArrayList<>(inspector.listInstants(timeline));
    if (history) {
      try {
        instants.addAll(
            filter.needsContents()
                ? inspector.listArchivedInstants(
                    filter.since().orElse(InstantTime.of("0")), filter.actions())
                : inspector.listArchivedInstants());
      } catch (DamagedMetadataException | DamagedFileException | MissingFileException e) {
        printer.reportUnreadableHistory(e);
      }
      instants.addAll(inspector.listInstants(inspector.loadAbortedTimeline()));
    }
    Map<InstantKey, LazyInstant> candidates = new LinkedHashMap<>();
    for (LazyInstant instant : instants) {
      if (filter.mayMatch(instant.time(), instant.action(), instant.state())) {
        candidates.putIfAbsent(new InstantKey(instant.time(), instant.action()), instant);
      }
    }
    return candidates.values().stream().sorted(Comparator.comparing(LazyInstant::time)).toList();
  }
}
