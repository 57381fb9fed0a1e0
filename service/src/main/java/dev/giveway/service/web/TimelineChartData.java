package dev.giveway.service.web;

import dev.giveway.internal.inspection.InstantDetails;
import dev.giveway.internal.inspection.InstantInspector;
import dev.giveway.internal.inspection.InstantReport;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.util.Json;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.TableInstant;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A table's instants as the page draws them. Not thread-safe. */
final class TimelineChartData {
  /** Plain commits and cleans before these are drawn from their names, with no file read. */
  private static final int MAX_DETAILED_INSTANTS = 200;

  private static final int MAX_BARS = 50_000;

  private final Table table;
  private final InstantInspector inspector;
  private final boolean withHistory;
  private Map<TableInstant, List<Map<String, Object>>> terminalBarCache = Map.of();

  TimelineChartData(Table table, boolean withHistory) {
    this.table = table;
    this.inspector = new InstantInspector(table);
    this.withHistory = withHistory;
  }

  Map<String, Object> readChart() {
    table.serviceStore().refresh();
    List<TableInstant> instants = new ArrayList<>(table.timeline().instants());
    List<ArchivedInstant> archived = List.of();
    if (withHistory) {
      archived =
          InstantReport.openHistory(table).map(ArchivedTimeline::readInstants).orElse(List.of());
      instants.addAll(0, table.serviceStore().listArchivedAborts());
    }
    Map<TableInstant, List<Map<String, Object>>> nextCache = new HashMap<>();
    Map<String, Map<String, Object>> bars = new TreeMap<>();
    archived.forEach(archivedInstant ->
        addBar(
            bars,
            createBar(
                archivedInstant.time(),
                archivedInstant.action(),
                State.COMPLETED,
                archivedInstant.completionTime())));
    for (int i = Math.max(0, instants.size() - MAX_BARS); i < instants.size(); i++) {
      TableInstant instant = instants.get(i);
      List<Map<String, Object>> instantBars = terminalBarCache.get(instant);
      if (instantBars == null) {
        boolean plain =
            i < instants.size() - MAX_DETAILED_INSTANTS
                && instant.state() == State.COMPLETED
                && !instant.action().equals(Action.REPLACE_COMMIT)
                && !instant.action().equals(Action.ROLLBACK);
        instantBars =
            plain
                ? List.of(
                    createBar(
                        instant.time(),
                        instant.files().getFirst().action(),
                        instant.state(),
                        instant.completionTime()))
                : createDetailedBars(inspector.inspect(instant));
      }
      if (!instant.isPending()) {
        nextCache.put(instant, instantBars);
      }
      instantBars.forEach(bar -> addBar(bars, bar));
    }
    terminalBarCache = nextCache;
    int omitted = Math.max(0, bars.size() - MAX_BARS);
    return Json.object(
        "offsetSeconds",
            table.zone().getRules().getOffset(table.environment().now()).getTotalSeconds(),
        "truncated", omitted > 0 || instants.size() > MAX_BARS,
        "bars", bars.values().stream().skip(omitted).toList());
  }

  /**
   * A savepoint shares its commit's time. Otherwise the first bar is kept, so an instant's own bar
   * takes precedence over one derived from a rollback.
   */
  private static void addBar(Map<String, Map<String, Object>> bars, Map<String, Object> bar) {
    bars.putIfAbsent(
        bar.get("time") + (Action.SAVEPOINT.equals(bar.get("action")) ? "s" : ""), bar);
  }

  /** The instant's bar and, for a rollback after a conflict, that of the rolled-back write. */
  private List<Map<String, Object>> createDetailedBars(InstantDetails instant) {
    Map<String, Object> bar =
        createBar(
            instant.time(), instant.getRequestedAction(), instant.state(), instant.getEndTime());
    bar.put("summary", instant.formatSummary());
    instant
        .commit()
        .ifPresent(commit -> bar.put("operation", commit.operation().toLowerCase(Locale.ROOT)));
    Optional<InstantDetails.Conflict> conflict = instant.findConflict();
    if (conflict.isEmpty()) {
      instant
          .cancelRequest()
          .ifPresent(request ->
              bar.putAll(
                  Json.object(
                      "cancelledBy",
                      request.requestedBy(),
                      "cancelledAt",
                      toEpochMillis(request.requestedBy()),
                      "reason",
                      request.reason())));
      return List.of(bar);
    }
    boolean isRollback = instant.deletion().isPresent();
    Map<String, Object> conflictingWrite =
        isRollback
            ? createBar(
                InstantTime.of(conflict.get().write()),
                Action.COMMIT,
                State.ABORTED,
                Optional.of(instant.time()))
            : bar;
    conflictingWrite.put("erased", isRollback);
    conflictingWrite.putAll(
        Json.object("lostTo", conflict.get().rival(), "summary", conflict.get().reason()));
    return isRollback ? List.of(bar, conflictingWrite) : List.of(bar);
  }

  private Map<String, Object> createBar(
      InstantTime time, Action action, State state, Optional<InstantTime> end) {
    return Json.object(
        "time",
        time,
        "action",
        action,
        "state",
        state,
        "start",
        toEpochMillis(time),
        "end",
        end.flatMap(this::toEpochMillis));
  }

  private Optional<Long> toEpochMillis(InstantTime time) {
    return time.moment(table.zone()).map(Instant::toEpochMilli);
  }
}
