package dev.giveway.internal.timeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Adds to the archived timeline in Hudi's layout: a file per batch, and ten files of one level
 * merged into one of the next. A change is built outside the lock and published in a transaction.
 */
public final class ArchivedTimelineWriter {
  private static final int FILES_PER_MERGE = 10;
  private static final int TOP_LEVEL = 9;
  private static final long MAX_MERGED_BYTES = 16 << 20;

  /** Readers of the last few manifests can finish before their files are deleted. */
  private static final int RETAINED_MANIFEST_COUNT = 3;

  private final Storage storage;
  private final StoragePath directory;
  private final ArchivedTimeline history;

  public ArchivedTimelineWriter(TableStore store) {
    this.storage = store.getStorage();
    this.directory = store.getLayout().getHistoryDirectory();
    this.history = new ArchivedTimeline(store);
  }

  /** One new file, and the files that it replaces. */
  public final class Change {
    private final String name;
    private final byte[] content;
    private final List<String> merged;

    private Change(
        InstantTime first, InstantTime last, int level, byte[] content, List<String> merged) {
      this.name = first + "_" + last + "_" + level + ".parquet";
      this.content = content;
      this.merged = merged;
    }

    /** Returns false, and publishes nothing, if another process has merged the same files. */
    public boolean publish(Transaction transaction) {
      ArchiveManifest current = history.readManifest(history.readVersion());
      if (!current.files().keySet().containsAll(merged)) {
        return false;
      } else if (merged.isEmpty() && current.files().containsKey(name)) {
        // Hudi's archiver wrote the same batch, and crashed before deleting its instants.
        return true;
      }
      Map<String, Long> files = new TreeMap<>(current.files());
      merged.forEach(files::remove);
      files.put(name, (long) content.length);
      ArchiveManifest next = new ArchiveManifest(current.version() + 1, files);
      transaction.publishFile(directory.resolve(name), content);
      transaction.publishFile(history.getManifestPath(next.version()), next.encode());
      transaction.publishFile(
          history.getVersionPath(), Integer.toString(next.version()).getBytes(UTF_8));
      deleteOldManifests(transaction, next);
      return true;
    }
  }

  /** Builds the file for some instants, given oldest first. */
  public Change prepareAppend(List<ArchivedInstant> instants) {
    return new Change(
        instants.get(0).time(),
        instants.get(instants.size() - 1).time(),
        0,
        ArchiveFile.writeInstants(instants::forEach),
        List.of());
  }

  /** Builds the next merge, if one is due. */
  public Optional<Change> prepareMerge() {
    ArchiveManifest manifest = history.readManifest(history.readVersion());
    for (int level = 0; level < TOP_LEVEL; level++) {
      int mergeLevel = level;
      List<String> small =
          manifest.files().entrySet().stream()
              .filter(file ->
                  ArchiveManifest.parseLevel(file.getKey()) == mergeLevel
                      && file.getValue() <= MAX_MERGED_BYTES / FILES_PER_MERGE)
              .map(Map.Entry::getKey)
              .limit(FILES_PER_MERGE)
              .toList();
      if (small.size() == FILES_PER_MERGE) {
        byte[] content =
            ArchiveFile.writeInstants(sink ->
                small.forEach(file ->
                    ArchiveFile.readInstants(
                        storage,
                        directory.resolve(file),
                        requireNonNull(manifest.files().get(file)),
                        true,
                        sink)));
        InstantTime last =
            Collections.max(small.stream().map(ArchiveManifest::parseLastTime).toList());
        return Optional.of(
            new Change(
                ArchiveManifest.parseFirstTime(small.get(0)), last, level + 1, content, small));
      }
    }
    return Optional.empty();
  }

  private void deleteOldManifests(Transaction transaction, ArchiveManifest next) {
    Set<String> retained = new HashSet<>(next.files().keySet());
    Set<String> obsolete = new TreeSet<>();
    for (int version : history.listVersions()) {
      if (version <= next.version() - RETAINED_MANIFEST_COUNT) {
        obsolete.addAll(history.readManifest(version).files().keySet());
        transaction.deleteFile(history.getManifestPath(version));
      } else if (version < next.version()) {
        retained.addAll(history.readManifest(version).files().keySet());
      }
    }
    obsolete.stream()
        .filter(file -> !retained.contains(file))
        .forEach(file -> transaction.deleteFile(directory.resolve(file)));
  }
}
