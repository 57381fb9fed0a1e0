package dev.giveway.internal.commands.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.internal.util.Json;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Standard output: lines of text, or exactly one JSON value. A write failure is recorded and not
 * thrown, so that it cannot mask the outcome of a change to the table.
 */
public final class Output {
  private static final byte[] NEWLINE = {'\n'};
  private static final byte[] ARRAY_START = {'[', '\n'};
  private static final byte[] ELEMENT_SEPARATOR = {',', '\n'};

  private enum Printed {
    NOTHING,
    PART_OF_ARRAY,
    VALUE
  }

  private final OutputStream stream;
  private final Console console;
  private final boolean json;
  private Printed printed = Printed.NOTHING;
  private @Nullable IOException failure;

  public Output(OutputStream stream, Console console, boolean json) {
    this.stream = new BufferedOutputStream(stream, 1 << 16);
    this.console = console;
    this.json = json;
  }

  public boolean isJson() {
    return json;
  }

  /** Prints {@code value} with {@code --json}, and otherwise runs {@code textPrinter}. */
  public void printResult(Object value, Runnable textPrinter) {
    if (json) {
      printed = Printed.VALUE;
      printLine(Json.toText(value));
    } else {
      textPrinter.run();
    }
  }

  public void printResult(Object value, String message) {
    printResult(value, () -> printLine(message));
  }

  /** Prints {@code text} as exactly one line, with control characters escaped. */
  public void printLine(String text) {
    write((TextFormatter.escapeControlCharacters(text) + "\n").getBytes(UTF_8));
  }

  /** Prints one line, in color if that is enabled. */
  public void printLine(List<Color.Span> spans) {
    StringBuilder line = new StringBuilder();
    for (Color.Span span : spans) {
      line.append(
          console.isColorEnabled()
              ? span.toAnsiString()
              : TextFormatter.escapeControlCharacters(span.text()));
    }
    write(line.append('\n').toString().getBytes(UTF_8));
  }

  /** Prints a progress message: to standard error with {@code --json}, else to standard output. */
  public void printProgress(String text) {
    if (json) {
      console.printLine(text);
    } else {
      printLine(text);
      flush();
    }
  }

  /** Prints one escaped JSON value: as an array element with {@code --json}, else as a line. */
  void printElement(byte[] value, int from, int to) {
    if (json) {
      write(printed == Printed.NOTHING ? ARRAY_START : ELEMENT_SEPARATOR);
      printed = Printed.PART_OF_ARRAY;
    }
    write(value, from, to);
    if (!json) {
      write(NEWLINE);
    }
  }

  public void printElement(String value) {
    byte[] bytes = TextFormatter.escapeControlCharacters(value).getBytes(UTF_8);
    printElement(bytes, 0, bytes.length);
  }

  public void endElements() {
    if (json) {
      write((printed == Printed.NOTHING ? "[]\n" : "\n]\n").getBytes(UTF_8));
      printed = Printed.VALUE;
    }
  }

  /** Completes the JSON value. An unfinished array gets the error as its last element. */
  public void printFailure(GivewayException cause, int exitCode) {
    Object error =
        Json.object(
            "error",
            Json.object(
                "code",
                cause.code(),
                "exit",
                exitCode,
                "message",
                String.valueOf(cause.getMessage())));
    if (printed == Printed.NOTHING) {
      printResult(error, () -> {});
    } else if (printed == Printed.PART_OF_ARRAY) {
      printElement(Json.toText(error));
      endElements();
    }
    flush();
  }

  /** False after a write failure. A command with long output should then stop. */
  public boolean isOpen() {
    return failure == null;
  }

  /** The write failure, unless the reader closed the pipe. */
  public Optional<IOException> failure() {
    return Optional.ofNullable(failure).filter(cause -> !isClosedPipe(cause));
  }

  public void flush() {
    try {
      if (isOpen()) {
        stream.flush();
      }
    } catch (IOException e) {
      failure = e;
    }
  }

  private void write(byte[] bytes) {
    write(bytes, 0, bytes.length);
  }

  private void write(byte[] bytes, int from, int to) {
    try {
      if (isOpen()) {
        stream.write(bytes, from, to - from);
      }
    } catch (IOException e) {
      failure = e;
    }
  }

  /** Java exposes only a localized error message, so this compares with that of a broken pipe. */
  private static boolean isClosedPipe(IOException cause) {
    try {
      Pipe pipe = Pipe.open();
      try (Pipe.SinkChannel sink = pipe.sink()) {
        pipe.source().close();
        sink.write(ByteBuffer.allocate(1));
      }
      return false;
    } catch (IOException closed) {
      return Objects.equals(closed.getMessage(), cause.getMessage());
    }
  }
}
