package dev.giveway.service;

import dev.giveway.Environment;
import dev.giveway.internal.text.Texts;
import dev.giveway.service.events.Delivery;
import dev.giveway.service.events.EventLog;
import dev.giveway.service.publishers.Subscription;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * Sends all tables' events to one publisher, round-robin by batch. The backlog is on storage; this
 * class tracks only the logs that may have one.
 */
final class EventDispatcher {
  /** How long a batch is reserved for the server that opened it. */
  private static final Duration TAKEOVER_TIMEOUT = Duration.ofSeconds(30);

  private final Subscription subscription;
  private final Environment environment;
  private final Duration interval;
  private final BackgroundTask sendTask = new BackgroundTask("Events are held back");
  private final Set<EventLog> readyLogs = new LinkedHashSet<>();
  private final Set<EventLog> deferredLogs = new LinkedHashSet<>();
  private volatile Duration nextSendTime;
  private Duration nextRetryTime;
  private volatile Duration takeoverTimeout = TAKEOVER_TIMEOUT;

  EventDispatcher(Subscription subscription, Environment environment, Duration interval) {
    this.subscription = subscription;
    this.environment = environment;
    this.interval = interval;
    this.nextSendTime = environment.elapsed();
    this.nextRetryTime = nextSendTime;
  }

  synchronized void addLog(EventLog log) {
    if (!deferredLogs.contains(log)) {
      readyLogs.add(log);
    }
  }

  synchronized void removeLog(EventLog log) {
    readyLogs.remove(log);
    deferredLogs.remove(log);
  }

  void dispatchIfDue(Executor executor) {
    if (environment.elapsed().compareTo(nextSendTime) >= 0 && hasWork(environment.elapsed())) {
      sendTask.tryStart(executor, this::sendBatches);
    }
  }

  /** Starts sending every batch, other servers' open ones included. Returns false if it is busy. */
  boolean flush(Executor executor) {
    takeoverTimeout = Duration.ZERO;
    hasWork(environment.elapsed().plus(interval));
    return sendTask.tryStart(executor, this::sendBatches);
  }

  boolean isBusy() {
    return sendTask.isBusy();
  }

  synchronized ServerView.PublisherView getView() {
    return new ServerView.PublisherView(
        subscription.name(),
        readyLogs.size() + deferredLogs.size(),
        sendTask.getFailure().map(Texts::formatError));
  }

  /** Requeues the deferred logs once per interval. */
  private synchronized boolean hasWork(Duration now) {
    if (now.compareTo(nextRetryTime) >= 0) {
      nextRetryTime = environment.elapsed().plus(interval);
      readyLogs.addAll(deferredLogs);
      deferredLogs.clear();
    }
    return !readyLogs.isEmpty();
  }

  /** A failure ends the round and defers its log, so that it does not block the other logs. */
  private void sendBatches() {
    for (Optional<EventLog> next = pollReadyLog(); next.isPresent(); next = pollReadyLog()) {
      EventLog log = next.get();
      Delivery.Result result = Delivery.Result.TAKEN;
      try {
        result =
            new Delivery(log, subscription.name(), subscription.publisher(), subscription.filter())
                .sendNext(takeoverTimeout);
      } catch (RuntimeException e) {
        nextSendTime = environment.elapsed().plus(interval);
        throw e;
      } finally {
        requeueLog(log, result);
      }
    }
  }

  private synchronized Optional<EventLog> pollReadyLog() {
    Optional<EventLog> first = readyLogs.stream().findFirst();
    first.ifPresent(readyLogs::remove);
    return first;
  }

  private synchronized void requeueLog(EventLog log, Delivery.Result result) {
    if (result == Delivery.Result.MORE) {
      readyLogs.add(log);
    } else if (result == Delivery.Result.TAKEN) {
      deferredLogs.add(log);
    }
  }
}
