package dev.giveway.service.admission;

import dev.giveway.internal.Internal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** A pending request for a slot. It never blocks: {@link Admission#update} does the I/O. */
@Internal
public final class Ticket implements AutoCloseable {
  private final Admission admission;
  private final Request request;
  private final Duration enqueueTime;
  private volatile @Nullable Lease lease;
  private volatile boolean closed;

  /** Its queue entry, and its slot. Only {@link Admission#update} changes them. */
  final List<Coordinator.Handle> handles = new CopyOnWriteArrayList<>();

  Ticket(Admission admission, Request request) {
    this.admission = admission;
    this.request = request;
    this.enqueueTime = admission.getEnvironment().elapsed();
  }

  Request getRequest() {
    return request;
  }

  public Duration getWaitTime() {
    return admission.getEnvironment().elapsed().minus(enqueueTime);
  }

  /**
   * The lease, once it has been granted.
   *
   * @throws QueueTimeoutException if the queue's timeout has expired, which closes the ticket
   */
  public Optional<Lease> pollLease() {
    Lease granted = lease;
    QueueSettings settings = admission.getCachedSettings();
    Lane lane = settings.selectLane(request.cost());
    if (granted == null && getWaitTime().compareTo(settings.getTimeout(lane)) >= 0) {
      close();
      throw new QueueTimeoutException(lane, getWaitTime(), admission.getLastError());
    }
    return Optional.ofNullable(granted);
  }

  /** Leaves the queue, or frees the slot, at the next update. */
  @Override
  public void close() {
    closed = true;
  }

  boolean isClosed() {
    return closed;
  }

  boolean isWaiting() {
    return !closed && lease == null;
  }

  boolean isLost() {
    return handles.stream().anyMatch(Coordinator.Handle::isLost);
  }

  void grantLease(Lane lane, OptionalLong maxCost, long memoryBytes) {
    lease = new GrantedLease(this, lane, maxCost, memoryBytes, getWaitTime());
  }

  private record GrantedLease(
      Ticket ticket, Lane lane, OptionalLong maxCost, long memoryBytes, Duration waited)
      implements Lease {
    @Override
    public boolean isLost() {
      return ticket.closed || ticket.isLost();
    }

    @Override
    public void close() {
      ticket.close();
      ticket.admission.update();
    }
  }
}
