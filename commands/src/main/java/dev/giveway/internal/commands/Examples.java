package dev.giveway.internal.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.internal.Internal;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The examples in each command's help, from the resource {@code examples.txt}. */
@Internal
final class Examples {
  private Examples() {}

  /** Returns the help's examples section for {@code command}, or an empty string. */
  static String formatExamples(String command) {
    try (InputStream in =
        Objects.requireNonNull(Examples.class.getResourceAsStream("examples.txt"))) {
      String found =
          Stream.of(new String(in.readAllBytes(), UTF_8).split("\\R\\R"))
              .filter(
                  example -> Pattern.compile("giveway " + command + "\\b").matcher(example).find())
              .map(example -> example.indent(2))
              .collect(Collectors.joining());
      return found.isEmpty() ? "" : "\nExamples:\n" + found;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
