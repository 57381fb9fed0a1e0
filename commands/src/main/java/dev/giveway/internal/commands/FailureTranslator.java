package dev.giveway.internal.commands;

import dev.giveway.GivewayException;
import dev.giveway.storage.StorageException;
import java.nio.file.AccessDeniedException;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Translates any failure of a command to a {@link GivewayException} with a message for the user.
 */
final class FailureTranslator {
  private FailureTranslator() {}

  static GivewayException translate(Throwable thrown) {
    if (thrown instanceof StorageException && thrown.getCause() instanceof AccessDeniedException) {
      GivewayException denied =
          new GivewayException(
              GivewayException.Code.FAILED,
              thrown.getMessage()
                  + " Run the command as a user who has that permission. Inspecting a table requires only read permission.");
      Stream.of(thrown.getSuppressed()).forEach(denied::addSuppressed);
      return denied;
    } else if (thrown instanceof GivewayException known) {
      return known;
    } else if (thrown instanceof ParameterException usage) {
      return GivewayException.refused(describeUsageError(usage));
    }
    return new GivewayException(
        GivewayException.Code.FAILED,
        thrown instanceof OutOfMemoryError
            ? "Java ran out of memory ("
                + thrown.getMessage()
                + "). Increase the heap size, as in GIVEWAY_JAVA_OPTS=-Xmx8g."
            : "Unexpected "
                + thrown
                + ". Inspect the table with `giveway timeline`; --verbose shows the stack trace.");
  }

  private static String describeUsageError(ParameterException usage) {
    CommandLine command = usage.getCommandLine();
    String problem =
        String.valueOf(usage.getMessage())
            .replaceFirst("positional parameter at index \\S+ \\((\\w+)\\)", "$1")
            .replaceFirst("Unmatched (arguments?) (at|from) index \\d+", "Unexpected $1")
            .replaceFirst("^option", "The option")
            .replaceFirst("is not (a long|an int)$", "is not a whole number, or is too large");
    if (usage instanceof UnmatchedArgumentException unmatched) {
      if (command.getParent() == null && !unmatched.isUnknownOption()) {
        problem = "There is no command '" + unmatched.getUnmatched().get(0) + "'";
      }
      // Picocli suggests any name with a common bigram, such as abort for doctor.
      String argument = unmatched.getUnmatched().get(0).toLowerCase(Locale.ROOT);
      problem +=
          unmatched.getSuggestions().stream()
              .filter(name -> name.regionMatches(0, argument, 0, 1))
              .findFirst()
              .map(name -> ". Did you mean " + name + "?")
              .orElse("");
    }
    return problem
        + (problem.endsWith(".") || problem.endsWith("?") ? "" : ".")
        + " See `"
        + command.getCommandSpec().qualifiedName()
        + " --help`.";
  }
}
