package dev.giveway.testkit.soak;

import dev.giveway.timeline.InstantTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** What the workers have said, and what the table's rows must therefore be. Thread-safe. */
final class CommitLog {
  /** A stored row: the write that last changed it, and that write's instant. */
  record Row(String key, String author, InstantTime time) {}

  private final Map<String, List<String>> keysByAuthor = new ConcurrentHashMap<>();
  private final Map<String, InstantTime> acknowledged = new ConcurrentHashMap<>();
  private final Map<String, Long> counters = new TreeMap<>();
  private final List<String> faults = new CopyOnWriteArrayList<>();

  void recordStart(String author, List<String> keys) {
    keysByAuthor.put(author, keys);
  }

  void recordAcknowledgement(String author, InstantTime time) {
    acknowledged.put(author, time);
  }

  int commits() {
    return acknowledged.size();
  }

  /** The instant of each write acknowledged so far. */
  Map<String, InstantTime> acknowledged() {
    return new HashMap<>(acknowledged);
  }

  synchronized void count(String figure, long amount) {
    counters.merge(figure, amount, Long::sum);
  }

  synchronized Map<String, Long> getCounters() {
    return new TreeMap<>(counters);
  }

  void recordFault(String text) {
    faults.add(text);
  }

  List<String> getFaults() {
    return List.copyOf(faults);
  }

  /**
   * What is wrong with one snapshot's rows. A write whose process died may be there or not, but if
   * any of it is there it is held to the same rule as one that was acknowledged: each of its keys
   * has its row, or a later write's.
   *
   * @param earlier the writes acknowledged before the snapshot was taken
   */
  List<String> checkRows(Map<String, InstantTime> earlier, List<Row> rows) {
    List<String> wrong = new ArrayList<>();
    Map<String, InstantTime> committed = new HashMap<>(earlier);
    Map<String, Row> byKey = new HashMap<>();
    for (Row row : rows) {
      Row twin = byKey.put(row.key(), row);
      if (twin != null) {
        wrong.add("A key is there twice: " + twin + " and " + row);
      }
      InstantTime time =
          committed.computeIfAbsent(
              row.author(), author -> acknowledged.getOrDefault(author, row.time()));
      if (!time.equals(row.time())) {
        wrong.add(row + " is from another attempt than " + time);
      }
      if (!keysByAuthor.getOrDefault(row.author(), List.of(row.key())).contains(row.key())) {
        wrong.add(row + " was never written");
      }
    }
    committed.forEach((author, time) -> {
      for (String key : keysByAuthor.getOrDefault(author, List.of())) {
        Row row = byKey.get(key);
        if (row == null || row.time().isBefore(time)) {
          wrong.add(
              "The row "
                  + key
                  + " of "
                  + author
                  + " at "
                  + time
                  + " is lost; the table has "
                  + row);
        }
      }
    });
    return wrong;
  }
}
