package dev.giveway.timeline;

import dev.giveway.storage.StoragePath;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One file of an instant, with the parts of its name. */
public record InstantFile(
    StoragePath path,
    InstantTime time,
    Action action,
    State state,
    Optional<InstantTime> completionTime) {
  private static final Pattern NAME =
      Pattern.compile(
          "(\\d{1,32})(?:_(\\d{1,32}))?\\.([a-z]+)(?:\\.(requested|inflight|aborted))?");

  /** Parses {@code name}. Empty if it is not an instant file's. */
  public static Optional<InstantFile> parse(StoragePath directory, String name) {
    Matcher parts = NAME.matcher(name);
    if (!parts.matches()
        || parts.group(3).equals("requested")
        || parts.group(3).equals("aborted")) {
      return Optional.empty();
    }
    Action action = new Action(parts.group(3));
    State state =
        parts.group(4) == null
            ? State.COMPLETED
            : State.valueOf(parts.group(4).toUpperCase(Locale.ROOT));
    if (state == State.COMPLETED && action.name().equals("inflight")) {
      action = Action.COMMIT;
      state = State.INFLIGHT;
    }
    Optional<InstantTime> completion =
        state == State.COMPLETED
            ? Optional.ofNullable(parts.group(2)).map(InstantTime::of)
            : Optional.empty();
    return Optional.of(
        new InstantFile(
            directory.resolve(name), InstantTime.of(parts.group(1)), action, state, completion));
  }

  /** Names the file of a state other than completed. */
  public static InstantFile of(
      StoragePath directory, InstantTime time, Action action, State state) {
    boolean bare = state == State.INFLIGHT && action.equals(Action.COMMIT);
    String name = time + (bare ? "" : "." + action) + "." + state.name().toLowerCase(Locale.ROOT);
    return new InstantFile(directory.resolve(name), time, action, state, Optional.empty());
  }

  /** Names a completed file. */
  public static InstantFile completed(
      StoragePath directory, InstantTime time, Action action, InstantTime completion) {
    StoragePath path = directory.resolve(time + "_" + completion + "." + action.completesAs());
    return new InstantFile(
        path, time, action.completesAs(), State.COMPLETED, Optional.of(completion));
  }
}
