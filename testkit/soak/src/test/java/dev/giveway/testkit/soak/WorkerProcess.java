package dev.giveway.testkit.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.timeline.InstantTime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;

/** One life of a {@link Worker}: its process, the signals sent to it, and its events. */
final class WorkerProcess {
  private final String name;
  private final Process process;
  private final CommitLog ledger;
  private final Thread listener;
  private volatile boolean ready;
  private volatile boolean stopped;
  private volatile boolean killed;

  WorkerProcess(String name, ProcessBuilder command, CommitLog ledger) throws IOException {
    this.name = name;
    this.ledger = ledger;
    this.process = command.start();
    this.listener = new Thread(this::readEvents, name);
    listener.start();
  }

  private void readEvents() {
    try (Stream<String> lines = process.inputReader(UTF_8).lines()) {
      lines.forEach(line -> handleEvent(List.of(line.split(" "))));
      if (!killed) {
        ledger.recordFault(name + " ended by itself");
      }
    } catch (RuntimeException e) {
      ledger.recordFault(name + " could not be understood: " + e);
    }
  }

  private void handleEvent(List<String> words) {
    String rest = String.join(" ", words.subList(1, words.size()));
    switch (Event.valueOf(words.get(0))) {
      case READY -> ready = true;
      case BEGAN -> ledger.recordStart(words.get(1), words.subList(2, words.size()));
      case ACKNOWLEDGED -> ledger.recordAcknowledgement(words.get(1), InstantTime.of(words.get(2)));
      case COUNT -> ledger.count(rest, 1);
      case FAULT -> ledger.recordFault(name + ": " + rest);
    }
  }

  /** Whether it has opened the table and is not stopped. */
  boolean isWorking() {
    return ready && !stopped;
  }

  void stop() {
    stopped = true;
    sendSignal("STOP");
  }

  void resume() {
    sendSignal("CONT");
    stopped = false;
  }

  private synchronized void sendSignal(String signal) {
    try {
      if (!killed
          && new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())
                  .start()
                  .onExit()
                  .join()
                  .exitValue()
              != 0) {
        ledger.recordFault("SIG" + signal + " did not reach " + name);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends SIGKILL, and returns once all that the process said has been heard. */
  synchronized void kill() {
    killed = true;
    // Process.destroyForcibly would close the pipe over lines that are still unread.
    process.toHandle().destroyForcibly();
    process.onExit().join();
    try {
      listener.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
