package dev.giveway.internal.timeline;

import dev.giveway.internal.util.Fields;
import dev.giveway.internal.util.Json;
import dev.giveway.timeline.InstantTime;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files that make up one version of the archived timeline, with their lengths. */
record ArchiveManifest(int version, Map<String, Long> files) {
  static final ArchiveManifest NONE = new ArchiveManifest(0, Map.of());
  static final Pattern FILE_NAME = Pattern.compile("(\\d{1,32})_(\\d{1,32})_(\\d)\\.parquet");

  ArchiveManifest {
    files = Collections.unmodifiableMap(new TreeMap<>(files));
  }

  static ArchiveManifest decode(int version, byte[] content) {
    Fields manifest = Fields.ofJson(content);
    if (!manifest.get("files").isPresent()) {
      throw new IllegalArgumentException("it lists no files");
    }
    Map<String, Long> files = new TreeMap<>();
    manifest
        .get("files")
        .asList()
        .forEach(file ->
            files.put(
                matchFileName(file.get("fileName").asText()).group(),
                file.get("fileLen").asLong()));
    return new ArchiveManifest(version, files);
  }

  byte[] encode() {
    return Json.encode(
        Map.of(
            "files",
            files.entrySet().stream()
                .map(file -> Map.of("fileName", file.getKey(), "fileLen", file.getValue()))
                .toList()));
  }

  static InstantTime parseFirstTime(String file) {
    return InstantTime.of(matchFileName(file).group(1));
  }

  static InstantTime parseLastTime(String file) {
    return InstantTime.of(matchFileName(file).group(2));
  }

  static int parseLevel(String file) {
    return Integer.parseInt(matchFileName(file).group(3));
  }

  private static Matcher matchFileName(String file) {
    Matcher parts = FILE_NAME.matcher(file);
    if (!parts.matches()) {
      throw new IllegalArgumentException("'" + file + "' is not a history file's name");
    }
    return parts;
  }
}
