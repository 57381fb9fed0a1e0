package dev.giveway.internal.timeline;

import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantFile;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.Timeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lists the active timeline. It takes no lock, and repeats a listing that a concurrent change made
 * inconsistent.
 */
final class TimelineLister {
  private static final Pattern REQUEST = Pattern.compile("(\\d{1,32})_(\\d{1,32})\\.cancel");

  private final Storage storage;
  private volatile Listing lastListing = new Listing(StoragePath.ROOT, List.of());

  private record Listing(StoragePath directory, List<ParsedName> files) {}

  private record ParsedName(String name, InstantFile file) {}

  TimelineLister(Storage storage) {
    this.storage = storage;
  }

  /** One listing, which is exact if nothing changes the table meanwhile. */
  Timeline listTimeline(StoragePath directory) {
    Map<InstantTime, List<InstantTime>> requests = listCancelRequests();
    List<InstantFile> files = listTimelineFiles(directory);
    if (!requests.isEmpty()) {
      Set<InstantTime> active = files.stream().map(InstantFile::time).collect(Collectors.toSet());
      listInstantFiles(TablePaths.CANCELLED).stream()
          .filter(saved -> active.contains(saved.time()))
          .forEach(files::add);
    }
    return Timeline.of(files, requests);
  }

  /**
   * A listing that is safe to read rows by while others change the table. Listings are not atomic,
   * so one can see a commit and miss an earlier one, or have a hole where archival passed. A second
   * listing shows whether the first did.
   */
  Timeline listConsistentTimeline(StoragePath directory) {
    Timeline first = listTimeline(directory);
    while (true) {
      Timeline second = listTimeline(directory);
      if (first.instants().equals(second.instants())) {
        return second;
      }
      Optional<Timeline> consistent = mergeIfConsistent(first, second);
      if (consistent.isPresent()) {
        return consistent.get();
      }
      first = second;
    }
  }

  /** The first listing, if the second shows that it lost nothing and skipped no commit. */
  private static Optional<Timeline> mergeIfConsistent(Timeline first, Timeline second) {
    Optional<InstantTime> lastCompletion =
        first.commits().stream()
            .flatMap(commit -> commit.completionTime().stream())
            .max(Comparator.naturalOrder());
    boolean skippedCommit =
        second.commitsSince(first).stream()
            .flatMap(commit -> commit.completionTime().stream())
            .anyMatch(completion -> lastCompletion.filter(completion::isBefore).isPresent());
    // A plan moves through three directories, so a listing taken as it moves can misname or miss
    // it.
    InstantTime last = first.lastTime().orElse(InstantTime.of("0"));
    boolean changedShape =
        Stream.concat(first.instants().stream(), second.instants().stream())
            .filter(instant ->
                instant.action().completesAs().equals(Action.REPLACE_COMMIT)
                    && (instant.isCancelled()
                        || (instant.isPending() && !instant.time().isAfter(last))))
            .anyMatch(instant -> !first.find(instant.time()).equals(second.find(instant.time())));
    // Archival deletes a commit's completed file last, but a listing can see only the others.
    boolean vanished =
        first.pending().stream().anyMatch(instant -> second.find(instant.time()).isEmpty());
    return skippedCommit || changedShape || vanished || !first.start().equals(second.start())
        ? Optional.empty()
        : Optional.of(first);
  }

  /** For each instant's time, the instants that asked to cancel it, earliest first. */
  Map<InstantTime, List<InstantTime>> listCancelRequests() {
    Map<InstantTime, List<InstantTime>> requests = new TreeMap<>();
    for (String name : new TreeSet<>(storage.names(TablePaths.CANCEL_REQUESTS))) {
      Matcher parts = REQUEST.matcher(name);
      if (parts.matches()) {
        requests
            .computeIfAbsent(InstantTime.of(parts.group(1)), key -> new ArrayList<>())
            .add(InstantTime.of(parts.group(2)));
      }
    }
    return requests;
  }

  /**
   * The timeline's files. Most names were in the last listing, so they are not parsed again, and
   * they keep its order, which leaves little to sort.
   */
  List<InstantFile> listTimelineFiles(StoragePath directory) {
    Set<String> names = new HashSet<>(storage.names(directory));
    Listing last = lastListing;
    List<ParsedName> now = new ArrayList<>(names.size());
    if (last.directory.equals(directory)) {
      for (ParsedName known : last.files) {
        if (names.remove(known.name)) {
          now.add(known);
        }
      }
    }
    for (String name : new TreeSet<>(names)) {
      InstantFile.parse(directory, name).ifPresent(file -> now.add(new ParsedName(name, file)));
    }
    lastListing = new Listing(directory, now);
    List<InstantFile> files = new ArrayList<>(now.size());
    now.forEach(named -> files.add(named.file));
    return files;
  }

  List<InstantFile> listInstantFiles(StoragePath directory) {
    List<InstantFile> files = new ArrayList<>();
    for (String name : storage.names(directory)) {
      InstantFile.parse(directory, name).ifPresent(files::add);
    }
    return files;
  }
}
