package dev.giveway.internal.commands.output;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Prints nested maps and lists: a line for each scalar, and a table for maps with equal keys. */
public final class TreePrinter {
  private TreePrinter() {}

  public static void print(Map<?, ?> object, Consumer<String> lines) {
    object.forEach((name, value) -> printField(name + ":", value, lines));
  }

  private static void printField(String label, @Nullable Object value, Consumer<String> lines) {
    Consumer<String> indented = line -> lines.accept("  " + line);
    if (value instanceof Optional<?> optional) {
      printField(label, optional.orElse(null), lines);
    } else if (value instanceof Map<?, ?> map) {
      if (!map.isEmpty()) {
        lines.accept(label);
        print(map, indented);
      }
    } else if (value instanceof List<?> items) {
      if (!items.isEmpty()) {
        lines.accept(label);
        printItems(items, indented);
      }
    } else if (value != null && !value.equals("")) {
      lines.accept(label + " " + value);
    }
  }

  private static void printItems(List<?> items, Consumer<String> lines) {
    if (items.get(0) instanceof Map<?, ?> first
        && items.stream().allMatch(item -> isRowLike(first, item))) {
      TextTable textTable =
          new TextTable(
              first.keySet().stream()
                  .map(name -> name.toString().toUpperCase(Locale.ROOT))
                  .toArray(String[]::new));
      for (Object item : items) {
        textTable.addRow(
            first.keySet().stream()
                .map(name -> Objects.toString(((Map<?, ?>) item).get(name), "-"))
                .toList());
      }
      textTable.drainLines(lines);
    } else {
      for (int i = 0; i < items.size(); i++) {
        printField(items.get(i) instanceof Map ? (i + 1) + "." : "-", items.get(i), lines);
      }
    }
  }

  private static boolean isRowLike(Map<?, ?> first, @Nullable Object item) {
    return item instanceof Map<?, ?> row
        && row.keySet().equals(first.keySet())
        && row.values().stream()
            .noneMatch(
                cell -> cell instanceof Map || cell instanceof List || cell instanceof Optional);
  }
}
