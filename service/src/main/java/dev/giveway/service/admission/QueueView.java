package dev.giveway.service.admission;

import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One queue at one moment. The waiters are in the order that they will be served. */
public record QueueView(
    Lane lane,
    boolean enabled,
    int limit,
    Duration timeout,
    List<QueueEntry> holders,
    List<QueueEntry> waiters) {
  static QueueView of(Lane lane, QueueSettings settings, Collection<QueueEntry> entries) {
    Set<List<String>> jobs = new HashSet<>();
    entries.stream()
        .filter(entry -> entry.holds().isPresent())
        .forEach(entry -> jobs.add(getJobKey(entry.request())));
    return new QueueView(
        lane,
        settings.values().get(lane.getEnabledSetting()),
        settings.values().get(lane.getLimitSetting()),
        settings.getTimeout(lane),
        entries.stream()
            .filter(entry -> entry.holds().equals(Optional.of(lane)))
            .sorted(Comparator.comparing(QueueEntry::at))
            .toList(),
        entries.stream()
            .filter(entry ->
                entry.holds().isEmpty() && settings.selectLane(entry.request().cost()) == lane)
            .sorted(Comparator.comparing(QueueEntry::request, Request.ORDER))
            .filter(entry -> jobs.add(getJobKey(entry.request())))
            .toList());
  }

  /** The waiters that may be granted a slot now. A table has at most one slot of a queue. */
  List<Request> getAdmissibleRequests() {
    Set<String> tables =
        holders.stream()
            .map(holder -> holder.request().table())
            .collect(Collectors.toCollection(HashSet::new));
    return waiters.stream()
        .map(QueueEntry::request)
        .filter(request -> !enabled || tables.add(request.table()))
        .limit(enabled ? Math.max(0, limit - holders.size()) : Long.MAX_VALUE)
        .toList();
  }

  private static List<String> getJobKey(Request request) {
    return List.of(request.table(), request.job());
  }
}
