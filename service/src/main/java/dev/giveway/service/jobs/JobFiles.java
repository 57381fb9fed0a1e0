package dev.giveway.service.jobs;

import dev.giveway.GivewayException;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.service.ServiceStore;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.timeline.Transaction;
import dev.giveway.internal.util.Json;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where jobs and attempts are stored. A file's name holds its job's id, so none is used twice. */
final class JobFiles {
  static final StoragePath DIRECTORY = TablePaths.GIVEWAY.resolve("jobs");

  /** Stays when the last job is dropped. */
  static final StoragePath USED_MARKER = DIRECTORY.resolve("used");

  private static final StoragePath ATTEMPTS = TablePaths.GIVEWAY.resolve("attempts");
  private static final Pattern NAME = Pattern.compile("(.+)\\.(\\p{XDigit}{16})\\.json");

  /** Applies to completed, empty and failed attempts separately, so that none evicts another. */
  private static final int MAX_RETAINED_ATTEMPTS = 100;

  private final Storage storage;
  private final ServiceStore store;

  record Key(String name, String id) {
    static Key of(JobState state) {
      return new Key(state.name, state.id);
    }

    StoragePath getJobPath() {
      return DIRECTORY.resolve(name + "." + id + ".json");
    }

    StoragePath getAttemptsPath() {
      return ATTEMPTS.resolve(getJobPath().name());
    }
  }

  record Attempts(List<Attempt> attempts) {
    Attempts {
      attempts = List.copyOf(attempts);
    }
  }

  JobFiles(Table table) {
    this.storage = table.storage();
    this.store = table.serviceStore();
  }

  List<Key> listKeys() {
    return storage.names(DIRECTORY).stream()
        .map(NAME::matcher)
        .filter(Matcher::matches)
        .map(parts -> new Key(parts.group(1), parts.group(2)))
        .sorted(Comparator.comparing(Key::name))
        .toList();
  }

  Key getKey(String name) {
    List<Key> keys = listKeys();
    return keys.stream()
        .filter(key -> key.name().equals(name))
        .findFirst()
        .orElseThrow(() ->
            Texts.createUnknownNameException("job", name, keys.stream().map(Key::name).toList()));
  }

  /** A job, or nothing if it has been dropped. */
  Optional<Job> readJob(Key key) {
    try {
      return storage
          .read(key.getJobPath())
          .map(content ->
              DamagedMetadataException.decode(
                  key.getJobPath(),
                  content,
                  bytes -> {
                    JobState state = Json.decode(bytes, JobState.class);
                    if (!Key.of(state).equals(key) || state.settings.isEmpty()) {
                      throw new IllegalArgumentException(
                          "expected job " + key + " with settings, got " + Key.of(state));
                    }
                    addMissingInheritLayout(state);
                    return new Job(state, JobSettings.load(state.settings));
                  }));
    } catch (DamagedMetadataException e) {
      throw new GivewayException(
          GivewayException.Code.REFUSED,
          "The file "
              + key.getJobPath()
              + " of "
              + storage.location()
              + " is corrupt. Restore it from a copy, or drop the job "
              + key.name()
              + " and create it again.",
          e);
    }
  }

  /** A default job stored without {@code inherit-layout} inherits, unless its size was altered. */
  private static void addMissingInheritLayout(JobState state) {
    if (state.name.equals(Jobs.DEFAULT_CLUSTERING)
        && JobSetting.TARGET_SIZE
            .defaultValue()
            .equals(state.settings.get(JobSetting.TARGET_SIZE.key()))) {
      state.settings.putIfAbsent(JobSetting.INHERIT_LAYOUT.key(), "on");
    }
  }

  List<Attempt> readAttempts(Key key) {
    return store
        .readIfIntact(key.getAttemptsPath(), Attempts.class)
        .map(Attempts::attempts)
        .orElse(List.of());
  }

  void addAttempt(Transaction transaction, Key key, Attempt attempt) {
    List<Attempt> all = new ArrayList<>(readAttempts(key));
    all.add(attempt);
    List<Attempt> sameClass =
        all.stream()
            .filter(other -> getRetentionClass(other) == getRetentionClass(attempt))
            .toList();
    all.removeAll(sameClass.subList(0, Math.max(0, sameClass.size() - MAX_RETAINED_ATTEMPTS)));
    transaction.publishFile(key.getAttemptsPath(), Json.encode(new Attempts(all)));
  }

  private static Attempt.Result getRetentionClass(Attempt attempt) {
    return switch (attempt.outcome()) {
      case COMPLETED, NOTHING_TO_DO -> attempt.outcome();
      default -> Attempt.Result.FAILED;
    };
  }
}
