package dev.giveway.benchmarks;

import dev.giveway.benchmarks.trial.Measurements;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Collects figures, and prints their medians as one Markdown table for each title. */
final class Report {
  private final Map<String, Map<String, List<Measurements>>> tables = new LinkedHashMap<>();

  void addMeasurements(String title, String row, Measurements figures) {
    tables
        .computeIfAbsent(title, key -> new LinkedHashMap<>())
        .computeIfAbsent(row, key -> new ArrayList<>())
        .add(figures);
  }

  /** Prints and forgets what has been added. */
  void flush() {
    tables.forEach((title, rows) -> {
      List<String> columns =
          rows.values().stream()
              .flatMap(runs -> runs.get(0).values().keySet().stream())
              .distinct()
              .toList();
      System.out.println("\n### " + title + "\n");
      printResults("", columns.stream());
      System.out.println("|---|" + "--:|".repeat(columns.size()));
      rows.forEach((name, runs) ->
          printResults(name, columns.stream().map(column -> computeMedian(runs, column))));
    });
    tables.clear();
  }

  /** A column that holds text is the same in every run. One failure in any run is shown. */
  private static String computeMedian(List<Measurements> runs, String column) {
    List<String> cells = runs.stream().map(run -> run.values().getOrDefault(column, "")).toList();
    if (!cells.stream().allMatch(cell -> cell.matches("[\\d.]+"))) {
      return cells.get(0);
    }
    return cells.stream()
        .sorted(Comparator.comparingDouble(Double::parseDouble))
        .toList()
        .get(column.equals("failed") ? cells.size() - 1 : cells.size() / 2);
  }

  private static void printResults(String first, Stream<String> cells) {
    System.out.println(cells.collect(Collectors.joining(" | ", "| " + first + " | ", " |")));
  }
}
