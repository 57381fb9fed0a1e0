package dev.giveway.storage;

import dev.giveway.GivewayException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/**
 * Validates conversions between strings and file names. Tables encode names in UTF-8, but the JVM
 * uses its locale's encoding, and would silently read or write another name.
 */
final class LocalNames {
  private static final String ENCODING = System.getProperty("sun.jnu.encoding", "UTF-8");
  private static final boolean UNICODE =
      ENCODING.equalsIgnoreCase("UTF-8") || System.getProperty("os.name", "").startsWith("Windows");
  private static final char UNDECODABLE = 0xFFFD;

  private LocalNames() {}

  /** Resolves text, which may be absolute, against a directory. */
  static Path resolvePath(Path directory, String text) {
    requireEncodable(text);
    try {
      return directory.resolve(text);
    } catch (InvalidPathException e) {
      throw GivewayException.refused("'" + text + "' cannot name a file: " + e.getReason() + ".");
    }
  }

  /** The last part of a listed path. */
  static String getName(Path entry) {
    String name = entry.getFileName().toString();
    if (!UNICODE) {
      requireEncodable(entry.toString());
    } else if (name.indexOf(UNDECODABLE) >= 0 && !entry.resolveSibling(name).equals(entry)) {
      throw GivewayException.refused(
          "The name of " + entry.toUri() + " is not valid UTF-8. Rename it or move it away.");
    }
    return name;
  }

  static void requireEncodable(String text) {
    if (!UNICODE && text.chars().anyMatch(c -> c > 127)) {
      throw GivewayException.refused(
          "The path '"
              + text
              + "' has characters outside ASCII, and this JVM encodes file names in "
              + ENCODING
              + ". Start it in a UTF-8 locale, such as LC_ALL=C.UTF-8.");
    }
  }
}
