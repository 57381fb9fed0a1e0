package dev.giveway.internal.commands;

import dev.giveway.GivewayException;
import dev.giveway.internal.inspection.TableInspector;
import dev.giveway.storage.Storage;
import dev.giveway.storage.Storages;
import java.nio.file.Files;
import java.nio.file.Path;

/** Validates the local paths on a command line. */
public final class LocalPaths {
  private LocalPaths() {}

  /** Rejects an empty argument and a URI, which {@link Path#of} would accept as relative paths. */
  static Path parseFilePath(String argument) {
    if (argument.isBlank()) {
      throw GivewayException.refused("The file name is empty. Expected the path of a local file.");
    } else if (argument.matches("\\w+://.*")) {
      throw GivewayException.refused(
          "'"
              + argument
              + "' is a URI. Only TABLE can be a URI; expected the path of a local file.");
    }
    return Path.of(argument);
  }

  /** Rejects a local location that is a file, or is below a file or another table. */
  public static void requireValidTableLocation(String argument) {
    String location;
    try (Storage storage = Storages.open(argument)) {
      location = storage.location();
    }
    if (!location.startsWith("file:")) {
      return;
    }
    Path directory = Path.of(location.substring("file:".length()));
    for (Path ancestor = directory; ancestor != null; ancestor = ancestor.getParent()) {
      if (Files.isRegularFile(ancestor)) {
        throw GivewayException.refused(
            ancestor
                + " is a file. Specify a new or empty directory for the table, then add rows with `giveway ingest`.");
      } else if (!ancestor.equals(directory) && TableInspector.isTableDirectory(ancestor)) {
        throw GivewayException.refused(
            argument
                + " is inside the table "
                + ancestor
                + ", which would treat the new table's files as its own. Specify a directory outside it.");
      }
    }
  }
}
