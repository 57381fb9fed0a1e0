package dev.giveway.internal.timeline;

import dev.giveway.GivewayException;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.util.Fields;
import dev.giveway.internal.util.Retries;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a table's archived instants. It takes no lock. */
public final class ArchivedTimeline {
  private static final String VERSION_FILE = "_version_";
  private static final Pattern MANIFEST_NAME = Pattern.compile("manifest_(\\d{1,9})");

  private final Storage storage;
  private final StoragePath directory;

  /** Rejects a table of version 6, whose archive has another format. */
  public ArchivedTimeline(TableStore store) {
    if (!store.getLayout().hasReadableHistory()) {
      throw GivewayException.refused(
          "The table at "
              + store.getStorage().location()
              + " has Hudi table version "
              + store.getConfig().version()
              + ". Giveway reads archived history from version 8 on.");
    }
    this.storage = store.getStorage();
    this.directory = store.getLayout().getHistoryDirectory();
  }

  /** Every archived instant, oldest first, without the contents of its files. */
  public List<ArchivedInstant> readInstants() {
    return readMatching(file -> true, false, instant -> true);
  }

  /** The archived instants of some actions from a time on, with the contents of their files. */
  public List<ArchivedInstant> readInstantsSince(InstantTime time, Set<Action> actions) {
    return readSince(time, actions, instant -> true);
  }

  /**
   * As {@link #readInstantsSince}, one instant in memory at a time, in no order and possibly
   * repeated.
   */
  public void forEachSince(
      InstantTime time, Set<Action> actions, Consumer<ArchivedInstant> consumer) {
    readSince(
        time,
        actions,
        instant -> {
          consumer.accept(instant);
          return false;
        });
  }

  private List<ArchivedInstant> readSince(
      InstantTime time, Set<Action> actions, Predicate<ArchivedInstant> collect) {
    Set<Action> completed = actions.stream().map(Action::completesAs).collect(Collectors.toSet());
    return readMatching(
        file -> !time.isAfter(ArchiveManifest.parseLastTime(file)),
        true,
        instant ->
            !instant.time().isBefore(time)
                && completed.contains(instant.action().completesAs())
                && collect.test(instant));
  }

  /** One archived instant with the contents of its files. */
  public Optional<ArchivedInstant> findInstant(InstantTime time) {
    return readMatching(
            file ->
                !time.isBefore(ArchiveManifest.parseFirstTime(file))
                    && !time.isAfter(ArchiveManifest.parseLastTime(file)),
            true,
            instant -> instant.time().equals(time))
        .stream()
        .findFirst();
  }

  /** The completion time of each of {@code times} that is archived. */
  public Map<InstantTime, InstantTime> findCompletionTimes(NavigableSet<InstantTime> times) {
    Map<InstantTime, InstantTime> completionTimes = new HashMap<>();
    readMatching(
            file ->
                !times
                    .subSet(
                        ArchiveManifest.parseFirstTime(file),
                        true,
                        ArchiveManifest.parseLastTime(file),
                        true)
                    .isEmpty(),
            false,
            instant -> times.contains(instant.time()))
        .forEach(instant ->
            instant.completionTime().ifPresent(end -> completionTimes.put(instant.time(), end)));
    return completionTimes;
  }

  /** Whether an archived commit began after {@code from}, and no later than {@code to}. */
  public boolean hasCommitBetween(InstantTime from, InstantTime to) {
    return !readMatching(
            file ->
                ArchiveManifest.parseLastTime(file).isAfter(from)
                    && !ArchiveManifest.parseFirstTime(file).isAfter(to),
            false,
            instant ->
                instant.action().writesData()
                    && instant.time().isAfter(from)
                    && !instant.time().isAfter(to))
        .isEmpty();
  }

  private List<ArchivedInstant> readMatching(
      Predicate<String> fileFilter, boolean withContents, Predicate<ArchivedInstant> filter) {
    return readLatest(manifest -> {
      // An archiver that died before deleting its instants writes them a second time.
      Set<ArchivedInstant> instants =
          new TreeSet<>(
              Comparator.comparing(ArchivedInstant::time)
                  .thenComparing(instant -> instant.action().name()));
      manifest
          .files()
          .forEach((file, bytes) -> {
            if (fileFilter.test(file)) {
              readFile(
                  file,
                  bytes,
                  withContents,
                  instant -> {
                    if (filter.test(instant)) {
                      instants.add(instant);
                    }
                  });
            }
          });
      return List.copyOf(instants);
    });
  }

  /** Applies {@code reader} to the latest manifest, again if a merge deletes its files. */
  <T> T readLatest(Function<ArchiveManifest, T> reader) {
    return Retries.retryIfStale(this::readVersion, version -> reader.apply(readManifest(version)));
  }

  void readFile(
      String name, long sizeInBytes, boolean withContents, Consumer<ArchivedInstant> sink) {
    ArchiveFile.readInstants(storage, directory.resolve(name), sizeInBytes, withContents, sink);
  }

  /** Hudi deletes the version file before it rewrites it. The manifests' names are the fallback. */
  int readVersion() {
    return storage
        .read(getVersionPath())
        .map(content ->
            DamagedMetadataException.decode(
                getVersionPath(), content, bytes -> Math.toIntExact(Fields.parseOrdinal(bytes))))
        .orElseGet(() -> listVersions().stream().reduce(0, Math::max));
  }

  List<Integer> listVersions() {
    return storage.names(directory).stream()
        .map(MANIFEST_NAME::matcher)
        .filter(Matcher::matches)
        .map(name -> Integer.parseInt(name.group(1)))
        .sorted()
        .toList();
  }

  ArchiveManifest readManifest(int version) {
    StoragePath path = getManifestPath(version);
    return version == 0
        ? ArchiveManifest.NONE
        : DamagedMetadataException.decode(
            path,
            storage.read(path).orElseThrow(() -> new MissingFileException(path)),
            bytes -> ArchiveManifest.decode(version, bytes));
  }

  StoragePath getManifestPath(int version) {
    return directory.resolve("manifest_" + version);
  }

  StoragePath getVersionPath() {
    return directory.resolve(VERSION_FILE);
  }
}
