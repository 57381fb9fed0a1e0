package dev.giveway.internal.commands.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.internal.text.TextFormatter;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Standard error: messages, and on a terminal one line that is redrawn. Thread-safe. */
public final class Console {
  private static final String ERASE_LINE = "\r\033[K";
  private static final String NO_WRAP = "\033[?7l";
  private static final String WRAP = "\033[?7h";

  private final PrintStream stream;
  private final boolean terminal;
  private final boolean colorEnabled;
  private boolean statusDrawn;

  public Console(OutputStream stream, boolean terminal) {
    this(stream, terminal, false);
  }

  public Console(OutputStream stream, boolean terminal, boolean colorEnabled) {
    this.colorEnabled = colorEnabled;
    this.stream = new PrintStream(stream, true, UTF_8);
    this.terminal = terminal;
  }

  /** Whether standard output is also a terminal, and color is not disabled. */
  boolean isColorEnabled() {
    return colorEnabled;
  }

  public boolean isTerminal() {
    return terminal;
  }

  /** Prints {@code text} as exactly one line, with control characters escaped. */
  public synchronized void printLine(String text) {
    eraseStatus();
    stream.print(TextFormatter.escapeControlCharacters(text) + "\n");
  }

  public void printWarning(String text) {
    printLine("warning: " + text);
  }

  /** Prints {@code failure} and its suppressed cleanup failures. */
  public void printError(GivewayException failure) {
    printLine("error: " + failure.getMessage());
    for (Throwable suppressed : failure.getSuppressed()) {
      printLine(
          "error: Cleanup also failed, so run `giveway maintain`: " + suppressed.getMessage());
    }
  }

  public void printStackTrace(Throwable thrown) {
    StringWriter trace = new StringWriter();
    thrown.printStackTrace(new PrintWriter(trace));
    trace.toString().replace("\t", "    ").lines().forEach(this::printLine);
  }

  synchronized void drawStatus(String status) {
    stream.print(ERASE_LINE + NO_WRAP + TextFormatter.escapeControlCharacters(status) + WRAP);
    statusDrawn = true;
  }

  synchronized void eraseStatus() {
    if (statusDrawn) {
      stream.print(ERASE_LINE);
      statusDrawn = false;
    }
  }
}
