package dev.giveway.timeline;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * One action on the timeline, as its files stood at one listing.
 *
 * @param files every file of the instant, the one that gives its state last
 * @param cancelRequests the instants that asked for its cancellation, while it is not yet aborted
 */
public record TableInstant(List<InstantFile> files, List<InstantTime> cancelRequests) {
  /** A plan with a tombstone has files of two actions in one state, and is shown as the plan. */
  private static final Comparator<InstantFile> RANK =
      Comparator.comparing(InstantFile::state)
          .thenComparing(file -> !file.action().equals(file.action().completesAs()))
          .thenComparing(InstantFile::path);

  public TableInstant {
    InstantFile[] ranked = files.toArray(InstantFile[]::new);
    Arrays.sort(ranked, RANK);
    files = List.of(ranked);
    cancelRequests = List.copyOf(cancelRequests);
  }

  /** The file that gives the state. */
  public InstantFile latestFile() {
    return files.get(files.size() - 1);
  }

  /** The file of one state, if the instant has it. */
  public Optional<InstantFile> file(State state) {
    return files.stream().filter(file -> file.state() == state).reduce((first, second) -> second);
  }

  public InstantTime time() {
    return latestFile().time();
  }

  public Action action() {
    return latestFile().action();
  }

  public State state() {
    return latestFile().state();
  }

  /** Absent until it completes, and in table version 6, which does not record it. */
  public Optional<InstantTime> completionTime() {
    return latestFile().completionTime();
  }

  public boolean isPending() {
    return state().isPending();
  }

  /** Whether it has completed and made data files visible. */
  public boolean isCommit() {
    return state() == State.COMPLETED && action().writesData();
  }

  public boolean cancelRequested() {
    return !cancelRequests.isEmpty();
  }

  /** Whether it can no longer complete. */
  public boolean isCancelled() {
    return state() == State.ABORTED || (isPending() && cancelRequested());
  }

  /** Whether it is aborted, but still has a file that Hudi treats as pending. */
  public boolean awaitsRetirement() {
    return state() == State.ABORTED && files.get(0).state().isPending();
  }

  @Override
  public String toString() {
    return action() + " " + time();
  }
}
