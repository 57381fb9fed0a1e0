package dev.giveway.internal.timeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.files.DataFileName;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Hudi's marker files, which name each data file before it is written so that a rollback finds it.
 */
public final class MarkerManager {
  private static final String SUFFIX = ".marker.";

  private final Storage storage;

  MarkerManager(Storage storage) {
    this.storage = storage;
  }

  /**
   * Marks a data file before it is written. {@code merge} is true for a new version of an existing
   * group.
   */
  public void createMarker(InstantTime time, StoragePath file, boolean merge) {
    storage.put(
        TablePaths.getMarkerDirectory(time).resolve(file + SUFFIX + (merge ? "MERGE" : "CREATE")),
        new byte[0]);
  }

  /** The base files that an instant marked, by direct markers or through Hudi's timeline server. */
  public Set<StoragePath> listMarkedFiles(InstantTime time) {
    StoragePath root = TablePaths.getMarkerDirectory(time);
    List<String> markers = new ArrayList<>();
    collectMarkers(root, root, markers);
    Set<StoragePath> files = new TreeSet<>();
    for (String marker : markers) {
      if (marker.contains(SUFFIX)) {
        StoragePath file = StoragePath.of(marker.substring(0, marker.lastIndexOf(SUFFIX)));
        // A marker is trusted only for a file that carries its own instant's time.
        DataFileName.parse(file)
            .filter(name -> !name.log() && name.time().equals(time))
            .ifPresent(name -> files.add(file));
      }
    }
    return files;
  }

  /** The times that have markers. */
  public List<InstantTime> listInstants() {
    return storage.names(TablePaths.MARKERS).stream()
        .filter(InstantTime::isValid)
        .map(InstantTime::of)
        .sorted()
        .toList();
  }

  /** Whether an instant has written a marker after a moment. */
  public boolean isModifiedAfter(InstantTime time, Instant moment) {
    return isModifiedAfter(TablePaths.getMarkerDirectory(time), moment);
  }

  private boolean isModifiedAfter(StoragePath directory, Instant moment) {
    return storage.list(directory).stream()
        .anyMatch(child ->
            child.folder()
                ? isModifiedAfter(child.path(), moment)
                : child.modified().isAfter(moment));
  }

  public void deleteMarkers(InstantTime time) {
    storage.deleteFolder(TablePaths.getMarkerDirectory(time));
  }

  private void collectMarkers(StoragePath root, StoragePath directory, List<String> markers) {
    for (FileStatus child : storage.list(directory)) {
      StoragePath path = child.path();
      if (child.folder()) {
        collectMarkers(root, path, markers);
      } else if (path.name().matches("MARKERS\\d+")) {
        storage
            .read(path)
            .ifPresent(lines ->
                new String(lines, UTF_8)
                    .lines()
                    .map(line -> line.replaceFirst("^/", ""))
                    .forEach(markers::add));
      } else {
        markers.add(path.value().substring(root.value().length() + 1));
      }
    }
  }
}
