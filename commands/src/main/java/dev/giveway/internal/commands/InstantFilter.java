package dev.giveway.internal.commands;

import dev.giveway.internal.inspection.InstantDetails;
import dev.giveway.internal.text.Texts;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import dev.giveway.timeline.Timeline;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** The instants that {@code timeline} lists. An empty component matches every instant. */
record InstantFilter(
    Set<Action> actions,
    Set<State> states,
    Optional<InstantTime> since,
    Optional<InstantTime> until) {

  /** Hudi's action names, for the help and for shell completion. */
  static final class Actions implements Iterable<String> {
    static final List<String> NAMES =
        List.of(
            "commit",
            "deltacommit",
            "replacecommit",
            "clustering",
            "compaction",
            "logcompaction",
            "clean",
            "rollback",
            "savepoint",
            "restore",
            "indexing");

    @Override
    public Iterator<String> iterator() {
      return NAMES.iterator();
    }
  }

  /** Parses an action that is in {@link Actions} or on {@code timeline}. */
  static Action parseAction(String argument, Timeline timeline) {
    Action action = new Action(argument.strip().toLowerCase(Locale.ROOT));
    if (!Actions.NAMES.contains(action.name())
        && timeline.instants().stream().noneMatch(instant -> instant.action().equals(action))) {
      throw Texts.createUnknownNameException("action", argument, Actions.NAMES);
    }
    return action;
  }

  /** Tests what the file name records, so that excluded instants are never read. */
  boolean mayMatch(InstantTime time, Action action, State state) {
    return (states.isEmpty() || states.contains(state))
        && (actions.isEmpty()
            || actions.stream()
                .anyMatch(requested -> requested.completesAs().equals(action.completesAs())))
        && (since.isEmpty() || !time.isBefore(since.get()))
        && (until.isEmpty() || !time.isAfter(until.get()));
  }

  /** A completed table service matches both its actions, such as clustering and replacecommit. */
  boolean matches(InstantDetails instant) {
    return mayMatch(instant.time(), instant.action(), instant.state())
        && (actions.isEmpty()
            || actions.contains(instant.action())
            || actions.contains(instant.getRequestedAction()));
  }

  /** Whether matching an archived instant requires its metadata. */
  boolean needsContents() {
    return actions.stream().anyMatch(action -> !action.equals(action.completesAs()));
  }
}
