package dev.giveway.testkit.soak;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a worker tells the soak: one line of standard output each, short enough to be atomic. */
enum Event {
  /** The table is open. */
  READY,
  /** A write's name and keys, before anything is written. */
  BEGAN,
  /** A write's name and instant, after its commit has returned. */
  ACKNOWLEDGED,
  /** The name of a figure to add one to. */
  COUNT,
  /** A broken promise or an error, in words. */
  FAULT;

  void send(Object... words) {
    System.out.println(
        name()
            + Stream.of(words)
                .map(word -> " " + word)
                .collect(Collectors.joining())
                .replace('\n', ' '));
  }
}
