package dev.giveway.internal.commands;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.GivewayException.Code;
import dev.giveway.Progress;
import dev.giveway.internal.commands.output.Console;
import dev.giveway.internal.util.CancellationToken;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Converts SIGINT and SIGTERM to an exception at points where the library can roll back. No thread
 * is interrupted, since that could close a file during a commit and leave its outcome unknown.
 */
public final class SignalHandler implements CancellationToken {
  private static final Map<String, Integer> SIGNALS = Map.of("INT", 2, "TERM", 15);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  private final Consumer<SignalHandler> subscribe;
  private final AtomicInteger signal = new AtomicInteger();
  private final AtomicBoolean thrown = new AtomicBoolean();
  private volatile boolean listening;
  private volatile OptionalInt finalExitCode = OptionalInt.empty();

  /** The command was stopped by a signal. */
  static final class StoppedException extends GivewayException {
    private final int signal;

    private StoppedException(int signal) {
      super(
          Code.FAILED,
          "Stopped by "
              + (signal == 2 ? "Ctrl-C" : "SIGTERM")
              + ". Completed commits are not rolled back.");
      this.signal = signal;
    }

    int getExitCode() {
      return ExitCodes.forSignal(signal);
    }
  }

  /** {@code subscribe} runs when interruptible work starts, and may call {@link #requestStop}. */
  public SignalHandler(Consumer<SignalHandler> subscribe) {
    this.subscribe = subscribe;
  }

  /**
   * Handles this process's signals. A second signal, or one outside interruptible work, halts it.
   */
  public static SignalHandler forProcess(Console console) {
    return new SignalHandler(signals ->
        SIGNALS.forEach((name, number) ->
            registerHandler(
                name,
                () -> {
                  if (!signals.listening || !signals.requestStop(number)) {
                    Runtime.getRuntime()
                        .halt(signals.finalExitCode.orElse(ExitCodes.forSignal(number)));
                  }
                  console.printLine("Stopping. Signal again to exit at once.");
                })));
  }

  /**
   * A shutdown hook would race with Hadoop's, which closes the file systems that the rollback
   * needs. This uses reflection because a reference to {@code sun.misc.Signal} causes a compiler
   * warning that cannot be suppressed.
   */
  private static void registerHandler(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      Object proxy =
          Proxy.newProxyInstance(
              SignalHandler.class.getClassLoader(),
              new Class<?>[] {handler},
              (self, method, arguments) -> {
                action.run();
                return null;
              });
      signal
          .getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(SignalHandler.class)
          .debug("SIG{} will end the process without a rollback", name, e);
    }
  }

  /** Runs work that calls {@link #throwIfCancelled} or sleeps on {@link #createEnvironment}. */
  public <T> T runInterruptibly(Supplier<T> work) {
    listening = true;
    subscribe.accept(this);
    try {
      return work.get();
    } finally {
      listening = false;
    }
  }

  /** Returns false if a stop had been requested already. */
  public boolean requestStop(int signalNumber) {
    return signal.compareAndSet(0, signalNumber);
  }

  /** Sets the exit code of a command that has committed. No later signal or failure changes it. */
  void setFinalExitCode(int exitCode) {
    finalExitCode = OptionalInt.of(exitCode);
  }

  OptionalInt getFinalExitCode() {
    return finalExitCode;
  }

  public boolean isStopRequested() {
    return signal.get() != 0;
  }

  /** Blocks until a signal arrives. */
  public void awaitStopRequest() {
    while (!isStopRequested()) {
      Environment.system().sleep(POLL_INTERVAL.multipliedBy(4));
    }
  }

  @Override
  public void throwIfCancelled() {
    if (isStopRequested()) {
      thrown.set(true);
      throw new StoppedException(signal.get());
    }
  }

  /** Checks for a signal at each report. Only for work that rolls back when its listener throws. */
  Progress wrapProgress(Progress progress) {
    return (stage, done, total) -> {
      throwIfCancelled();
      progress.report(stage, done, total);
    };
  }

  /**
   * The system environment, in which a signal interrupts one sleep, and none during the rollback.
   */
  Environment createEnvironment() {
    Environment system = Environment.system();
    return new Environment() {
      @Override
      public void sleep(Duration duration) {
        Duration deadline = elapsed().plus(duration);
        for (Duration remaining = duration;
            remaining.toNanos() > 0;
            remaining = deadline.minus(elapsed())) {
          if (listening && !thrown.get()) {
            throwIfCancelled();
          }
          system.sleep(remaining.compareTo(POLL_INTERVAL) < 0 ? remaining : POLL_INTERVAL);
        }
      }

      @Override
      public Instant now() {
        return system.now();
      }

      @Override
      public Duration elapsed() {
        return system.elapsed();
      }

      @Override
      public ZoneId zone() {
        return system.zone();
      }

      @Override
      public String owner() {
        return system.owner();
      }

      @Override
      public UUID randomUuid() {
        return system.randomUuid();
      }

      @Override
      public Timer every(Duration period, Runnable task) {
        return system.every(period, task);
      }
    };
  }
}
