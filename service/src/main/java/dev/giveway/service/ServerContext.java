package dev.giveway.service;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.clustering.Rewriter;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.service.admission.Admission;
import dev.giveway.service.events.Event;
import dev.giveway.service.jobs.RetryDecider;
import dev.giveway.service.support.Values;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** The state and collaborators that one server's components share. */
final class ServerContext {
  final Environment environment;
  final Values settings;
  final ServerExecutors executors;
  final Admission admission;
  final RetryDecider retryDecider;
  final Function<RewriteSettings, Rewriter> rewriterFactory;
  final List<EventListener> listeners;
  final List<EventDispatcher> dispatchers;

  /** Runs the scheduler without waiting for its next tick. */
  final Runnable wakeScheduler;

  /** Set by {@link Server#runOnce}: only runs that are due by this time are opened. */
  volatile Optional<Instant> dueBy = Optional.empty();

  volatile boolean stopping;

  ServerContext(Server.Builder builder, Admission admission, Runnable wakeScheduler) {
    this.environment = builder.environment;
    this.settings = builder.settings.values();
    this.executors = builder.threads.orElseGet(ServerExecutors::create);
    this.admission = admission;
    this.retryDecider = builder.decider;
    this.rewriterFactory = builder.rewriters;
    this.listeners = List.copyOf(builder.listeners);
    this.wakeScheduler = wakeScheduler;
    this.dispatchers =
        Stream.concat(builder.settings.subscriptions().stream(), builder.subscriptions.stream())
            .map(subscription ->
                new EventDispatcher(subscription, environment, settings.get(ServerSetting.EVENTS)))
            .toList();
    Set<String> names = new HashSet<>();
    for (EventDispatcher dispatcher : dispatchers) {
      String name = dispatcher.getView().name();
      if (!names.add(name)) {
        throw GivewayException.refused(
            "Two publishers have the same name, " + name + ", and would share one cursor.");
      }
    }
  }

  boolean isExpired(Duration deadline) {
    return environment.elapsed().compareTo(deadline) >= 0;
  }

  Duration getDeadlineAfter(Duration delay) {
    return environment.elapsed().plus(delay);
  }

  /** A listener that throws is logged, and stops no other. */
  void notifyListeners(String location, Event event) {
    for (EventListener listener : listeners) {
      try {
        listener.on(event);
      } catch (RuntimeException e) {
        LoggerFactory.getLogger(Server.class)
            .warn(
                "An event listener failed on {} of {}: {}", event.id(), location, e.toString(), e);
      }
    }
  }
}
