package dev.giveway.records.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.records.internal.key.KeyGenerator;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The Hive-style {@code column=value} directories above an input file.
 *
 * @param segments outermost first
 */
record PathValues(List<Segment> segments) {
  static final PathValues NONE = new PathValues(List.of());

  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})+");

  /** How certain it is that a directory stands for a column of the file's rows. */
  enum Scope {
    /** It lies below the input directory or the export's root, so it is a column. */
    EXPORT,
    /** Only such directories lie between it and the file. It counts if the table has the column. */
    PARENT,
    /** It lies further up, and never supplies a value. */
    ANCESTOR
  }

  /** One directory, with its name as it is on disk. */
  record Segment(String directoryName, Scope scope) {
    String getColumn() {
      return unescape(directoryName.substring(0, directoryName.indexOf('=')));
    }

    @Nullable String getValue() {
      String value = directoryName.substring(directoryName.indexOf('=') + 1);
      return value.equals(KeyGenerator.DEFAULT_PARTITION) ? null : unescape(value);
    }
  }

  static PathValues ofFile(Path file) throws IOException {
    Path located = resolvePath(file);
    return of(located, located);
  }

  static PathValues ofFileIn(Path directory, Path relativeFile) throws IOException {
    Path located = resolvePath(directory);
    return of(located.resolve(relativeFile), located);
  }

  /** The absolute path. Symbolic links are resolved unless it names values as it is. */
  private static Path resolvePath(Path path) throws IOException {
    Path absolute = path.toAbsolutePath().normalize();
    try {
      return absolute.toString().contains("=") && isSamePath(absolute, path)
          ? absolute
          : path.toRealPath();
    } catch (NoSuchFileException unnamed) {
      return absolute; // Standard input can be a pipe, or a file that is already deleted.
    }
  }

  /** Normalizing {@code link/..} can lead to another file. */
  private static boolean isSamePath(Path normalized, Path path) throws IOException {
    return Files.exists(normalized) && Files.isSameFile(normalized, path);
  }

  private static PathValues of(Path file, Path input) {
    List<Path> parents = new ArrayList<>();
    for (Path parent = file.getParent(); parent != null; parent = parent.getParent()) {
      parents.add(parent);
    }
    int adjacentCount = (int) parents.stream().takeWhile(PathValues::isPartitionDirectory).count();
    int exportCount = Math.max(0, parents.indexOf(input));
    for (int i = exportCount; i <= adjacentCount && i < parents.size(); i++) {
      if (InputDirectory.isExportRoot(parents.get(i))) {
        exportCount = i;
        break;
      }
    }
    List<Segment> segments = new ArrayList<>();
    for (int i = parents.size() - 1; i >= 0; i--) {
      if (isPartitionDirectory(parents.get(i))) {
        Scope scope =
            i < exportCount ? Scope.EXPORT : i < adjacentCount ? Scope.PARENT : Scope.ANCESTOR;
        segments.add(new Segment(InputDirectory.getName(parents.get(i)), scope));
      }
    }
    return new PathValues(segments);
  }

  static boolean isPartitionDirectory(Path directory) {
    return InputDirectory.getName(directory).indexOf('=') > 0;
  }

  /** The columns that the export was partitioned by. */
  List<String> listExportColumns() {
    return segments.stream()
        .filter(segment -> segment.scope == Scope.EXPORT)
        .map(Segment::getColumn)
        .toList();
  }

  /**
   * Decodes {@code %XX}. Spark escapes only ASCII and other engines escape UTF-8 too, so a run that
   * is not UTF-8 was never escaped.
   */
  private static String unescape(String text) {
    return ESCAPES
        .matcher(text)
        .replaceAll(run -> {
          byte[] bytes = HexFormat.of().withPrefix("%").parseHex(run.group());
          try {
            return Matcher.quoteReplacement(
                UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
          } catch (CharacterCodingException e) {
            return run.group();
          }
        });
  }
}
