package dev.giveway.records;

import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.Optional;

/**
 * What a {@link TableWriter} did. The table grew by {@code inserted - deleted} rows.
 *
 * @param time the commit's instant; absent if there was nothing to write
 * @param deleted rows removed, among them those overwritten and the extra rows of a repeated key
 * @param cancelledPlans the plans that any of the attempts cancelled
 */
public record WriteResult(
    Optional<InstantTime> time,
    long inserted,
    long updated,
    long deleted,
    List<InstantTime> cancelledPlans) {
  static final WriteResult EMPTY = new WriteResult(Optional.empty(), 0, 0, 0, List.of());

  public WriteResult {
    cancelledPlans = List.copyOf(cancelledPlans);
  }
}
