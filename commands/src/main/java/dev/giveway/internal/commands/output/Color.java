package dev.giveway.internal.commands.output;

import dev.giveway.internal.text.TextFormatter;
import dev.giveway.timeline.State;

/** The ANSI color for each category of text. */
public enum Color {
  PLAIN(""),
  HEADING("1"),
  BAD("31"),
  GOOD("32"),
  WAITING("33");

  private final String code;

  /** Text in one color. */
  record Span(Color color, String text) {
    /** Escapes the control characters in {@code text}, and wraps it in the color's ANSI codes. */
    String toAnsiString() {
      String safe = TextFormatter.escapeControlCharacters(text);
      return color == PLAIN ? safe : "\033[" + color.code + "m" + safe + "\033[0m";
    }

    @Override
    public String toString() {
      return text;
    }
  }

  Color(String code) {
    this.code = code;
  }

  public Span apply(Object text) {
    return new Span(this, text.toString());
  }

  public static Span of(State state) {
    return (state.isPending() ? WAITING : state == State.ABORTED ? BAD : GOOD).apply(state);
  }
}
