package dev.giveway.service.admission;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Comparator;

/**
 * A request for a slot. Several servers' requests for the same job count as one waiter.
 *
 * @param cost the bytes that the work is expected to read
 * @param priority each point counts as a minute of waiting, so that no priority starves another
 * @param retry whether it is a retry, which precedes all first attempts
 * @param since when the work became ready
 */
public record Request(
    String table, String job, long cost, int priority, boolean retry, Instant since) {
  /** The order in which waiters are served. */
  static final Comparator<Request> ORDER =
      Comparator.<Request, Boolean>comparing(request -> !request.retry)
          .thenComparing(request -> request.since.minusSeconds(60L * request.priority))
          .thenComparing(Request::table)
          .thenComparing(Request::job);

  public Request {
    requireNonNull(table);
    requireNonNull(job);
    requireNonNull(since);
  }
}
