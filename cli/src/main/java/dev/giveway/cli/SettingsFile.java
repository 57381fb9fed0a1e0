package dev.giveway.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** A server's settings in a Java properties file. */
final class SettingsFile {
  private static final int MAX_BYTES = 1 << 20;

  private SettingsFile() {}

  static Map<String, String> read(Path file) {
    Properties properties = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      byte[] content = in.readNBytes(MAX_BYTES + 1);
      if (content.length > MAX_BYTES) {
        throw createInvalidFileException(file, "it is larger than 1 MB");
      }
      boolean hasUtf16ByteOrderMark = content.length > 1 && (content[0] & 0xFE) == 0xFE;
      properties.load(
          new StringReader(
              new String(content, hasUtf16ByteOrderMark ? UTF_16 : UTF_8)
                  .replaceFirst("^\uFEFF", "")));
    } catch (NoSuchFileException e) {
      throw createInvalidFileException(file, "it does not exist");
    } catch (AccessDeniedException e) {
      throw createInvalidFileException(file, "permission to read it is denied");
    } catch (IOException | IllegalArgumentException e) {
      throw createInvalidFileException(file, String.valueOf(e.getMessage()));
    }
    Map<String, String> settings = new HashMap<>();
    for (String key : properties.stringPropertyNames()) {
      settings.put(key, requirePlainValue(file, key, properties.getProperty(key).strip()));
    }
    return settings;
  }

  /**
   * Rejects invalid UTF-8, quotes and trailing comments, which would become part of a path or
   * address. The message omits {@code value}, which can be a secret.
   */
  private static String requirePlainValue(Path file, String key, String value) {
    if (value.contains("\uFFFD")) {
      throw createInvalidFileException(
          file, "the value of " + key + " is not UTF-8. Save the file as UTF-8");
    } else if (value.matches("\".*\"|'.*'")) {
      throw createInvalidFileException(
          file, "the quotes around the value of " + key + " would be part of it. Remove them");
    } else if (value.matches(".*\\s#.*")) {
      throw createInvalidFileException(
          file,
          "the comment after the value of "
              + key
              + " would be part of it. Give the comment a line of its own");
    }
    return value;
  }

  private static GivewayException createInvalidFileException(Path file, String reason) {
    return GivewayException.refused(
        "The settings file " + file + " cannot be used: " + reason + ".");
  }
}
