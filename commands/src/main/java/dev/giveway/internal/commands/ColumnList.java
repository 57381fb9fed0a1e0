package dev.giveway.internal.commands;

import dev.giveway.GivewayException;
import dev.giveway.internal.text.Texts;
import java.util.List;

/** The value of an option that takes comma-separated column names. */
record ColumnList(List<String> names) {
  static final ColumnList NONE = new ColumnList(List.of());

  static ColumnList parse(String text) {
    List<String> names = Texts.splitList(text);
    if (names.isEmpty() || names.contains("")) {
      throw GivewayException.refused(
          "'"
              + text
              + "' has an empty column name. Expected comma-separated names, such as city,ts.");
    }
    return new ColumnList(names);
  }
}
