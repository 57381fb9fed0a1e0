package dev.giveway.service.admission;

import static java.util.Objects.requireNonNull;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.util.Json;
import dev.giveway.service.support.Values;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Admits work through a small and a large queue. The coordinator's entries determine the order, and
 * a semaphore enforces the limit even if servers see different entries. Thread-safe.
 *
 * <pre>{@code
 * try (Lease lease = admission.acquire(request)) {
 *   rewrite(lease.memoryBytes(), lease::isLost);
 * }
 * }</pre>
 */
public final class Admission implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);
  private static final Duration SETTINGS_TTL = Duration.ofSeconds(1);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  private final Coordinator coordinator;
  private final Environment environment;
  private final Set<Ticket> tickets = ConcurrentHashMap.newKeySet();
  private volatile QueueSettings settings = new QueueSettings(Map.of());
  private volatile Optional<String> fault = Optional.empty();
  private Map<String, QueueEntry> entryCache = Map.of();
  private @Nullable Duration settingsReadTime;

  record StoredSettings(Map<String, String> settings) {
    StoredSettings {
      requireNonNull(settings);
    }
  }

  /** The caller closes the coordinator. */
  public Admission(Coordinator coordinator, Environment environment) {
    this.coordinator = coordinator;
    this.environment = environment;
  }

  /** Joins a queue. Call {@link #update} until the ticket has a lease. */
  @Internal
  public Ticket enqueue(Request request) {
    Ticket ticket = new Ticket(this, request);
    tickets.add(ticket);
    return ticket;
  }

  /**
   * Waits for a slot.
   *
   * @throws QueueTimeoutException if none is granted within the queue's timeout
   */
  public Lease acquire(Request request) {
    Ticket ticket = enqueue(request);
    try {
      for (update(); ticket.pollLease().isEmpty(); update()) {
        environment.sleep(POLL_INTERVAL);
      }
      return ticket.pollLease().orElseThrow();
    } catch (RuntimeException e) {
      ticket.close();
      update();
      throw e;
    }
  }

  /** Reads the settings from the coordinator. */
  public QueueSettings settings() {
    QueueSettings latest = new QueueSettings(decode(coordinator.settings()));
    if (!latest.values().problems().equals(settings.values().problems())) {
      latest.values().problems().forEach(problem -> LOG.warn("{}", problem));
    }
    settings = latest;
    return latest;
  }

  /** Changes settings for every server, all or none. An empty value restores the default. */
  public QueueSettings configure(Map<String, String> changes) {
    Map<String, String> checked = Values.validate(QueueSettings.ALL, "queue setting", changes);
    coordinator.changeSettings(content -> {
      Map<String, String> stored = new TreeMap<>(decode(content));
      stored.putAll(checked);
      return Json.encode(new StoredSettings(stored));
    });
    return settings();
  }

  /** Both queues as they are now. */
  public List<QueueView> queues() {
    QueueSettings currentSettings = settings();
    Collection<QueueEntry> entries = decode(coordinator.visibleEntries(), Map.of()).values();
    return Stream.of(Lane.values())
        .map(lane -> QueueView.of(lane, currentSettings, entries))
        .toList();
  }

  /** The coordinator's error in the last update, if any. */
  Optional<String> getLastError() {
    return fault;
  }

  /** Whether this process has no ticket. */
  @Internal
  public boolean isIdle() {
    return tickets.isEmpty();
  }

  /**
   * Frees the slots of closed tickets and grants leases in queue order. It never throws: while the
   * coordinator is down, nothing is granted.
   *
   * @return whether a lease was granted
   */
  @Internal
  public synchronized boolean update() {
    for (Ticket ticket : tickets.stream().filter(Ticket::isClosed).toList()) {
      releaseHandles(ticket);
      tickets.remove(ticket);
    }
    List<Ticket> waiting = tickets.stream().filter(Ticket::isWaiting).toList();
    try {
      boolean granted = !waiting.isEmpty() && grantLeases(waiting);
      fault = Optional.empty();
      return granted;
    } catch (GivewayException e) {
      if (fault.isEmpty()) {
        LOG.warn("No attempt can start for now: {}", e.getMessage());
      }
      fault = Optional.of(Texts.formatError(e));
      return false;
    }
  }

  /** Releases every ticket and lease. */
  @Override
  public void close() {
    tickets.forEach(Ticket::close);
    update();
  }

  private boolean grantLeases(List<Ticket> waiting) {
    if (settingsReadTime == null
        || environment.elapsed().minus(settingsReadTime).compareTo(SETTINGS_TTL) >= 0) {
      settings();
      settingsReadTime = environment.elapsed();
    }
    QueueSettings currentSettings = settings;
    Map<Request, Ticket> ticketsByRequest = new HashMap<>();
    for (Ticket ticket : waiting) {
      ticketsByRequest.put(ticket.getRequest(), ticket);
      if (ticket.handles.isEmpty() || ticket.isLost()) {
        releaseHandles(ticket);
        ticket.handles.add(postEntry(ticket, Optional.empty(), 0));
      }
    }
    entryCache = decode(coordinator.entries(), entryCache);
    boolean granted = false;
    for (Lane lane : Lane.values()) {
      QueueView queue = QueueView.of(lane, currentSettings, entryCache.values());
      for (Request request : queue.getAdmissibleRequests()) {
        Ticket ticket = ticketsByRequest.get(request);
        granted |= ticket != null && tryGrantLease(ticket, queue, currentSettings);
      }
    }
    return granted;
  }

  private boolean tryGrantLease(Ticket ticket, QueueView queue, QueueSettings currentSettings) {
    Lane lane = queue.lane();
    Optional<Coordinator.Handle> slot =
        coordinator.tryAcquire(lane.word(), queue.enabled() ? queue.limit() : Integer.MAX_VALUE);
    if (slot.isEmpty()) {
      return false;
    }
    Coordinator.Handle holder;
    try {
      holder = postEntry(ticket, Optional.of(lane), currentSettings.getSlotMemoryBytes(lane));
    } catch (RuntimeException e) {
      slot.get().close();
      throw e;
    }
    releaseHandles(ticket);
    ticket.handles.addAll(List.of(slot.get(), holder));
    ticket.grantLease(
        lane,
        lane == Lane.SMALL
            ? OptionalLong.of(currentSettings.values().get(QueueSettings.THRESHOLD))
            : OptionalLong.empty(),
        currentSettings.getSlotMemoryBytes(lane));
    return true;
  }

  private Coordinator.Handle postEntry(Ticket ticket, Optional<Lane> holds, long memoryBytes) {
    return coordinator.post(
        environment.randomUuid().toString(),
        Json.encode(
            new QueueEntry(
                ticket.getRequest(), environment.owner(), holds, environment.now(), memoryBytes)));
  }

  private static void releaseHandles(Ticket ticket) {
    ticket.handles.forEach(Coordinator.Handle::close);
    ticket.handles.clear();
  }

  private static Map<String, QueueEntry> decode(
      Map<String, byte[]> entries, Map<String, QueueEntry> cache) {
    Map<String, QueueEntry> decoded = new HashMap<>();
    entries.forEach((name, content) -> {
      try {
        QueueEntry entry = cache.get(name);
        decoded.put(name, entry != null ? entry : Json.decode(content, QueueEntry.class));
      } catch (IllegalArgumentException e) {
        LOG.debug("Skipping corrupt queue entry {}", name, e);
      }
    });
    return decoded;
  }

  private static Map<String, String> decode(byte[] content) {
    try {
      return content.length == 0 ? Map.of() : Json.decode(content, StoredSettings.class).settings();
    } catch (IllegalArgumentException e) {
      // Substitutes one invalid value, which is reported like any other until it is set again.
      return Map.of(QueueSettings.THRESHOLD.key(), "(the stored settings are not JSON)");
    }
  }

  QueueSettings getCachedSettings() {
    return settings;
  }

  Environment getEnvironment() {
    return environment;
  }
}
