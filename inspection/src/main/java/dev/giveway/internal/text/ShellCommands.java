package dev.giveway.internal.text;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Formats command lines for a POSIX shell. */
public final class ShellCommands {
  private ShellCommands() {}

  /** Formats a Giveway command, with the executable name that launched this process. */
  public static String formatGivewayCommand(String command, String table, Object... arguments) {
    return joinQuoted(
        Stream.concat(
            Stream.of(System.getProperty("giveway.command", "giveway"), command, table),
            Stream.of(arguments).map(Object::toString)));
  }

  /** Joins {@code arguments}, and quotes those that a shell would interpret. */
  public static String joinQuoted(Stream<String> arguments) {
    return arguments
        .map(argument ->
            argument.matches("[\\w@%+=:,./-]+")
                ? argument
                : "'" + argument.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }
}
