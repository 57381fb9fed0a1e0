package dev.giveway.internal.commands.output;

import dev.giveway.internal.text.TextFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Aligns text in columns. Rows can be printed in batches, and a column's width never decreases. */
public final class TextTable {
  private final int[] widths;
  private final List<List<Color.Span>> rows = new ArrayList<>();

  public TextTable(String... headings) {
    widths = new int[headings.length];
    addRow(Stream.of(headings).map(Color.HEADING::apply).toList());
  }

  public void addRow(List<?> cells) {
    List<Color.Span> row = new ArrayList<>();
    for (Object cell : cells) {
      String text = TextFormatter.escapeControlCharacters(cell.toString());
      widths[row.size()] = Math.max(widths[row.size()], getDisplayWidth(text));
      row.add((cell instanceof Color.Span span ? span.color() : Color.PLAIN).apply(text));
    }
    rows.add(row);
  }

  /** Removes the buffered rows, and passes them to {@code lines} without color. */
  public void drainLines(Consumer<String> lines) {
    drainSpans(
        spans -> lines.accept(spans.stream().map(Color.Span::text).collect(Collectors.joining())));
  }

  /** Removes and prints the buffered rows. */
  public void print(Output output) {
    drainSpans(output::printLine);
  }

  private void drainSpans(Consumer<List<Color.Span>> lines) {
    for (List<Color.Span> row : rows) {
      List<Color.Span> line = new ArrayList<>();
      int gap = 0;
      for (int i = 0; i < row.size(); i++) {
        if (!row.get(i).text().isEmpty()) {
          line.add(Color.PLAIN.apply(" ".repeat(gap)));
          line.add(row.get(i));
          gap = 0;
        }
        gap += widths[i] - getDisplayWidth(row.get(i).text()) + 2;
      }
      lines.accept(line);
    }
    rows.clear();
  }

  private static int getDisplayWidth(String cell) {
    return cell.codePoints().map(c -> Character.isIdeographic(c) ? 2 : 1).sum();
  }
}
