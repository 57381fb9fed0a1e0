package dev.giveway.internal.text;

import dev.giveway.GivewayException;
import dev.giveway.files.FileGroupId;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Parses and formats enum constants, names, lists and errors. */
public final class Texts {
  private static final int MAX_ERROR_LENGTH = 1000;
  private static final int MAX_NAME_LENGTH = 100;
  private static final int MAX_CHOICES = 40;

  private Texts() {}

  /** Such as {@code gave-way} for {@code GAVE_WAY}. */
  public static String formatEnum(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The reverse of {@link #formatEnum(Enum)}, in any letter case. */
  public static <E extends Enum<E>> E parseEnum(Class<E> type, String text) {
    List<E> constants = List.of(type.getEnumConstants());
    return constants.stream()
        .filter(constant -> formatEnum(constant).equalsIgnoreCase(text))
        .findFirst()
        .orElseThrow(() ->
            GivewayException.refused(
                "'"
                    + text
                    + "' is not one of "
                    + constants.stream().map(Texts::formatEnum).collect(Collectors.joining(", "))
                    + "."));
  }

  /** The message of {@code failure}, truncated for storage. */
  public static String formatError(Throwable failure) {
    String text =
        failure instanceof GivewayException
            ? String.valueOf(failure.getMessage())
            : failure.toString();
    return TextFormatter.truncate(text, MAX_ERROR_LENGTH);
  }

  /** Rejects {@code name}, and suggests the closest of {@code known}, or all if there are few. */
  public static GivewayException createUnknownNameException(
      String noun, String name, Collection<String> known) {
    String truncated = TextFormatter.truncate(name, MAX_NAME_LENGTH);
    String lowerCase = truncated.toLowerCase(Locale.ROOT);
    Predicate<String> isPartOf = other -> lowerCase.length() > 2 && other.contains(lowerCase);
    ToIntFunction<String> editDistance =
        other -> new DamerauLevenshteinDistance().apply(lowerCase, other.toLowerCase(Locale.ROOT));
    Optional<String> nearest =
        known.stream()
            .filter(isPartOf.or(other -> editDistance.applyAsInt(other) <= lowerCase.length() / 3))
            .min(
                Comparator.<String, Boolean>comparing(isPartOf.negate()::test)
                    .thenComparingInt(editDistance));
    String choices =
        known.isEmpty() || known.size() > MAX_CHOICES
            ? ""
            : " Choose from: " + TextFormatter.formatList(known) + ".";
    return GivewayException.refused(
        "There is no "
            + noun
            + " '"
            + truncated
            + "'."
            + nearest.map(other -> " Did you mean " + other + "?").orElse(choices));
  }

  /** Splits a comma-separated list. Blank text is the empty list. */
  public static List<String> splitList(String text) {
    return text.isBlank() ? List.of() : Stream.of(text.split(",", -1)).map(String::strip).toList();
  }

  /** Rejects a {@code name} that is not safe in a file name or on a command line. */
  public static String requireName(String noun, String name) {
    if (!name.matches("[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")) {
      throw GivewayException.refused(
          "'"
              + name
              + "' cannot name a "
              + noun
              + ". Use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit.");
    }
    return name;
  }

  /** Validates partition paths, without duplicates or the trailing slash of shell completion. */
  public static List<String> parsePartitions(List<String> arguments) {
    List<String> paths =
        arguments.stream().map(path -> path.replaceFirst("(?<=.)/$", "")).distinct().toList();
    paths.forEach(FileGroupId::requireValidPartition);
    return paths;
  }
}
